// What the tool `search_docs` searches, for set-up and for Settings.

import { troubleNotice } from "./setting-outcomes.js";
import { checkbox } from "./setting-widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { DocsSettings } from "../../../js/src/protocol.js" */

export const ABOUT_DOCS =
  "A model can search documentation on this computer without asking, even with Search off. What it finds " +
  "goes to that chat's model, and to no search engine.";

/**
 * @param {App} app
 * @returns {Child}
 */
export function packagesChoice(app) {
  const hint =
    "Recommended. In an editor, a terminal or an MCP host, answers then fit the versions that your " +
    "project uses. Private packages are included.";
  return [
    checkbox(
      "Let models search a project's installed packages",
      app.config.info.result?.docs?.packages ?? false,
      (packages) => save(app, { packages }),
      { hint },
    ),
    troubleNotice(app, "error", app.settings.task("docs").error),
  ];
}

/**
 * @param {App} app
 * @returns {Child}
 */
export function docsSection(app) {
  const chosen = app.config.info.result?.docs?.folders ?? [];
  const folders = (app.config.providers.result?.providers ?? []).filter(({ kind }) => kind === "folder");
  return [
    packagesChoice(app),
    folders.map(({ name }) =>
      checkbox(`Let models search the folder ${name}`, chosen.includes(name), (isChecked) =>
        save(app, { folders: isChecked ? [...chosen, name] : chosen.filter((other) => other !== name) }),
      ),
    ),
  ];
}

/**
 * @param {App} app
 * @param {DocsSettings} change
 */
function save({ config, settings }, change) {
  return settings.task("docs").restart(() => config.save("docs/configure", change));
}
