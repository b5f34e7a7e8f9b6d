/** The view of the whole project's findings, and what can be done to each finding and group. */

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";

import { type Branch, grouped } from "./grouping";
import { type Answer, APPLY_FINDINGS, type Finding, LIST_FINDINGS } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";
import { fileName } from "./views";

const VIEW = "carvit.findings";
const ICONS = { fixable: "check", review: "eye", none: "circle-slash" };

export class Findings implements vscode.TreeDataProvider<Branch>, vscode.Disposable {
  private listed?: Finding[];
  private queue = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    this.view,
    vscode.workspace.onDidSaveTextDocument(({ uri, languageId }) => languageId === "python" && this.update([uri])),
    vscode.workspace.onDidSaveNotebookDocument(({ uri }) => this.update([uri])),
    vscode.workspace.onDidDeleteFiles(({ files }) => this.update(files)),
    vscode.workspace.onDidRenameFiles(({ files }) => this.update(files.flatMap((file) => [file.oldUri, file.newUri]))),
  );
  private readonly outdated = new Set<string>();

  constructor(private readonly server: Server) {}

  async list(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    const listing = this.server.execute<Answer>(LIST_FINDINGS);
    const { findings } = await vscode.window.withProgress({ location: { viewId: VIEW } }, () => listing);
    if (findings) this.show(findings);
  }

  /** Runs one of the server's commands on all findings of a branch. VS Code gives none while it draws the list anew. */
  async act(command: string, branch?: Branch | null): Promise<void> {
    if (!branch) throw new Error("The list changed at that moment, so nothing was done. Choose again.");
    const { kind, findings } = branch;
    if (command === APPLY_FINDINGS && kind === "review" && !(await isMeant(findings.length))) return;
    const { changed } = await this.server.execute<Answer>(command, { findings: findings.map(({ id }) => id) });
    await this.update((changed ?? []).map((uri) => vscode.Uri.parse(uri)));
  }

  /** Lists those files or folders again. What piles up meanwhile is listed together. */
  update(uris: readonly vscode.Uri[]): Promise<void> {
    if (!this.listed) return this.queue;
    for (const uri of uris) if (vscode.workspace.getWorkspaceFolder(uri)) this.outdated.add(uri.toString());
    this.queue = this.queue
      .then(() => this.listOutdated())
      .catch(() => {
        this.view.message = "This list may be out of date. List the findings again.";
      });
    return this.queue;
  }

  getChildren(branch?: Branch): Branch[] {
    return branch ? (branch.children ?? []) : grouped(this.listed ?? []);
  }

  getTreeItem({ id, label, kind, findings, children }: Branch): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(plain(label), id === kind ? Expanded : children ? Collapsed : None);
    const [finding] = findings;
    item.id = id;
    item.contextValue = kind;
    item.description = String(findings.length);
    if (id === kind) item.iconPath = new vscode.ThemeIcon(ICONS[kind]);
    else if (findings.some(({ urgent }) => urgent)) item.iconPath = new vscode.ThemeIcon("bug");
    if (finding && !children) {
      const place = `${fileName(finding.uri)}:${finding.cell ? `cell ${finding.cell}:` : ""}${finding.line}`;
      const start = new vscode.Position(finding.line - 1, finding.column - 1);
      const options = finding.cell ? {} : { selection: new vscode.Range(start, start) };
      item.label = plain(place);
      item.description = plain(`${finding.code} ${label}`);
      item.tooltip = [item.description, plain(finding.note)].filter(Boolean).join("\n");
      item.command = { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(finding.uri), options] };
    }
    return item;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async listOutdated(): Promise<void> {
    const uris = [...this.outdated];
    this.outdated.clear();
    if (!uris.length) return;
    const { findings, message } = await this.server.execute<Answer>(LIST_FINDINGS, { uris });
    if (!findings) throw new Error(message);
    const isReplaced = ({ uri }: Finding) => uris.some((own) => `${vscode.Uri.parse(uri).toString()}/`.startsWith(`${own}/`));
    const all = [...(this.listed ?? []).filter((finding) => !isReplaced(finding)), ...findings];
    this.show(all.sort((a, b) => a.uri.localeCompare(b.uri)));
  }

  private show(findings: Finding[]): void {
    this.view.message = findings.length ? undefined : "No findings.";
    if (isDeepStrictEqual(findings, this.listed)) return; // Drawing it anew could swallow a click.
    this.listed = findings;
    this.changed.fire(undefined);
  }
}

async function isMeant(count: number): Promise<boolean> {
  const question = `Apply ${count === 1 ? "a fix" : `${count} fixes`} that the guards could not prove?`;
  const detail = "The code may then behave differently. Read the diff first.";
  return Boolean(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Apply Unverified"));
}
