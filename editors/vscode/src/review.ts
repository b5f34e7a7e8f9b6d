/** Opens a patch under review in the diff editor, where the server would open a `.diff` file. */

import * as vscode from "vscode";

import type { History } from "./history";
import { patched } from "./patch";
import type { Views } from "./views";

export class Review {
  private expected?: string;

  constructor(
    private readonly history: History,
    private readonly views: Views,
  ) {}

  /** The server's request does not name the document, so it is taken from the command that causes the request. */
  expect(uri: string | undefined): void {
    this.expected = uri;
  }

  /** False if the file is no patch for a known text. */
  async show(file: vscode.Uri): Promise<boolean> {
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === this.expected);
    if (!this.expected || !file.path.endsWith(".diff") || file.path.endsWith("/preview.diff")) return false;
    const diff = Buffer.from(await vscode.workspace.fs.readFile(file)).toString();
    // A notebook's patch is for all of its cells as one text, which only the verdict holds.
    const before =
      document && !document.uri.path.endsWith(".ipynb")
        ? document.getText()
        : this.history.recent.find(({ verdict }) => verdict.diff && diff.endsWith(verdict.diff))?.verdict.before;
    const after = before ? patched(before, diff) : undefined;
    if (!before || after === undefined) return false;
    await this.views.showDiff(this.expected, before, after, "unverified fix");
    return true;
  }
}
