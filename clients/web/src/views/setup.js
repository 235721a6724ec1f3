import { focus, h } from "../dom.js";
import { packagesChoice } from "./docs.js";
import { modelForm } from "./model-form.js";
import { standingGrant } from "./permissions.js";
import { providerForm } from "./provider-form.js";
import { ABOUT_READING, readingChoices } from "./reading.js";
import { screen } from "./setting-widgets.js";
import { ABOUT_MEANING, embedderOffer } from "./small-models.js";
import { button } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Step } from "../state/setup.js" */

/** @type {Record<Step, [title: string, about: string]>} */
const HEADINGS = {
  provider: [
    "Where should searches go?",
    "Sidecar has no engine of its own. Your queries go only to the one you choose, and you can change it at any time.",
  ],
  consent: ["Should the results be read?", ABOUT_READING],
  meaning: ["Search by meaning too?", ABOUT_MEANING],
  model: ["Which model should answer?", "Without one you can still search, and read the sources yourself."],
};

/** First use: a provider, what may be done without asking, and the models. @param {App} app */
export function setupScreen(app) {
  const { step, steps } = app.settings.setup;
  const [title, about] = HEADINGS[step];
  const heading = h(
    "div",
    {},
    h("p.step", {}, `Step ${steps.indexOf(step) + 1} of ${steps.length}`),
    h("h2", { id: "setup-start", tabindex: -1 }, title),
    h("p.hint", {}, about),
  );
  // It is about what models may do, and the last step is the one about them.
  const docs = step !== "provider" && step === steps.at(-1) && packagesChoice(app);
  const column = h("div.column.setup", {}, heading, docs, controls(app));
  return screen(app, "Set up", `setup ${step}`, h("div.scroll", {}, column));
}

/**
 * @param {App} app
 * @returns {Child}
 */
function controls(app) {
  const { setup } = app.settings;
  /** @param {1 | -1} direction */
  const move = (direction) => {
    if (setup !== app.settings.setup) return; // The user left while a save was running.
    if (setup.move(direction)) focus("setup-start");
    else app.show("chat");
  };
  const next = () => move(1);
  const back = button("Back", () => move(-1), { class: "quiet" });
  switch (setup.step) {
    case "provider":
      return providerForm(app, setup.providerForm, {
        saveLabel: "Save and continue",
        onSaved: () =>
          app.settings
            .task("reading")
            .restart(() => setup.suggestReading())
            .then(next),
        otherWays: button("Skip for now", () => app.show("chat"), { class: "quiet" }),
      });
    case "consent":
      return [
        readingChoices(app),
        standingGrant(app),
        h("div.actions", {}, button("Continue", next, { class: "primary" }), back),
      ];
    case "meaning":
      return embedderOffer(app, () => setup.step === "meaning" && next(), back);
    case "model":
      return modelForm(app, setup.modelForm, {
        saveLabel: "Save and finish",
        onSaved: next,
        otherWays: [button("Go on without a model", () => app.show("search"), { class: "quiet" }), back],
      });
  }
}
