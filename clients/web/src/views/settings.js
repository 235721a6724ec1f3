import { h } from "../dom.js";
import { ABOUT_DOCS, docsSection } from "./docs.js";
import { keysSection } from "./keys.js";
import { modelsSection } from "./models.js";
import { permissionsSection } from "./permissions.js";
import { programsSection } from "./programs.js";
import { providersSection } from "./providers.js";
import { ABOUT_READING, readingChoices } from "./reading.js";
import { remedyNotice } from "./remedies.js";
import { screen, showSection } from "./setting-widgets.js";
import { ABOUT_MEANING, checkerSection, embedderSection } from "./small-models.js";
import { strategySection } from "./strategy.js";
import { button } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */

/** @type {Record<string, [title: string, about: string, view: (app: App) => Child]>} */
const SECTIONS = {
  providers: ["Search providers", "Queries go to these and nowhere else.", providersSection],
  strategy: ["Strategy", "How your providers share a search.", strategySection],
  reading: ["Reading", ABOUT_READING, readingChoices],
  docs: ["Local documentation", ABOUT_DOCS, docsSection],
  embedder: ["Search by meaning", ABOUT_MEANING, embedderSection],
  models: [
    "Models",
    "They write the answers. With several, each chat can choose one. Searching works without any.",
    modelsSection,
  ],
  checker: [
    "Citation check",
    "Each cited sentence is compared with its source. A small model on this computer can also catch " +
      "one that says the opposite.",
    checkerSection,
  ],
  permissions: [
    "Permissions",
    "A model must ask before it searches or reads a page, unless you allow it here.",
    permissionsSection,
  ],
  programs: [
    "Other programs",
    "Open WebUI, an MCP host or a script can search and answer through Sidecar. Over HTTP each needs a " +
      "token, which opens these addresses and never your settings.",
    programsSection,
  ],
  keys: ["Keys", "Where API keys and logins are stored. They move when you change this.", keysSection],
};

/** @param {App} app */
export function settingsScreen(app) {
  const info = app.config.info.result;
  const hasSeveral = (app.config.providers.result?.providers.length ?? 0) > 1;
  const sections = Object.entries(SECTIONS).filter(([id]) => id !== "strategy" || hasSeveral);
  const column = h(
    "div.column",
    {},
    h(
      "div.actions.contents",
      { role: "group", "aria-label": "Go to a section" },
      sections.map(([id, [title]]) => button(title, () => showSection(app, id), { key: id, class: "quiet" })),
    ),
    warnings(app).map((warning) => remedyNotice(app, "warning", warning)),
    sections.map(([id, [title, about, view]]) =>
      h(
        "section.group",
        { key: id, "aria-label": title },
        h("div", {}, h("h2", { id: `settings-${id}`, tabindex: -1 }, title), h("p.hint", {}, about)),
        view(app),
      ),
    ),
    info &&
      h(
        "p.hint",
        {},
        "Profiles, agents and rules are set in ",
        h("code", {}, info.path),
        ". Edits count at once.",
      ),
  );
  return screen(app, "Settings", "settings", h("div.scroll", { id: "settings-start", tabindex: -1 }, column));
}

/** What is amiss in the files, less what the banner or a card already says. @param {App} app */
function warnings({ config }) {
  const shown = [
    config.error,
    ...(config.providers.result?.providers ?? []),
    ...(config.models.result?.models ?? []),
  ];
  const all = config.info.result?.warnings ?? [];
  return all.filter(({ message }) => !shown.some((other) => other?.message === message));
}
