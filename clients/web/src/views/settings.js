import { focus, h } from "../dom.js";
import { modelForm } from "./model-form.js";
import { notice, outcomeRegion, probeOutcome } from "./notices.js";
import { permissionsSection } from "./permissions.js";
import { providersSection, strategySection } from "./providers.js";
import { ABOUT_READING, readingChoices } from "./reading.js";
import { badge, button, choiceCard, titleBar } from "./widgets.js";

/** @import { KeyStore } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */

/** @type {Record<string, [label: string, tone?: string]>} */
const MODEL_STATES = { loading: ["Loading"], ready: ["Ready", "success"], failed: ["Failed", "error"] };

/** @param {App} app */
export function settingsScreen(app) {
  const info = app.config.info.result;
  const hasSeveral = (app.config.providers.result?.providers.length ?? 0) > 1;
  return h(
    "section.screen",
    { key: "settings" },
    titleBar(app, "Settings"),
    h(
      "div.scroll",
      { id: "settings-start", tabindex: -1 },
      h(
        "div.column",
        {},
        info?.warnings.map((warning) => notice("warning", warning)),
        section("Search providers", "Queries go to these and nowhere else.", providersSection(app)),
        hasSeveral && section("Strategy", "How your providers share a search.", strategySection(app)),
        section("Reading", ABOUT_READING, readingChoices(app)),
        section("Model", "It writes the answers. Searching works without one.", modelSection(app)),
        section(
          "Permissions",
          "A model must ask before it searches or reads a page, unless you allow it here.",
          permissionsSection(app),
        ),
        section("Keys", "Where new keys are stored. Those already stored are not moved.", keysSection(app)),
        info &&
          h(
            "p.hint",
            {},
            "Profiles, agents and rules are set in ",
            h("code", {}, info.path),
            ". Edits count at once.",
          ),
      ),
    ),
  );
}

/**
 * @param {string} title
 * @param {string} about
 * @param {Child} content
 */
function section(title, about, content) {
  return h(
    "section.group",
    { "aria-label": title },
    h("div", {}, h("h2", {}, title), h("p.hint", {}, about)),
    content,
  );
}

/** @param {App} app */
function modelSection(app) {
  const { settings } = app;
  const model = app.config.model.result;
  const close = () => {
    settings.modelForm = undefined;
    focus("model-change");
  };
  if (settings.modelForm)
    return h(
      "div.card",
      {},
      modelForm(app, settings.modelForm, "Save", close, button("Cancel", close, { class: "quiet" })),
    );
  const edit = () => {
    settings.editModel();
    focus("model-form");
  };
  if (!model || model.state === "none")
    return h("div.actions", {}, button("Choose a model", edit, { id: "model-change" }));
  const probe = settings.task("model");
  const removal = settings.task("model removal");
  const remove = async () => {
    await removal.restart(() => app.config.save("model/remove", {}));
    focus("model-change");
  };
  const state = MODEL_STATES[model.state];
  return h(
    "div.card",
    {},
    h(
      "div",
      {},
      h("p.name", {}, h("strong", {}, model.name), state && badge(...state)),
      h(
        "p.hint",
        {},
        model.baseUrl ?? model.path,
        model.context && ` · ${model.context.toLocaleString("en")} tokens`,
      ),
    ),
    model.message && notice("warning", model),
    h(
      "div.actions",
      {},
      button("Test model", () => probe.restart(() => app.client.request("model/test", {})), {
        off: probe.busy,
      }),
      button("Change model", edit, { id: "model-change" }),
      button("Remove model", remove, { class: "quiet", off: removal.busy }),
    ),
    notice("error", removal.error),
    outcomeRegion(probeOutcome(probe, "Enter a valid key under “Change model”.")),
  );
}

/** @param {App} app */
function keysSection({ settings }) {
  const status = settings.keyStore.result;
  /** @type {(store: KeyStore, label: string, about: string) => Child} */
  const choice = (store, label, about) =>
    choiceCard(label, about, {
      name: "key-store",
      checked: status?.store === store,
      onchange: () => settings.useKeyStore(store),
    });
  return [
    h(
      "div.choices",
      { role: "radiogroup", "aria-label": "Key store" },
      choice("keyring", "System keyring", "Encrypted by your desktop"),
      choice("file", "Private file", "Readable by your account only"),
    ),
    status?.ok === false && notice("warning", status),
    notice("error", settings.task("keys").error),
  ];
}
