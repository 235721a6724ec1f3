import { redraw } from "../dom.js";

/** @import { Changes, SessionScope, SidecarError } from "../../../js/src/index.js" */
/** @import { ChoicesState } from "../page.js" */
/** @import { Saved } from "./saved.js" */

/**
 * The settings that the user chose for a chat and the daemon has not confirmed. While there are any, nothing
 * is sent in that chat. They belong to the chat, so no reconnection, change of pane or reload clears them.
 */
export class Choices {
  #saved;
  #sessionId;
  #report;
  /** @type {Set<Promise<void>>} */
  #writes = new Set();
  /** @type {Map<string, Changes>} The latest write of each setting. */
  #latest = new Map();
  /** @type {Changes} */
  unconfirmed;
  /** @type {SidecarError | undefined} */
  error;

  /**
   * @param {Saved} saved
   * @param {string} sessionId
   * @param {(state: ChoicesState) => void} report
   */
  constructor(saved, sessionId, report) {
    this.#report = report;
    this.#saved = saved;
    this.#sessionId = sessionId;
    this.unconfirmed = saved.read(sessionId, "choices", {});
  }

  get areBeingWritten() {
    return this.#writes.size > 0;
  }

  get haveFailed() {
    return !this.areBeingWritten && Object.keys(this.unconfirmed).length > 0;
  }

  /**
   * @param {SessionScope} scope Bound to this chat.
   * @param {Changes} changes
   */
  write(scope, changes) {
    for (const name of Object.keys(changes)) this.#latest.set(name, changes);
    this.#keep({ ...this.unconfirmed, ...changes });
    const { signal: leftChat } = scope;
    const write = scope.update(changes, { unlessDeleted: true }).then((isSaved) => {
      this.#writes.delete(write);
      if (isSaved) {
        const others = Object.entries(this.unconfirmed).filter(
          ([name]) => this.#latest.get(name) !== changes,
        );
        this.#keep(Object.fromEntries(others));
      } else this.error = leftChat.aborted ? undefined : scope.error;
      this.#changed();
    });
    this.#writes.add(write);
    this.#changed();
    return write;
  }

  async written() {
    await Promise.all(this.#writes);
  }

  giveUp() {
    this.#keep({});
    this.#changed();
  }

  #changed() {
    this.#report(this.areBeingWritten ? "saving" : this.haveFailed ? "failed" : "confirmed");
    redraw();
  }

  /** @param {Changes} unconfirmed */
  #keep(unconfirmed) {
    this.#saved.write(this.#sessionId, "choices", (this.unconfirmed = unconfirmed));
  }
}
