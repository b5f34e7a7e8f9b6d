/** Lets the user pick one of the installed models. */

import * as vscode from "vscode";

import { LIST_MODELS } from "./protocol";
import type { Server } from "./server";
import { SECTION } from "./settings";
import { plain } from "./text";

export async function pickModel(server: Server): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const uri = document?.languageId === "python" && document.uri.scheme === "file" ? document.uri : undefined;
  const names = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Listing models" },
    () => server.execute<string[]>(LIST_MODELS, uri),
  );
  if (!names.length) throw new Error("The model server has no models. With Ollama, run: ollama pull NAME");

  const choices = names.map((name) => ({ label: plain(name), name }));
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "The model that proposes fixes" });
  if (!choice) return;
  const settings = vscode.workspace.getConfiguration(SECTION, uri);
  await settings.update("model.name", choice.name, placeInForce(settings.inspect("model.name")));
}

/** Writing anywhere else would have no effect. */
function placeInForce(values?: { workspaceValue?: unknown; workspaceFolderValue?: unknown }) {
  if (values?.workspaceFolderValue !== undefined) return vscode.ConfigurationTarget.WorkspaceFolder;
  if (values?.workspaceValue !== undefined) return vscode.ConfigurationTarget.Workspace;
  return vscode.ConfigurationTarget.Global;
}
