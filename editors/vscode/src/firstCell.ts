/** On save, VS Code asks only a notebook's first cell for the actions of the whole, and that may hold no Python. */

import * as vscode from "vscode";
import { CodeActionRequest, type LanguageClient } from "vscode-languageclient/node";

const KIND = vscode.CodeActionKind.Empty.append("notebook.source.fixAll.carvit");

export function answerForFirstCells(client: () => LanguageClient | undefined): vscode.Disposable {
  const provideCodeActions: vscode.CodeActionProvider["provideCodeActions"] = (document, _, context, token) => {
    if (document.languageId === "python" || !context.only?.contains(KIND)) return [];
    const notebook = vscode.workspace.notebookDocuments.find((each) => each.getCells()[0]?.document === document);
    const code = notebook?.getCells().find((cell) => cell.document.languageId === "python")?.document;
    const provider = code && client()?.getFeature(CodeActionRequest.method).getProvider(code);
    return provider?.provideCodeActions(code as vscode.TextDocument, new vscode.Range(0, 0, 0, 0), context, token);
  };
  const selector = { scheme: "vscode-notebook-cell" };
  return vscode.languages.registerCodeActionsProvider(selector, { provideCodeActions }, { providedCodeActionKinds: [KIND] });
}
