// The entry point for any host: a browser tab, or an editor's panel.

import { draw, redraw } from "./dom.js";
import { App } from "./state/app.js";
import { shell } from "./views/shell.js";

/** @import { Changes, ClientOptions } from "../../js/src/index.js" */
/** @import { Attachment } from "../../js/src/protocol.js" */

/** @typedef {"confirmed" | "saving" | "failed"} ChoicesState */

/**
 * @typedef {object} HostOptions
 * @property {(sessionId: string) => void} [onSession] Told of the current chat, at the start and on each change.
 * @property {(sessionId: string, state: ChoicesState) => void} [onChoices] Told whether the settings that were
 *   chosen for a chat are saved. Until they are `confirmed`, the host should not search for that chat either.
 * @property {(url: string, quote?: string) => void} [openLink] Opens `http`, `https` and `file` links in the
 *   page's stead.
 * @property {(code: string) => void} [insertCode] Gives each code block a button that calls this.
 * @property {(name: string, text: string) => void} [saveFile] Lets a chat be exported.
 * @property {string} [offlineFix] What to tell the user to do while there is no connection.
 * @property {string} [apiOrigin] Where the daemon serves its HTTP APIs, if the host knows.
 * @property {string} [sessionId] The chat to begin with, if there is no `layout`.
 * @property {string} [layout] The last text given to `onLayout`: it restores the open chats and the screen.
 * @property {(layout: string, isStep: boolean) => void} [onLayout] `isStep` says that Back should undo it.
 * @property {Record<string, string>} [saved] What `onSave` was given: it restores drafts and unconfirmed choices.
 * @property {(key: string, value: string | undefined) => void} [onSave] With no value, forget the key.
 */

/** @typedef {ClientOptions & HostOptions} PageOptions With `ask`, the host puts the permission questions. */

/**
 * Draws the page in `root` and connects it. A document holds one page at a time.
 *
 * @param {HTMLElement} root
 * @param {PageOptions} options
 */
export function mount(root, options) {
  const app = new App(options);
  draw(root, () => shell(app), app.signal);
  app.client.connect().catch(() => {}); // The page shows `client.error`.

  /** @type {<A extends unknown[]>(action: (...args: A) => unknown) => (...args: A) => void} */
  const command =
    (action) =>
    (...args) => {
      action(...args);
      redraw();
    };

  return {
    client: app.client,
    /** Shows a chat in the current pane; with no id, a new one. */
    openSession: command((/** @type {string | undefined} */ sessionId = undefined) => app.open(sessionId)),
    /** Adds to the current draft. With `send`, sends it instead: in a new chat, if this one is answering. */
    compose: command(
      (/** @type {string} */ text, { send = false, attachments = /** @type {Attachment[]} */ ([]) } = {}) =>
        app.compose({ text, attachments }, send),
    ),
    /** Changes a chat's settings as its controls do: nothing is sent in it until the change is saved. */
    choose: command((/** @type {string} */ sessionId, /** @type {Changes} */ changes) =>
      app.choose(sessionId, changes),
    ),
    /** Shows what a text that was given to `onLayout` describes. */
    showLayout: command((/** @type {string} */ layout) => app.showLayout(layout)),
    /** Shows a file of a folder provider, at the passages that match `quote`. */
    showFile: command((/** @type {string} */ url, /** @type {string | undefined} */ quote = undefined) =>
      app.reader.open(url, quote),
    ),
    /** Shows the search screen, and searches for `query`. */
    search: command((/** @type {string} */ query = "") => app.searchFor(query)),
    showSettings: command(() => app.show("settings")),
    close: () => app.close(),
  };
}
