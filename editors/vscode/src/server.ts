/** Starts, restarts and stops the server. */

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { type Executable, ExecuteCommandRequest, type LanguageClient, State } from "vscode-languageclient/node";

import type { History } from "./history";
import { ServerMissing } from "./locate";
import { STATUS, type Status } from "./protocol";
import type { StatusBar } from "./statusBar";
import { messageOf } from "./text";

const STOP_MILLISECONDS = 5000;

interface Parts {
  plan: () => Promise<Executable>;
  connect: (executable: Executable) => LanguageClient;
  history: History;
  statusBar: StatusBar;
  log: vscode.LogOutputChannel;
}

export class Server {
  private current?: { client: LanguageClient; executable: Executable };
  private queue = Promise.resolve();

  constructor(private readonly parts: Parts) {}

  restart(): Promise<void> {
    return this.inTurn(async () => this.replace(await this.parts.plan()));
  }

  /** Restarts only if another program or environment is now called for. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const executable = await this.parts.plan();
      if (!isDeepStrictEqual(executable, this.current?.executable)) await this.replace(executable);
    });
  }

  async stop(): Promise<void> {
    const client = this.current?.client;
    this.current = undefined;
    // This fails for a server that has died or hangs. The library then logs it and ends the process.
    await client?.dispose(STOP_MILLISECONDS).catch(() => undefined);
  }

  async execute<T>(command: string, uri?: vscode.Uri): Promise<T> {
    await this.queue;
    const client = this.current?.client;
    if (!client?.isRunning()) throw new Error('The Carvit server is not running. Try "Carvit: Restart Server".');
    const parameters = uri ? [{ uri: client.code2ProtocolConverter.asUri(uri) }] : [];
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: parameters })) as T;
  }

  /** Two clients at once would both register the server's commands. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch(async (error: unknown) => {
      await this.stop();
      this.parts.log.error(messageOf(error));
      this.parts.statusBar.showStopped(messageOf(error));
      if (error instanceof ServerMissing) void offerSettings(error); // The library shows the other failures.
    });
    return this.queue;
  }

  private async replace(executable: Executable): Promise<void> {
    const { connect, history, statusBar, log } = this.parts;
    await this.stop();
    log.info(`Starting ${executable.command}`);
    const client = connect(executable);
    this.current = { client, executable };
    client.onNotification(STATUS, (status: Status) => {
      history.record(status);
      statusBar.showStatus(status);
    });
    client.onDidChangeState(({ newState }) => {
      if (this.current?.client !== client) return;
      if (newState === State.Starting) statusBar.showStarting();
      else if (newState !== State.Running) statusBar.showStopped("The server has stopped. The log may say why.");
    });
    await client.start();
  }
}

async function offerSettings(error: ServerMissing): Promise<void> {
  if (await vscode.window.showErrorMessage(messageOf(error), "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "carvit.server.path");
  }
}
