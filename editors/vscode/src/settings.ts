/** What the user has set, as far as Workspace Trust lets it count. */

import * as vscode from "vscode";

import { expanded, isBare, mayRun, type Workspace } from "./locate";

export const SECTION = "carvit";
export const SERVER_PATH = "server.path";
export const API_KEY = "model.apiKey";

/** The key goes in the server's environment instead, because messages may be traced to the log. */
const NOT_SENT = [SERVER_PATH, "trace.server", API_KEY];

interface Manifest {
  capabilities: { untrustedWorkspaces: { restrictedConfigurations: string[] } };
  contributes: { configuration: { properties: Record<string, { scope: string }> }[] };
}

export function currentWorkspace(): Workspace {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  return { folders: folders.map(({ uri }) => uri.fsPath), isTrusted: vscode.workspace.isTrusted };
}

export class Settings {
  private readonly declared = new Map<string, { isRestricted: boolean; isUsersOnly: boolean }>();

  constructor(extension: vscode.Extension<unknown>) {
    const { capabilities, contributes } = extension.packageJSON as Manifest;
    for (const [name, { scope }] of contributes.configuration.flatMap((group) => Object.entries(group.properties))) {
      this.declared.set(name.slice(SECTION.length + 1), {
        isRestricted: capabilities.untrustedWorkspaces.restrictedConfigurations.includes(name),
        isUsersOnly: scope === "machine",
      });
    }
  }

  /** Only values that were really set, so that a default never overrides `[tool.carvit]`. */
  forServer(scope?: vscode.Uri): Record<string, unknown> {
    const keys = [...this.declared.keys()].filter((key) => !NOT_SENT.includes(key));
    return {
      ...Object.fromEntries(keys.map((key) => [key, this.given(key, scope)])),
      ruffPath: this.ruffPath(scope),
      trustedFolders: this.trustedFolders(),
    };
  }

  /** Always sent, so that Restricted Mode also overrules the user's own Carvit configuration. */
  trustedFolders(): unknown[] {
    const { folders, isTrusted } = currentWorkspace();
    return isTrusted ? [this.given("trustedFolders") ?? [], folders].flat() : [];
  }

  text(key: string, scope?: vscode.Uri): string | undefined {
    const value = this.given(key, scope);
    return (typeof value === "string" && value.trim()) || undefined;
  }

  private ruffPath(scope?: vscode.Uri): string | undefined {
    const setting = this.text("ruffPath", scope);
    if (!setting) return undefined;
    const workspace = currentWorkspace();
    const file = expanded(setting, scope ? { ...workspace, folders: [scope.fsPath] } : workspace);
    return isBare(file) || mayRun(file, workspace) ? file : undefined;
  }

  private given(key: string, scope?: vscode.Uri): unknown {
    const values = vscode.workspace.getConfiguration(SECTION, scope).inspect(key);
    const rules = this.declared.get(key);
    // VS Code filters a workspace's settings by full name, which `"carvit.model": { "url": … }` does not spell.
    if (rules?.isUsersOnly || (rules?.isRestricted && !vscode.workspace.isTrusted)) return values?.globalValue;
    return values?.workspaceFolderValue ?? values?.workspaceValue ?? values?.globalValue;
  }
}
