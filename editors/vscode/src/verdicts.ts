/** The list of recent verdicts, and the details of one. */

import * as vscode from "vscode";

import { type Entry, type History, icon } from "./history";
import { patched } from "./patch";
import { APPLY_UNVERIFIED, type Attempt } from "./protocol";
import { plain } from "./text";
import { fileName, type Views } from "./views";

const NO_RECEIPT = "No receipt yet. A repair makes one, and so does a fix if carvit.verify is set.";

interface Choice extends vscode.QuickPickItem {
  run: () => Thenable<unknown>;
}

export async function showVerdicts(history: History, views: Views): Promise<void> {
  const verdicts = history.recent.map((entry) => ({
    label: `${icon(entry.outcome)} ${plain(heading(entry))}`,
    description: plain(place(entry)),
    detail: plain(entry.verdict.note || entry.message),
    run: () => showDetails(entry, views),
  }));
  const log = { label: "$(output) Show the log", run: () => vscode.commands.executeCommand("carvit.ui.showLog") };
  await choose(verdicts.length ? "Recent verdicts" : "No verdicts yet", [...verdicts, log]);
}

/** That of one document, or else the window's newest. */
export async function showLastReceipt(history: History, views: Views, uri?: string): Promise<void> {
  const receipt = uri ? history.receipts.get(uri) : [...history.receipts.values()].at(-1);
  if (receipt) await views.showReceipt(receipt);
  else void vscode.window.showInformationMessage(NO_RECEIPT);
}

async function showDetails(entry: Entry, views: Views): Promise<void> {
  const { uri, line, finding, before, diff, attempts, receipt } = entry.verdict;
  // A rejected patch comes only as a diff.
  const after = entry.verdict.after ?? (before && diff ? patched(before, diff) : undefined);
  const showReport = () => views.showText("verdict.txt", report(entry));
  const choices: Choice[] = [];
  if (typeof before === "string" && typeof after === "string") {
    const label = entry.outcome === "review" ? "unverified fix" : `${entry.outcome} fix`;
    choices.push({ label: "$(diff) Show the diff", run: () => views.showDiff(uri, before, after, label) });
  }
  if (receipt) choices.push({ label: "$(beaker) Show the receipt", run: () => views.showReceipt(receipt) });
  if (entry.outcome === "review" && finding) {
    const run = () => vscode.commands.executeCommand(APPLY_UNVERIFIED, { uri, finding });
    choices.push({ label: "$(warning) Apply the unverified fix", run });
  }
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  choices.push(
    {
      label: "$(go-to-file) Go to the code",
      run: () => vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), { selection }),
    },
    { label: "$(note) Read the notes in full", run: showReport },
    ...attempts.map((attempt, index) => ({
      label: `${icon(attempt.verdict)} ${plain(attemptHeading(attempt, index))}`,
      detail: plain(attempt.note ?? ""),
      run: showReport,
    })),
  );
  await choose(`${heading(entry)}, ${place(entry)}`, choices);
}

async function choose(placeHolder: string, choices: Choice[]): Promise<void> {
  const options = { placeHolder: plain(placeHolder), matchOnDescription: true };
  await (await vscode.window.showQuickPick(choices, options))?.run();
}

function heading({ verdict, outcome }: Entry): string {
  return `${verdict.code ?? (verdict.task === "repair" ? "Repair" : "Fix")} ${outcome}`;
}

/** A notebook's lines are counted through all of its cells, so they match nothing on screen. */
function place({ verdict: { uri, line } }: Entry): string {
  return line && !uri.endsWith(".ipynb") ? `${fileName(uri)}:${line}` : fileName(uri);
}

function attemptHeading({ code, via, verdict, guard }: Attempt, index: number): string {
  return `${code ?? `Attempt ${index + 1}`} (${via}): ${verdict}${guard ? ` [${guard}]` : ""}`;
}

function report(entry: Entry): string {
  const { note, attempts, diff } = entry.verdict;
  const paragraphs = [
    [`${heading(entry)}, ${place(entry)}`, note || entry.message],
    ...attempts.map((attempt, index) => [attemptHeading(attempt, index), attempt.note]),
    [diff],
  ];
  return paragraphs.map((lines) => lines.filter(Boolean).join("\n")).join("\n\n");
}
