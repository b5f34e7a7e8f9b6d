/** The language client for one run of the server. */

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  type Executable,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

import { SHOW_DIFF, SHOW_RECEIPT } from "./protocol";
import type { Review } from "./review";
import { SECTION, type Settings } from "./settings";

export function createClient(
  executable: Executable,
  settings: Settings,
  review: Review,
  showReceipt: (uri?: string) => Promise<void>,
  log: vscode.LogOutputChannel,
): LanguageClient {
  const middleware: Middleware = {
    workspace: {
      configuration: ({ items }) =>
        items.map(({ section, scopeUri }) =>
          section === SECTION ? settings.forServer(scopeUri ? vscode.Uri.parse(scopeUri) : undefined) : null,
        ),
      // The library would send the whole section, defaults included. Null makes the server ask.
      didChangeConfiguration: () =>
        client.sendNotification(DidChangeConfigurationNotification.type, { settings: null }),
    },
    executeCommand: (command, parameters, next): unknown => {
      const uri = (parameters as { uri?: string }[])[0]?.uri;
      if (command === SHOW_RECEIPT) return showReceipt(uri);
      if (command === SHOW_DIFF) review.expect(uri);
      return next(command, parameters);
    },
    window: {
      showDocument: async (params, token, next) => {
        if (await review.show(vscode.Uri.parse(params.uri))) return { success: true };
        const shown = await next(params, token);
        return "success" in shown ? shown : { success: false };
      },
    },
  };
  const client: LanguageClient = new LanguageClient(SECTION, "Carvit", executable, {
    documentSelector: ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" })),
    initializationOptions: { trustedFolders: settings.trustedFolders() },
    outputChannel: log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    middleware,
  });
  return client;
}
