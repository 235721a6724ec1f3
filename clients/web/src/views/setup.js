import { focus, h } from "../dom.js";
import { modelForm } from "./model-form.js";
import { providerForm } from "./provider-form.js";
import { ABOUT_READING, readingChoices } from "./reading.js";
import { button, titleBar } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */

/** First use: a provider, whether its results are read, and a model. @param {App} app */
export function setupScreen(app) {
  const { settings } = app;
  const finish = () => app.screen === "setup" && app.show("chat");
  const skip = button("Skip for now", finish, { class: "quiet" });

  if (settings.modelForm) {
    const withoutModel = () => {
      void app.pane.choose({ mode: "search" });
      finish();
    };
    return step(
      app,
      3,
      "Which model should answer?",
      "Without one you can still search, and read the sources yourself.",
      modelForm(
        app,
        settings.modelForm,
        "Save and finish",
        finish,
        button("Go on without a model", withoutModel, { class: "quiet" }),
      ),
    );
  }
  const toModel = () => {
    if (!app.config.hasNoModel) return finish();
    settings.editModel();
    return focus("setup-start");
  };
  if (settings.isAtReading)
    return step(app, 2, "Should the results be read?", ABOUT_READING, [
      readingChoices(app),
      h("div.actions", {}, button("Continue", toModel, { class: "primary" })),
    ]);
  const form = settings.providerForm ?? settings.editProvider();
  const next = () => {
    // A folder's files are read anyway.
    if (form.vendor?.kind === "folder") return toModel();
    settings.isAtReading = true;
    return focus("setup-start");
  };
  return step(
    app,
    1,
    "Where should searches go?",
    "Sidecar has no engine of its own. Your queries go only to the one you choose, and you can change it at any time.",
    providerForm(app, form, "Save and continue", next, skip),
  );
}

/**
 * @param {App} app
 * @param {number} n
 * @param {string} title
 * @param {string} about
 * @param {Child} form
 */
function step(app, n, title, about, form) {
  return h(
    "section.screen",
    { key: `setup ${n}` },
    titleBar(app, "Set up"),
    h(
      "div.scroll",
      {},
      h(
        "div.column.setup",
        {},
        h(
          "div",
          {},
          h("p.step", {}, `Step ${n} of 3`),
          h("h2", { id: "setup-start", tabindex: -1 }, title),
          h("p.hint", {}, about),
        ),
        form,
      ),
    ),
  );
}
