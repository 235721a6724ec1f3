// The entry point in a browser: the WebSocket, the address, and the code or pass that lets this browser in.

import { Client, SidecarError, webSocketTransport } from "../../js/src/index.js";
import { mount } from "./page.js";

const PASS = "sidecar.pass";
const SAVED = "sidecar.saved.";

const transport = webSocketTransport(`ws://${location.host}/`);
let pass = storedPass();
/** @type {Set<string>} The keys whose values the browser had no room for. */
const unsaved = new Set();
let layout = "";
let signingIn = tradeCodeForPass();

const { client, showLayout } = mount(/** @type {HTMLElement} */ (document.getElementById("sidecar")), {
  // Nothing shows until the pass is stored, so that no reload finds the code spent and the pass missing.
  transport: (receiver) => signingIn.then(() => transport(receiver)),
  initialize: () => ({ initializationOptions: { token: pass } }),
  offlineFix: "Run `sidecar ui` in a terminal.",
  apiOrigin: location.origin,
  layout: location.hash.slice(1),
  onLayout: (text, isStep) => {
    layout = text;
    if (location.hash !== `#${text}`) history[isStep ? "pushState" : "replaceState"](null, "", `#${text}`);
  },
  saved: Object.fromEntries(
    withStorage(() => Object.entries(sessionStorage))
      ?.filter(([key]) => key.startsWith(SAVED))
      .map(([key, value]) => [key.slice(SAVED.length), value]) ?? [],
  ),
  onSave: (key, value) =>
    withStorage(() => {
      if (value === undefined) unsaved.delete(key);
      else unsaved.add(key);
      sessionStorage.removeItem(SAVED + key); // If the new value does not fit, the old one must not stay.
      if (value !== undefined) sessionStorage.setItem(SAVED + key, value);
      unsaved.delete(key);
    }),
  saveFile,
});

addEventListener("beforeunload", (event) => {
  if ([...unsaved].some((key) => !key.startsWith("lastSeen:"))) event.preventDefault();
});

// Back, Forward and a newly pasted address change only the fragment, so nothing reloads.
addEventListener("hashchange", () => {
  if (!codeInAddress()) return showLayout(location.hash.slice(1));
  signingIn = tradeCodeForPass();
  signingIn.then(retry, retry);
});

// Another tab was let in, and its pass serves this one too.
addEventListener("storage", (event) => {
  if (event.key !== PASS) return;
  pass = storedPass();
  retry();
});

function retry() {
  client.connect().catch(() => {}); // The page shows `client.error`.
}

function codeInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("code");
}

async function tradeCodeForPass() {
  const token = codeInAddress();
  if (!token) return;
  history.replaceState(null, "", `#${layout}`);
  const visitor = new Client({ transport, initialize: { initializationOptions: { token } } });
  try {
    await visitor.connect();
    const granted = (pass = (await visitor.request("page/pass", {})).token);
    withStorage(() => localStorage.setItem(PASS, granted));
  } catch (error) {
    // A spent code is no matter if an earlier visit left a pass. A full disk must be told.
    if (SidecarError.from(error).reason === "storage" && !pass) throw error;
  } finally {
    visitor.close();
  }
}

function storedPass() {
  return withStorage(() => localStorage.getItem(PASS)) ?? undefined;
}

/**
 * With site data blocked or full, the page still works until it is reloaded.
 *
 * @template T
 * @param {() => T} use
 */
function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @param {string} text
 */
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
