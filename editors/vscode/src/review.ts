/** Opens a patch under review in the diff editor, where the server would open a `.diff` file. */

import * as vscode from "vscode";

import { patched } from "./patch";
import type { Views } from "./views";

export class Review {
  private expected?: string;

  constructor(private readonly views: Views) {}

  /** The server's request does not name the document, so it is taken from the command that causes the request. */
  expect(uri: string | undefined): void {
    this.expected = uri;
  }

  /** False if the file is not a patch for the expected document as it is now. */
  async show(file: vscode.Uri): Promise<boolean> {
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === this.expected);
    if (!document || !file.path.endsWith(".diff")) return false;
    const before = document.getText();
    const after = patched(before, Buffer.from(await vscode.workspace.fs.readFile(file)).toString());
    if (after === undefined) return false;
    await this.views.showDiff(document.uri.toString(), before, after, "unverified fix");
    return true;
  }
}
