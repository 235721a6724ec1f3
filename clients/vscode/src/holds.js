import * as vscode from "vscode";

/** @import { ChoicesState } from "../../web/src/page.js" */

/**
 * The chats with a setting that the daemon has not confirmed. The page owns those choices. This is what it
 * last said of them, kept for the tool and the status item, which also work while no page is loaded.
 */
export class Holds {
  #storage;
  /** @type {Map<string, ChoicesState>} */
  #states;
  #changed = new vscode.EventEmitter();
  onDidChange = this.#changed.event;

  /** @param {vscode.Memento} storage */
  constructor(storage) {
    this.#storage = storage;
    this.#states = new Map(storage.get("held", []).map((sessionId) => [sessionId, "failed"]));
  }

  /** @param {string} sessionId */
  of(sessionId) {
    return this.#states.get(sessionId) ?? "confirmed";
  }

  /**
   * @param {string} sessionId
   * @param {ChoicesState} state
   */
  set(sessionId, state) {
    if (state === "confirmed") this.#states.delete(sessionId);
    else this.#states.set(sessionId, state);
    void this.#storage.update("held", [...this.#states.keys()]);
    this.#changed.fire(undefined);
  }
}
