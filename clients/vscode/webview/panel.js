// Mounts the web page in the view, with the extension as its host.

import { SidecarError } from "../../js/src/index.js";
import { mount } from "../../web/src/page.js";

/** @import { Ask, Transport } from "../../js/src/index.js" */
/** @import { Choice } from "../../js/src/protocol.js" */
/** @import { FromPage, ToPage } from "../src/messages.js" */

/** @type {{ postMessage(message: FromPage): void, getState(): any, setState(state: object): void }} */
// @ts-expect-error The editor puts this function in each webview.
const extension = acquireVsCodeApi();

// The editor would show these as bytes or as source, so the page shows their text.
const NOT_FOR_THE_EDITOR = /^file:[^#]*\.(pdf|x?html?)(#|$)/i;

/** @type {Record<string, string>} */
const saved = extension.getState() ?? {};
/** @type {ReturnType<typeof mount>} */
let page;
/** @type {{ connection: number, receiver: Parameters<Transport>[0] } | undefined} */
let line;
/** @type {Map<number, (choice?: Choice) => void>} */
const questions = new Map();
// Not from zero, lest a reloaded page take the last one's messages for its own.
let lastNumber = Date.now();

/** @type {Transport} */
function transport(receiver) {
  const connection = ++lastNumber;
  line = { connection, receiver };
  return {
    send: (message) => extension.postMessage({ type: "send", connection, message }),
    close: () => extension.postMessage({ type: "close", connection }),
  };
}

/** @type {Ask} */
function ask(question, withdrawn) {
  const id = ++lastNumber;
  extension.postMessage({ type: "ask", id, question });
  withdrawn.addEventListener("abort", () => extension.postMessage({ type: "withdraw", id }));
  return new Promise((resolve) => questions.set(id, resolve)).finally(() => questions.delete(id));
}

/** @param {ToPage} message */
function receive(message) {
  switch (message.type) {
    case "mount":
      page = mount(/** @type {HTMLElement} */ (document.getElementById("sidecar")), {
        transport,
        ask,
        reconnect: false,
        sessionId: message.sessionId,
        layout: message.layout,
        onSession: (sessionId) => extension.postMessage({ type: "session", sessionId }),
        onChoices: (sessionId, state) => extension.postMessage({ type: "choices", sessionId, state }),
        onLayout: (layout) => extension.postMessage({ type: "layout", layout }),
        saved,
        onSave: (key, value) => {
          if (value === undefined) delete saved[key];
          else saved[key] = value;
          extension.setState(saved);
        },
        openLink: (url, quote) =>
          NOT_FOR_THE_EDITOR.test(url)
            ? page.showFile(url, quote)
            : extension.postMessage({ type: "link", url, quote }),
        insertCode: (code) => extension.postMessage({ type: "insert", code }),
        saveFile: (_, text) => extension.postMessage({ type: "export", text }),
      });
      return;
    case "connect":
      return page.client.connect().catch(() => {}); // The page shows `client.error`.
    case "received":
      return line?.connection === message.connection && line.receiver.message(message.message);
    case "closed":
      if (line?.connection !== message.connection) return;
      return line.receiver.closed(new SidecarError("disconnected", message.error.message, message.error));
    case "answer":
      return questions.get(message.id)?.(message.choice);
    case "search":
      return page.search(message.query);
    case "compose":
      return page.compose(message.text, { send: message.send, attachments: message.attachments });
    case "choose":
      return page.choose(message.sessionId, message.changes);
    case "newChat":
      return page.openSession();
    case "showSettings":
      return page.showSettings();
  }
}

addEventListener("message", (event) => event.origin === origin && receive(event.data));
extension.postMessage({ type: "loaded" });
