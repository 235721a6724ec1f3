// The entry point in a browser: the WebSocket, and the code or pass that lets this browser in.

import { webSocketTransport } from "../../js/src/index.js";
import { mount } from "./page.js";

const PASS = "sidecar.pass";
const LAYOUT = "sidecar.layout";

let code = takeCode();
let pass = stored("localStorage", PASS);

const { client } = mount(/** @type {HTMLElement} */ (document.getElementById("sidecar")), {
  transport: webSocketTransport(`ws://${location.host}/`),
  initialize: () => ({ initializationOptions: { token: code ?? pass } }),
  offlineFix: "Run `sidecar ui` in a terminal.",
  layout: stored("sessionStorage", LAYOUT),
  onLayout: (layout) => store("sessionStorage", LAYOUT, layout),
});

client.on("state", async (state) => {
  if (!code) return;
  if (state === "open") {
    code = undefined;
    // If no pass can be stored, the page still works for as long as this connection does.
    pass = (await client.request("page/pass", {}).catch(() => undefined))?.token ?? pass;
    if (pass) store("localStorage", PASS, pass);
  } else if (client.error?.reason === "unauthorized") {
    code = undefined; // It was spent, but an earlier visit may have left a pass.
    if (pass) retry();
  }
});

// A new address pasted into this tab differs only in its fragment, so nothing reloads.
addEventListener("hashchange", () => {
  code = takeCode();
  if (!code) return;
  client.close();
  retry();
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

function takeCode() {
  const found = new URLSearchParams(location.hash.slice(1)).get("code");
  history.replaceState(null, "", location.pathname);
  return found ?? undefined;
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
