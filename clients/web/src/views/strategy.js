import { focus, h } from "../dom.js";
import { troubleNotice } from "./setting-outcomes.js";
import { checkbox } from "./setting-widgets.js";
import { choiceCard, iconButton } from "./widgets.js";

/** @import { ProviderList, Strategy } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

/** @type {[Strategy, string, string][]} */
const STRATEGIES = [
  ["single", "Single", "The default provider alone"],
  ["fallback", "Fallback", "In order, until one finds something"],
  ["race", "Race", "All at once; the first to find something wins"],
  ["rrf", "Merge", "All at once, with their rankings fused"],
];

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
            onchange: () => settings.save(saving, "search/configure", { strategy }),
          }),
        ),
      ),
      list.strategy !== "single" && orderList(app, list),
      troubleNotice(app, "error", saving.error),
    ]
  );
}

/**
 * @param {App} app
 * @param {ProviderList} list
 */
function orderList({ settings }, { providers, order }) {
  const save = (/** @type {string[]} */ order) =>
    settings.save(settings.task("strategy"), "search/configure", { order });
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
    const disabled = place >= 0 && !rest.length;
    return h(
      "li",
      { key: name },
      checkbox(name, place >= 0, () => save(place >= 0 ? rest : [...order, name]), { disabled }),
      place >= 0 && [mover("up", place - 1), mover("down", place + 1)],
    );
  };
  return h("ol.rows", { "aria-label": "Who takes part, first to last" }, [...order, ...others].map(row));
}
