// The daemon's tree of an answer, with citations, highlights and buttons added to it.

import { h } from "../dom.js";
import { copyButton, iconButton, link } from "./widgets.js";

/** @import { Node } from "../../../js/src/protocol.js" */
/** @import { Child, Props } from "../dom.js" */
/** @import { App } from "../state/app.js" */

/** @typedef {{ start: number, end: number, props: Props }} Highlight */
/** @typedef {{ start: number, end: number, child: Child }} Insert It takes the place of that stretch. */

/**
 * @typedef {object} Notes What is drawn over the text. Places are in its source.
 * @property {Insert[]} [inserts]
 * @property {Highlight[]} [highlights] In order.
 * @property {(n: number, at: number | undefined, before: string) => Child} [guess] For a text whose marks
 *   are not known. Nothing, if those brackets cite no source.
 */

/** @typedef {Omit<Notes, "inserts"> & { app: App, headings: string[], inserts?: Map<Node, Insert[]> }} Style */

const CITATION = /\[(\d{1,3})\]/g;
const LITERAL = new Set(["code", "pre", "a", "math"]);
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
  const whole = { text, start: 0 };
  const inserts = placed(notes?.inserts ?? [], blocks ?? [whole]);
  const style = { ...notes, app, inserts, headings: [...tags].filter((tag) => HEADING.test(tag)) };
  return frame(blocks?.map((block) => view(block, style)) ?? [], blocks ? "" : run(whole, style));
}

/**
 * A block that more text cannot change is drawn once.
 *
 * @param {App} app
 * @param {import("../state/markdown.js").GrowingText} answer
 * @param {Notes["guess"]} guess
 */
export function growingProse(app, { blocks, rest }, guess) {
  const style = { guess, app, headings: ["h1", "h2", "h3", "h4"] };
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
  if (!node.tag) return run(node, style);
  if (!LITERAL.has(node.tag)) return element(node, style);
  return [element(node, { ...style, guess: undefined }), style.inserts?.get(node)?.map(({ child }) => child)];
}

/**
 * @param {Node} node
 * @param {Style} style
 * @returns {Child}
 */
function element(node, style) {
  const { tag = "", attributes = {} } = node;
  const children = node.children?.map((child) => view(child, style));
  if (HEADING.test(tag)) {
    // A screen reader expects no level to be skipped, and the chat's title has the first.
    const level = Math.min(2 + style.headings.filter((other) => other < tag).length, 6);
    return h(`h${level}.level-${tag[1]}`, {}, children);
  }
  if (tag === "a") return link(style.app, String(attributes.href), children);
  if (tag === "pre") return listing(style.app, node, children);
  const drawn = h(tag, /** @type {Props} */ (attributes), children);
  // What can scroll sideways has to be reachable by the keyboard.
  if (tag === "table") return h("div.table", { tabindex: 0 }, drawn);
  return attributes.display === "block" ? h("span.formula", { tabindex: 0 }, drawn) : drawn;
}

/**
 * @param {App} app
 * @param {Node} node
 * @param {Child} coloured
 */
function listing(app, node, coloured) {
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
    h("pre", { tabindex: 0, dir: "ltr" }, coloured),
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
 * Gives each insert to the run of text that holds it. One that falls in markup, code or a link follows that.
 *
 * @param {Insert[]} inserts
 * @param {Node[]} blocks
 */
function placed(inserts, blocks) {
  /** @type {(node: Node, literal?: Node) => { owner: Node, from: number, to: number }[]} */
  const runsOf = (node, literal) => {
    const { tag, text = "", start, children = [] } = node;
    if (tag)
      return children.flatMap((child) => runsOf(child, literal ?? (LITERAL.has(tag) ? node : undefined)));
    return start === undefined ? [] : [{ owner: literal ?? node, from: start, to: start + text.length }];
  };
  const runs = inserts.length ? blocks.flatMap((block) => runsOf(block)) : [];
  /** @type {Map<Node, Insert[]>} */
  const owned = new Map();
  for (const insert of inserts) {
    const run = runs.findLast(({ from }) => from < insert.end);
    if (!run) continue;
    const end = Math.min(insert.end, run.to);
    const start = run.from <= insert.start && insert.end <= run.to ? insert.start : end;
    owned.set(run.owner, [...(owned.get(run.owner) ?? []), { ...insert, start, end }]);
  }
  return owned;
}

/**
 * @param {Node} node
 * @param {Style} style
 * @returns {Child}
 */
function run(node, { guess, inserts, highlights = [] }) {
  const { text = "", start } = node;
  const at = (/** @type {number} */ index) => (start === undefined ? undefined : start + index);
  const guessed = [...(guess ? text.matchAll(CITATION) : [])].map(({ 0: brackets, 1: n, index }) => ({
    from: index,
    to: index + brackets.length,
    child: guess?.(Number(n), at(index), text[index - 1] ?? ""),
  }));
  const given = (inserts?.get(node) ?? []).map((each) => ({
    from: each.start - (start ?? 0),
    to: each.end - (start ?? 0),
    child: each.child,
  }));
  /** @type {Child[]} */
  const children = [];
  let done = 0;
  for (const { from, to, child } of [...guessed, ...given].sort((a, b) => a.from - b.from)) {
    if (!child) continue;
    // The space goes with the citation, so that it never starts a line without its word.
    const words = text.slice(done, from).trimEnd();
    const space = text.slice(done + words.length, from) || (from === to ? " " : "");
    children.push(highlighted(words, at(done), highlights), h("span.tied", {}, space, child));
    done = to;
  }
  return [...children, highlighted(text.slice(done), at(done), highlights)];
}

/**
 * @param {string} text
 * @param {number | undefined} at
 * @param {Highlight[]} highlights
 * @returns {Child}
 */
function highlighted(text, at, highlights) {
  if (at === undefined) return text;
  const children = [];
  let done = 0;
  for (const { start, end, props } of highlights) {
    const [from, to] = [Math.max(start - at, done), Math.min(end - at, text.length)];
    if (from >= to) continue;
    children.push(text.slice(done, from), h("mark", props, text.slice(from, to)));
    done = to;
  }
  return [...children, text.slice(done)];
}
