/** The status bar item. Its tooltip is a string, which VS Code shows as plain text. */

import * as vscode from "vscode";

import { type History, icon, outcomeOf } from "./history";
import type { Status } from "./protocol";
import { plain } from "./text";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  private model: Status["model"];

  constructor(private readonly history: History) {
    this.item.name = "Carvit";
  }

  showStarting(): void {
    this.model = undefined;
    this.show("$(loading~spin)", "starting", "", "carvit.ui.showLog");
  }

  showStopped(reason: string): void {
    this.model = undefined;
    this.show(icon("error"), "stopped", `${plain(reason)}\nClick to restart.`, "carvit.ui.restart");
  }

  showStatus(status: Status): void {
    this.model = status.model ?? this.model;
    const message = plain(status.message);
    if (status.state === "working") {
      const { attempt } = status;
      this.show("$(sync~spin)", attempt ? `attempt ${attempt.number}/${attempt.limit}` : "working", message);
      return;
    }
    const outcome = outcomeOf(status);
    const label = [status.verdict?.code, outcome, status.running > 0 && `(${status.running} running)`];
    this.show(icon(outcome), label.filter(Boolean).join(" "), message);
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(symbol: string, label: string, message: string, command = "carvit.ui.showVerdicts"): void {
    const { model } = this;
    const lines = [
      message,
      [...this.history.counts].map(([outcome, count]) => `${count} ${outcome}`).join(", "),
      model && plain(`Model ${model.name}: ${model.state === "unknown" ? "not asked yet" : model.state}`),
      !vscode.workspace.isTrusted && "Restricted Mode: this workspace chooses no program, address or key, and none of it is run.",
    ];
    this.item.text = `${symbol} Carvit: ${plain(label)}`;
    this.item.tooltip = lines.filter(Boolean).join("\n");
    this.item.command = command;
    this.item.backgroundColor =
      symbol === icon("error") ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.show();
  }
}
