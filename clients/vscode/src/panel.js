// The web page as a view, and the extension's end of the line to it.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

import { exportChat, insertCode, openLink } from "./editing.js";
import { Holds } from "./holds.js";
import { Relay } from "./relay.js";

/** @import { Ask, Changes, SessionScope } from "../../js/src/index.js" */
/** @import { Question } from "../../js/src/protocol.js" */
/** @import { Daemon } from "./daemon.js" */
/** @import { Command, FromPage, ToPage } from "./messages.js" */

export const VIEW = "sidecar.panel";

/** @implements {vscode.WebviewViewProvider} */
export class Panel {
  #context;
  #daemon;
  #scope;
  #ask;
  /** @type {vscode.Webview | undefined} Set while a page is loaded in it. */
  #page;
  /** @type {Relay | undefined} */
  #relay;
  /** @type {Map<number, AbortController>} */
  #questions = new Map();
  /** @type {Command[]} Those given before the page had loaded. */
  #waiting = [];

  /**
   * @param {vscode.ExtensionContext} context
   * @param {Daemon} daemon
   * @param {SessionScope} scope It is kept on the current chat, whether or not the view is open.
   * @param {Ask} ask
   */
  constructor(context, daemon, scope, ask) {
    this.#context = context;
    this.#daemon = daemon;
    this.#scope = scope;
    this.#ask = ask;
    this.holds = new Holds(context.workspaceState);
    this.sessionId = context.workspaceState.get("session", String(randomUUID()));
    this.#turnTo(this.sessionId);
    // The page does not try again by itself: it follows the window's connection.
    daemon.onDidChange(() => {
      if (daemon.state === "starting") this.#relay?.close();
      if (daemon.state === "running") this.#post({ type: "connect" });
    });
  }

  /** @param {vscode.WebviewView} view */
  resolveWebviewView(view) {
    const { webview } = view;
    const dist = vscode.Uri.joinPath(this.#context.extensionUri, "dist");
    webview.options = { enableScripts: true, localResourceRoots: [dist] };
    webview.onDidReceiveMessage((message) =>
      message.type === "loaded" ? this.#mount(webview) : this.#receive(message),
    );
    view.onDidDispose(() => this.dispose());
    webview.html = html(webview, dist);
  }

  /** @param {Command} command */
  async run(command) {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (this.#page) this.#post(command);
    else this.#waiting.push(command);
  }

  /**
   * Changes the current chat's settings. The page does it, since it holds a chat whose choice is not saved.
   * To leave a closed view closed, the change is first tried from here.
   *
   * @param {Changes} changes
   */
  async choose(changes) {
    const { sessionId } = this;
    const needsPage = this.#page || this.holds.of(sessionId) !== "confirmed";
    this.holds.set(sessionId, "saving");
    if (!needsPage && (await this.#scope.update(changes))) return this.holds.set(sessionId, "confirmed");
    /** @type {Command} */
    const command = { type: "choose", sessionId, changes };
    if (this.#page) this.#post(command);
    else await this.run(command);
  }

  /** Ends all that the page began. The view may load another. */
  dispose() {
    this.#page = undefined;
    this.#relay?.close();
    this.#relay = undefined;
    for (const question of this.#questions.values()) question.abort();
    this.#questions.clear();
  }

  /** @param {vscode.Webview} webview */
  #mount(webview) {
    this.dispose(); // A view that is moved loads its page again.
    this.#page = webview;
    this.#post({
      type: "mount",
      sessionId: this.sessionId,
      layout: this.#context.workspaceState.get("layout"),
    });
    for (const command of this.#waiting.splice(0)) this.#post(command);
  }

  /** @param {FromPage} message */
  #receive(message) {
    switch (message.type) {
      case "send":
        return this.#relayFor(message.connection).send(message.message);
      case "close":
        return this.#relay?.connection === message.connection && this.#relay.close();
      case "ask":
        return this.#answer(message.id, message.question);
      case "withdraw":
        return this.#questions.get(message.id)?.abort();
      case "session":
        return this.#turnTo(message.sessionId);
      case "choices":
        return this.holds.set(message.sessionId, message.state);
      case "layout":
        return this.#context.workspaceState.update("layout", message.layout);
      case "link":
        return openLink(message.url, message.quote);
      case "insert":
        return insertCode(message.code);
      case "export":
        return exportChat(message.text);
    }
  }

  /** @param {number} connection */
  #relayFor(connection) {
    if (this.#relay?.connection !== connection) {
      this.#relay?.close();
      const page = this.#page;
      this.#relay = new Relay(connection, this.#daemon, (message) => {
        if (page === this.#page) this.#post(message);
      });
    }
    return this.#relay;
  }

  /**
   * @param {number} id
   * @param {Question} question
   */
  async #answer(id, question) {
    const withdrawal = new AbortController();
    this.#questions.set(id, withdrawal);
    const choice = await this.#ask(question, withdrawal.signal);
    if (this.#questions.get(id) !== withdrawal) return;
    this.#questions.delete(id);
    this.#post({ type: "answer", id, choice });
  }

  /** @param {string} sessionId */
  #turnTo(sessionId) {
    this.sessionId = sessionId;
    void this.#context.workspaceState.update("session", sessionId);
    void this.#scope.bind(sessionId);
  }

  /** @param {ToPage} message */
  #post(message) {
    void this.#page?.postMessage(message);
  }
}

/**
 * @param {vscode.Webview} webview
 * @param {vscode.Uri} dist
 */
function html(webview, dist) {
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  const address = (/** @type {string} */ name) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name));
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Sidecar</title>
    <link rel="stylesheet" nonce="${nonce}" href="${address("panel.css")}">
  </head>
  <body>
    <div id="sidecar"></div>
    <script nonce="${nonce}" src="${address("panel.js")}"></script>
  </body>
</html>`;
}
