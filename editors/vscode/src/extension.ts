/** Wires the parts together. Commands are under `carvit.ui`, because the client registers the server's own. */

import * as vscode from "vscode";

import { createClient } from "./client";
import { Findings } from "./findings";
import { answerForFirstCells } from "./firstCell";
import type { Branch } from "./grouping";
import { History } from "./history";
import { planLaunch } from "./launch";
import { pickModel } from "./models";
import { type Answer, APPLY_FINDINGS, CANCEL, FIX_ALL, FIX_FOLDER, KEEP_FINDINGS, REPAIR, SHOW_FINDINGS } from "./protocol";
import { Python } from "./python";
import { Review } from "./review";
import { Server } from "./server";
import { SECTION, Settings } from "./settings";
import { StatusBar } from "./statusBar";
import { messageOf } from "./text";
import { showLastReceipt, showVerdicts } from "./verdicts";
import { Views } from "./views";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Carvit", { log: true });
  const settings = new Settings(context.extension);
  const python = new Python();
  const history = new History();
  const statusBar = new StatusBar(history);
  const views = new Views();
  const review = new Review(history, views);
  const showReceipt = (uri?: string) => showLastReceipt(history, views, uri);
  const server = new Server({
    plan: () => planLaunch(settings, python, context.extensionPath, log),
    connect: (executable) => createClient(executable, settings, review, showReceipt, log),
    history,
    statusBar,
    log,
  });

  const findings = new Findings(server);
  const fixFolder = async (folder?: vscode.Uri) => {
    const { changed } = await server.execute<Answer>(FIX_FOLDER, folder);
    await findings.update((changed ?? []).map((uri) => vscode.Uri.parse(uri)));
  };

  const commands: Record<string, (argument: never) => unknown> = {
    fixProject: () => fixFolder(),
    fixFolder: async (given?: vscode.Uri) => {
      const folder = given ?? (await pickFolder());
      if (folder) await fixFolder(folder);
    },
    listFindings: () => findings.list(),
    showFindings: (branch: Branch) => findings.act(SHOW_FINDINGS, branch),
    applyFindings: (branch: Branch) => findings.act(APPLY_FINDINGS, branch),
    keepFindings: (branch: Branch) => findings.act(KEEP_FINDINGS, branch),
    fixFile: () => server.execute(FIX_ALL, activePythonFile()),
    repairFile: () => server.execute(REPAIR, activePythonFile()),
    showReceipt: () => showReceipt(),
    cancel: () => server.execute(CANCEL),
    showVerdicts: () => showVerdicts(history, views),
    pickModel: () => pickModel(server),
    restart: () => server.restart(),
    showLog: () => {
      log.show(true);
    },
  };
  context.subscriptions.push(
    log,
    python,
    statusBar,
    views,
    findings,
    answerForFirstCells(() => server.client),
    ...Object.entries(commands).map(([name, run]) => register(`carvit.ui.${name}`, run)),
    python.onDidChange(() => server.refresh()),
    vscode.extensions.onDidChange(() => server.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(SECTION)) void server.refresh();
    }),
  );

  running = server;
  statusBar.showStarting();
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function register(command: string, run: (argument: never) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(command, async (argument: never) => {
    try {
      await run(argument);
    } catch (error) {
      void vscode.window.showErrorMessage(messageOf(error));
    }
  });
}

async function pickFolder(): Promise<vscode.Uri | undefined> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const options = { canSelectFiles: false, canSelectFolders: true, openLabel: "Fix Folder" };
  return (await vscode.window.showOpenDialog(defaultUri ? { ...options, defaultUri } : options))?.[0];
}

function activePythonFile(): vscode.Uri {
  const document = vscode.window.activeTextEditor?.document;
  const uri = document?.languageId === "python" ? document.uri : vscode.window.activeNotebookEditor?.notebook.uri;
  if (!uri) throw new Error("Open a Python file or a notebook first.");
  return uri;
}
