import * as vscode from "vscode";

import { Client, SidecarError } from "../../js/src/index.js";
import { sidecarTransport } from "./program.js";

/** @import { Ask } from "../../js/src/index.js" */

const PROTOCOL = 1;
const RESTART_MS = 500;
const MOST_RESTARTS = 3;
const RESTARTS_COUNT_FOR_MS = 180_000;

/** This window's connection. A daemon that dies is started again, but not for ever. */
export class Daemon {
  #log;
  #changed = new vscode.EventEmitter();
  /** @type {Promise<void> | undefined} */
  #attempt;
  /** @type {number[]} When it was last started again. */
  #restarts = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #restart;
  /** @type {"starting" | "running" | "restarting" | "failed"} */
  state = "starting";
  /** @type {SidecarError | undefined} Why it is `restarting` or `failed`. */
  error;
  onDidChange = this.#changed.event;

  /**
   * @param {Ask} ask
   * @param {vscode.LogOutputChannel} log
   */
  constructor(ask, log) {
    this.#log = log;
    this.transport = sidecarTransport(log);
    this.client = new Client({
      transport: this.transport,
      initialize: initializeParams,
      ask,
      reconnect: false,
    });
    this.client.on("state", () => {
      if (this.state === "running" && this.client.error) this.#lose(this.client.error);
    });
  }

  /** Resolves once there is a connection, trying again if need be. It rejects with the reason for none. */
  ready() {
    if (this.state === "failed") this.reconnect();
    return this.#attempt ?? this.#connect();
  }

  /** Drops the connection and makes a new one, with the program and the workspace as they are now. */
  reconnect() {
    this.#restarts = [];
    this.client.close();
    this.#enter("starting");
    void this.#connect();
  }

  dispose() {
    clearTimeout(this.#restart);
    this.#attempt = undefined;
    this.client.close();
    this.#changed.dispose();
  }

  #connect() {
    clearTimeout(this.#restart);
    const attempt = this.client.connect().then(({ capabilities, serverInfo }) => {
      if (capabilities?.experimental?.sidecar?.protocol !== PROTOCOL) throw wrongProtocol();
      this.#log.info(`Connected to Sidecar ${serverInfo.version}`);
    });
    this.#attempt = attempt;
    attempt.then(
      () => attempt === this.#attempt && this.#enter("running"),
      (error) => attempt === this.#attempt && this.#lose(SidecarError.from(error)),
    );
    return attempt;
  }

  /** @param {SidecarError} error */
  #lose(error) {
    this.#log.error(error.message);
    this.#attempt = undefined;
    this.client.close();
    this.#restarts = this.#restarts.filter((time) => Date.now() - time < RESTARTS_COUNT_FOR_MS);
    // What has never worked will not work half a second later.
    if (this.state === "starting" || this.#restarts.length >= MOST_RESTARTS)
      return this.#enter("failed", error);
    this.#restarts.push(Date.now());
    this.#restart = setTimeout(() => this.#connect(), RESTART_MS);
    this.#enter("restarting", error);
  }

  /**
   * @param {Daemon["state"]} state
   * @param {SidecarError} [error]
   */
  #enter(state, error) {
    this.state = state;
    this.error = error;
    this.#changed.fire(undefined);
  }
}

/** What the daemon is told of this window. It decides which project rules count. */
export function initializeParams() {
  const { workspaceFolders = [], isTrusted } = vscode.workspace;
  return {
    workspaceFolders: workspaceFolders.map(({ uri }) => ({ uri: uri.toString() })),
    initializationOptions: {
      trusted: isTrusted,
      canAsk: true,
      pythonEnvironment: process.env.VIRTUAL_ENV || process.env.CONDA_PREFIX || "",
    },
  };
}

function wrongProtocol() {
  return new SidecarError("disconnected", `That program does not speak Sidecar's protocol ${PROTOCOL}.`, {
    fix: "Install the extension and the sidecar command from the same release.",
  });
}
