// The daemon's tree of an answer, with citations, doubtful stretches and buttons added to it.

import { h } from "../dom.js";
import { copyButton, iconButton, link } from "./widgets.js";

/** @import { Node } from "../../../js/src/protocol.js" */
/** @import { Child, Props } from "../dom.js" */
/** @import { App } from "../state/app.js" */

/** @typedef {{ start: number, end: number, title: string }} Mark */

/**
 * @typedef {object} Notes What the receipt adds to the text. Places are in the answer's source.
 * @property {(n: number, at: number | undefined, before: string) => Child} [citation] Nothing, if those
 *   brackets cite no source.
 * @property {Mark[]} [marks] In order.
 */

/** @typedef {Notes & { app: App, headings: string[] }} Style */

const CITATION = /\[(\d{1,3})\]/g;
const HEADING = /^h[1-6]$/;

/** @type {WeakMap<Node, Child>} */
const drawnWhileGrowing = new WeakMap();

/**
 * @param {App} app
 * @param {string} text Shown as it is, if there are no `blocks`.
 * @param {Node[] | undefined} blocks
 * @param {Notes} [notes]
 */
export function prose(app, text, blocks, notes) {
  const tags = new Set(blocks?.map(({ tag = "" }) => tag));
  const style = { ...notes, app, headings: [...tags].filter((tag) => HEADING.test(tag)) };
  return frame(
    blocks?.map((block) => view(block, style)) ?? [],
    blocks ? "" : run({ text, start: 0 }, style),
  );
}

/**
 * A block that more text cannot change is drawn once.
 *
 * @param {App} app
 * @param {import("../state/markdown.js").GrowingText} answer
 * @param {Notes} notes
 */
export function growingProse(app, { blocks, rest }, notes) {
  const style = { ...notes, app, headings: ["h1", "h2", "h3", "h4"] };
  for (const block of blocks) {
    if (!drawnWhileGrowing.has(block)) drawnWhileGrowing.set(block, view(block, style));
  }
  return frame(
    blocks.map((block) => drawnWhileGrowing.get(block)),
    rest,
  );
}

/**
 * @param {Child[]} blocks
 * @param {Child} unparsed
 */
function frame(blocks, unparsed) {
  return h("div.prose", { key: "prose", dir: "auto" }, blocks, unparsed && h("p.unparsed", {}, unparsed));
}

/**
 * @param {Node} node
 * @param {Style} style
 * @returns {Child}
 */
function view(node, style) {
  const { tag, attributes = {} } = node;
  if (!tag) return run(node, style);
  const isLiteral = tag === "code" || tag === "a" || tag === "math";
  const inner = isLiteral ? { ...style, citation: undefined } : style;
  const children = node.children?.map((child) => view(child, inner));
  if (HEADING.test(tag)) {
    // A screen reader expects no level to be skipped, and the chat's title has the first.
    const level = Math.min(2 + style.headings.filter((other) => other < tag).length, 6);
    return h(`h${level}.level-${tag[1]}`, {}, children);
  }
  if (tag === "a") return link(style.app, String(attributes.href), children);
  if (tag === "pre") return listing(style.app, node, children);
  const element = h(tag, /** @type {Props} */ (attributes), children);
  // What can scroll sideways has to be reachable by the keyboard.
  if (tag === "table") return h("div.table", { tabindex: 0 }, element);
  return attributes.display === "block" ? h("span.formula", { tabindex: 0 }, element) : element;
}

/**
 * @param {App} app
 * @param {Node} node
 * @param {Child} highlighted
 */
function listing(app, node, highlighted) {
  const code = textOf(node);
  const { insertCode } = app.host;
  return h(
    "div.listing",
    {},
    h(
      "div.tools",
      {},
      h("span", {}, String(node.attributes?.["data-language"] ?? "")),
      insertCode && iconButton("insert", "Insert the code in the editor", () => insertCode(code)),
      copyButton(app, "Copy the code", code),
    ),
    h("pre", { tabindex: 0, dir: "ltr" }, highlighted),
  );
}

/**
 * @param {Node} node
 * @returns {string}
 */
function textOf({ text, children = [] }) {
  return text ?? children.map(textOf).join("");
}

/**
 * @param {Node} node
 * @param {Style} style
 * @returns {Child}
 */
function run({ text = "", start }, { citation, marks = [] }) {
  const at = (/** @type {number} */ index) => (start === undefined ? undefined : start + index);
  /** @type {Child[]} */
  const children = [];
  let done = 0;
  for (const { 0: brackets, 1: n, index } of citation ? text.matchAll(CITATION) : []) {
    const button = citation?.(Number(n), at(index), text[index - 1] ?? "");
    if (!button) continue;
    children.push(marked(text.slice(done, index), at(done), marks), button);
    done = index + brackets.length;
  }
  return [...children, marked(text.slice(done), at(done), marks)];
}

/**
 * @param {string} text
 * @param {number | undefined} at
 * @param {Mark[]} marks
 * @returns {Child}
 */
function marked(text, at, marks) {
  if (at === undefined) return text;
  const children = [];
  let done = 0;
  for (const { start, end, title } of marks) {
    const [from, to] = [Math.max(start - at, done), Math.min(end - at, text.length)];
    if (from >= to) continue;
    children.push(text.slice(done, from), h("mark", { title }, text.slice(from, to)));
    done = to;
  }
  return [...children, text.slice(done)];
}
