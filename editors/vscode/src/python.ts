/** The environment selected in the Python extension, if that is installed and the workspace is trusted. */

import * as vscode from "vscode";

interface Environments {
  getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
  resolveEnvironment(environment: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

export class Python implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private subscription?: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  async interpreter(): Promise<string | undefined> {
    const extension = vscode.extensions.getExtension<{ environments: Environments }>("ms-python.python");
    // Resolving an environment may run its interpreter.
    if (!extension || !vscode.workspace.isTrusted) return undefined;
    const { environments } = await extension.activate();
    this.subscription ??= environments.onDidChangeActiveEnvironmentPath(() => {
      this.changed.fire();
    });
    const active = environments.getActiveEnvironmentPath(vscode.workspace.workspaceFolders?.[0]?.uri);
    return (await environments.resolveEnvironment(active))?.executable.uri?.fsPath;
  }

  dispose(): void {
    this.subscription?.dispose();
    this.changed.dispose();
  }
}
