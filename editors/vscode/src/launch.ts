/** Which server to run, and in what surroundings. */

import * as path from "node:path";
import type * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";

import { locateServer, mayRun } from "./locate";
import type { Python } from "./python";
import { API_KEY, currentWorkspace, SERVER_PATH, type Settings } from "./settings";
import { messageOf } from "./text";

/** `cwd` must be no folder of the workspace: Windows looks there for programs. */
export async function planLaunch(
  settings: Settings,
  python: Python,
  cwd: string,
  log: vscode.LogOutputChannel,
): Promise<Executable> {
  const setting = settings.text(SERVER_PATH);
  const interpreter = setting
    ? undefined
    : await python.interpreter().catch((error: unknown) => {
        log.warn(`The Python extension gave no environment: ${messageOf(error)}`);
        return undefined;
      });

  const workspace = currentWorkspace();
  const env = { ...process.env };
  const pathName = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  const searchPath = (env[pathName] ?? "").split(path.delimiter).filter((folder) => mayRun(folder, workspace));
  env[pathName] = searchPath.join(path.delimiter);
  const key = settings.text(API_KEY);
  if (key) env.CARVIT_MODEL_API_KEY = key;

  return { command: locateServer({ setting, interpreter, searchPath }, workspace), options: { cwd, env } };
}
