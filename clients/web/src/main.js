// The entry point in a browser: the WebSocket, and the code or pass that lets this browser in.

import { Client, SidecarError, webSocketTransport } from "../../js/src/index.js";
import { mount } from "./page.js";

const PASS = "sidecar.pass";
const LAYOUT = "sidecar.layout";

const transport = webSocketTransport(`ws://${location.host}/`);
let pass = stored("localStorage", PASS);
let signingIn = tradeCodeForPass();

const { client } = mount(/** @type {HTMLElement} */ (document.getElementById("sidecar")), {
  // Nothing shows until the pass is stored, so that no reload finds the code spent and the pass missing.
  transport: (receiver) => signingIn.then(() => transport(receiver)),
  initialize: () => ({ initializationOptions: { token: pass } }),
  offlineFix: "Run `sidecar ui` in a terminal.",
  apiOrigin: location.origin,
  layout: stored("sessionStorage", LAYOUT),
  onLayout: (layout) => store("sessionStorage", LAYOUT, layout),
});

// A new address pasted into this tab differs only in its fragment, so nothing reloads.
addEventListener("hashchange", () => {
  signingIn = tradeCodeForPass();
  signingIn.then(retry, retry);
});

// Another tab was let in, and its pass serves this one too.
addEventListener("storage", (event) => {
  if (event.key !== PASS) return;
  pass = stored("localStorage", PASS);
  retry();
});

function retry() {
  client.connect().catch(() => {}); // The page shows `client.error`.
}

async function tradeCodeForPass() {
  const token = new URLSearchParams(location.hash.slice(1)).get("code");
  history.replaceState(null, "", location.pathname);
  if (!token) return;
  const visitor = new Client({ transport, initialize: { initializationOptions: { token } } });
  try {
    await visitor.connect();
    pass = (await visitor.request("page/pass", {})).token;
    store("localStorage", PASS, pass);
  } catch (error) {
    // A spent code is no matter if an earlier visit left a pass. A full disk must be told.
    if (SidecarError.from(error).reason === "storage" && !pass) throw error;
  } finally {
    visitor.close();
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 */
function stored(area, key) {
  try {
    return window[area].getItem(key) ?? undefined;
  } catch {
    return undefined; // Site data is blocked.
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 * @param {string} value
 */
function store(area, key, value) {
  try {
    window[area].setItem(key, value);
  } catch {
    // With site data blocked, the page still works until it is reloaded.
  }
}
