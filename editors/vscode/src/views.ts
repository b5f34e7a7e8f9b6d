/** Read-only documents that live in memory: the two sides of a diff, and reports. */

import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";

import { plain } from "./text";

const SCHEME = "carvit";

export function fileName(uri: string): string {
  return path.posix.basename(vscode.Uri.parse(uri).path);
}

export class Views implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.query) ?? "# No longer kept. Choose the verdict again.\n",
    }),
    // A document also closes and reopens when its language is set.
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (uri.scheme === SCHEME && isClosed) this.texts.delete(uri.query);
    }),
  );

  async showDiff(uri: string, before: string, after: string, label: string): Promise<void> {
    const name = fileName(uri);
    const sides = [before, after].map((text) => this.add(`${path.parse(name).name}.py`, text));
    // A preview tab would replace the file's own.
    await vscode.commands.executeCommand("vscode.diff", ...sides, plain(`${name} (${label})`), { preview: false });
  }

  async showText(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.add(name, text), { preview: false });
  }

  /** The server puts all quoted text in code spans and blocks, and the preview runs no script. */
  async showReceipt(markdown: string): Promise<void> {
    await vscode.commands.executeCommand("markdown.showPreviewToSide", this.add("receipt.md", markdown));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private add(name: string, text: string): vscode.Uri {
    const query = randomUUID();
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  }
}
