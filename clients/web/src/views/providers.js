import { focus, h } from "../dom.js";
import { icon } from "./icons.js";
import { folderState, notice, outcomeRegion, probeOutcome, withKeyFix } from "./notices.js";
import { providerForm } from "./provider-form.js";
import { badge, button, choiceCard, iconButton } from "./widgets.js";

/** @import { ProviderInfo, ProviderList, Strategy } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

const KEY_FIX = "Enter a valid key under “Change provider or key”.";

/** @type {[Strategy, string, string][]} */
const STRATEGIES = [
  ["single", "Single", "The default provider alone"],
  ["fallback", "Fallback", "In order, until one finds something"],
  ["race", "Race", "All at once; the first to find something wins"],
  ["rrf", "Merge", "All at once, with their rankings fused"],
];

/** @param {App} app */
export function providersSection(app) {
  const { settings } = app;
  const list = app.config.providers.result;
  const form = settings.providerForm;
  const add = () => {
    settings.editProvider();
    focus("provider-form");
  };
  // A form outlives its provider's removal elsewhere, so that nothing typed is lost.
  const hasOwnCard = list?.providers.some(({ name }) => name === form?.saved?.name);
  return [
    list &&
      h(
        "ul.cards",
        {},
        list.providers.map((provider) => providerCard(app, provider, list)),
      ),
    form && !hasOwnCard
      ? h("div.card", {}, editor(app, "provider-add"))
      : h("div.actions", {}, button([icon("add"), "Add a provider"], add, { id: "provider-add" })),
  ];
}

/**
 * @param {App} app
 * @param {string} opener The button to go back to.
 */
function editor(app, opener) {
  const form = app.settings.providerForm;
  const close = () => {
    if (app.settings.providerForm !== form) return;
    app.settings.providerForm = undefined;
    focus(opener);
  };
  return form && providerForm(app, form, "Save", close, button("Cancel", close, { class: "quiet" }));
}

/**
 * @param {App} app
 * @param {ProviderInfo} provider
 * @param {ProviderList} list
 */
function providerCard(app, provider, list) {
  const { name, available, baseUrl, origin, path } = provider;
  const isEdited = app.settings.providerForm?.saved?.name === name;
  return h(
    "li.card",
    { key: name, "aria-label": name },
    h(
      "div",
      {},
      h(
        "p.name",
        {},
        h("strong", {}, name),
        list.default === name && badge("Default", "success"),
        !available && badge("Unavailable", "warning"),
      ),
      h(
        "p.hint",
        {},
        [app.config.vendorOf(provider)?.label, path ?? baseUrl ?? origin].filter(Boolean).join(" · "),
      ),
      folderState(provider),
    ),
    isEdited ? editor(app, `change-${name}`) : providerActions(app, provider, list),
  );
}

/**
 * @param {App} app
 * @param {ProviderInfo} provider
 * @param {ProviderList} list
 */
function providerActions({ settings, client }, provider, list) {
  const { name } = provider;
  const probe = settings.task(`test ${name}`);
  const place = `provider ${name}`;
  const saving = settings.task(place);
  const edit = () => {
    settings.editProvider(provider);
    focus("provider-form");
  };
  const makeDefault = async () => {
    if (await settings.save(place, "search/configure", { default: name })) focus(`change-${name}`);
  };
  /** @param {boolean} isAsking */
  const askToRemove = (isAsking) => {
    settings.removing = isAsking ? name : undefined;
    focus(isAsking ? "provider-keep" : `change-${name}`);
  };
  const remove = async () => {
    settings.removing = undefined;
    focus((await settings.save(place, "provider/remove", { name })) ? "provider-add" : `change-${name}`);
  };
  return [
    !provider.available && notice("warning", withKeyFix(provider, KEY_FIX)),
    h(
      "div.actions",
      {},
      button("Change provider or key", edit, { id: `change-${name}` }),
      button("Test connection", () => probe.restart(() => client.request("provider/test", { name })), {
        off: probe.busy,
      }),
      list.default !== name && button("Make default", makeDefault, { off: saving.busy }),
      button("Remove", () => askToRemove(true), { class: "quiet" }),
    ),
    settings.removing === name &&
      notice(
        "warning",
        { message: `Remove ${name}? Any key stored for it is erased.` },
        button(`Remove ${name}`, remove, { class: "danger" }),
        button("Keep", () => askToRemove(false), { id: "provider-keep" }),
      ),
    outcomeRegion(notice("error", saving.error), probeOutcome(probe, KEY_FIX)),
  ];
}

/** @param {App} app */
export function strategySection(app) {
  const { settings } = app;
  const list = app.config.providers.result;
  const saving = settings.task("strategy");
  return (
    list && [
      h(
        "div.choices",
        { role: "radiogroup", "aria-label": "Strategy", "aria-busy": saving.busy },
        STRATEGIES.map(([strategy, label, about]) =>
          choiceCard(label, about, {
            name: "strategy",
            checked: list.strategy === strategy,
            onchange: () => settings.save("strategy", "search/configure", { strategy }),
          }),
        ),
      ),
      list.strategy !== "single" && orderList(app, list),
      notice("error", saving.error),
    ]
  );
}

/**
 * @param {App} app
 * @param {ProviderList} list
 */
function orderList({ settings }, { providers, order }) {
  const save = (/** @type {string[]} */ order) => settings.save("strategy", "search/configure", { order });
  const others = providers.map(({ name }) => name).filter((name) => !order.includes(name));
  /** @param {string} name */
  const row = (name) => {
    const place = order.indexOf(name);
    const rest = order.filter((other) => other !== name);
    /** @type {(direction: "up" | "down", to: number) => ReturnType<typeof h>} */
    const mover = (direction, to) => {
      const id = `${direction}-${name}`;
      const move = () => save(rest.toSpliced(to, 0, name)).then(() => focus(id));
      return iconButton(direction, `Move ${name} ${direction}`, move, { id, off: !order[to] });
    };
    // An empty order would mean "everyone", so the last one cannot leave.
    const props = { type: "checkbox", checked: place >= 0, disabled: place >= 0 && !rest.length };
    return h(
      "li",
      { key: name },
      h(
        "label.check",
        {},
        h("input", { ...props, onchange: () => save(place >= 0 ? rest : [...order, name]) }),
        name,
      ),
      place >= 0 && [mover("up", place - 1), mover("down", place + 1)],
    );
  };
  return h("ol.rows", { "aria-label": "Who takes part, first to last" }, [...order, ...others].map(row));
}
