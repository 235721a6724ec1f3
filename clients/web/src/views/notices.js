// How the page says what is going on, to the eye and to a screen reader.

import { h } from "../dom.js";
import { icon } from "./icons.js";
import { withCode } from "./widgets.js";

/** @import { Remedy } from "../../../js/src/protocol.js" */
/** @import { Child, Children, Tree } from "../dom.js" */

/** @typedef {{ reason?: string, message?: string, fix?: string, remedy?: Remedy }} Trouble */

/** @type {WeakMap<Element, string | null>} */
const lastSaid = new WeakMap();

/**
 * @param {"error" | "warning" | "info" | "success"} tone
 * @param {Trouble | undefined} trouble
 * @param {Children} actions
 */
export function notice(tone, trouble, ...actions) {
  if (!trouble) return undefined;
  const symbol = tone === "success" ? "check" : tone === "info" ? "info" : "alert";
  return h(
    `div.notice.${tone}`,
    { role: tone === "error" ? "alert" : "status" },
    icon(symbol),
    h(
      "div",
      {},
      trouble.message && h("p", {}, withCode(trouble.message)),
      trouble.fix && h("p.fix", {}, withCode(trouble.fix)),
      actions.some(Boolean) && h("div.actions", {}, actions),
    ),
  );
}

/** @param {Child} text */
export function progress(text) {
  return h("p.progress", { role: "status" }, h("span", {}, text));
}

/** A notice that is part of a record, and so is not read out as news. @param {Tree | undefined} tree */
export function silent(tree) {
  return tree && { ...tree, props: { ...tree.props, role: "note" } };
}

/**
 * Where the outcome of a button's work appears. It is always there, since a screen reader follows only
 * a region that it already knows, and it scrolls into view, since a narrow panel may end above it.
 *
 * @param {Children} outcomes
 */
export function outcomeRegion(...outcomes) {
  /** @param {Element} region */
  const drawn = (region) => {
    const { textContent } = region;
    const isNews = lastSaid.has(region) && textContent !== lastSaid.get(region);
    if (isNews && textContent) region.scrollIntoView({ block: "nearest" });
    lastSaid.set(region, textContent);
  };
  return h("div.outcome", { "aria-live": "polite", drawn }, outcomes);
}
