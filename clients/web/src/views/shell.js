import { h } from "../dom.js";
import { icon } from "./icons.js";
import { notice, progress } from "./notices.js";
import { paneView } from "./pane.js";
import { readerDialog } from "./reader.js";
import { searchScreen } from "./search.js";
import { settingsScreen } from "./settings.js";
import { setupScreen } from "./setup.js";
import { sidebar } from "./sidebar.js";
import { button, withCode } from "./widgets.js";

/** @import { App } from "../state/app.js" */

const SCREENS = { chat: chatScreen, search: searchScreen, settings: settingsScreen, setup: setupScreen };

/** @param {App} app */
export function shell(app) {
  const { error } = app.client;
  const { config } = app;
  if (error?.reason === "unauthorized")
    return doorstep(
      app,
      "This browser is not signed in",
      "Its link was used already, or its pass has expired.",
    );
  if (!config.providers.result && !config.providers.error) {
    return error
      ? doorstep(app, "Sidecar is not answering", error.message)
      : h("main.doorstep", {}, progress("Connecting…"));
  }
  const onkeydown = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Escape" && app.menuIsOpen && app.toggleMenu();
  return h(
    "div.app",
    { class: app.menuIsOpen && "menu-open", onkeydown, drawn: () => (document.title = app.title) },
    banner(app),
    h(
      "div.columns",
      {},
      // On a phone, the open menu is all that there is.
      h("div.menu", { role: app.menuIsOpen && "main" }, sidebar(app)),
      h("main", {}, SCREENS[app.screen](app)),
    ),
    readerDialog(app),
    h("div.unseen", { "aria-live": "polite" }, app.announcement),
  );
}

/** What is wrong with the whole page. @param {App} app */
function banner(app) {
  const { state, error } = app.client;
  if (state === "lost") {
    const message = `${error?.message} What you see may be out of date.`;
    return notice("error", { message, fix: offlineFix(app) }, retryButton(app));
  }
  if (app.pulse.isMissing)
    return notice("error", {
      message: "Sidecar is not answering. It may be suspended, or very busy.",
      fix: "The page goes on as soon as it does. If this lasts, run `sidecar status` in a terminal.",
    });
  return notice("error", app.config.error);
}

/** @param {App} app */
function chatScreen(app) {
  return h(
    "div.panes",
    {},
    app.panes.map((pane) => paneView(app, pane)),
  );
}

/**
 * What there is to see before the page has been let in.
 *
 * @param {App} app
 * @param {string} title
 * @param {string} message
 */
function doorstep(app, title, message) {
  return h(
    "main.doorstep",
    {},
    h(
      "div.empty",
      { role: "alert" },
      icon("logo"),
      h("h1", {}, title),
      h("p", {}, message, " ", withCode(offlineFix(app) ?? "")),
      app.client.error?.reason !== "unauthorized" && retryButton(app),
    ),
  );
}

/** @param {App} app */
function offlineFix(app) {
  return app.host.offlineFix ?? app.client.error?.fix;
}

/** @param {App} app */
function retryButton(app) {
  return button("Reconnect", () => app.client.connect().catch(() => {}), { id: "reconnect" });
}
