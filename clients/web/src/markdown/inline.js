import { h } from "../dom.js";

/** @import { Child, Children } from "../dom.js" */
/** @import { Line } from "./blocks.js" */

/** @typedef {{ start: number, end: number, title: string }} Mark */

/**
 * @typedef {object} Style What the caller makes of the parts that are more than text.
 * @property {(url: string, label: Child) => Child} link
 * @property {(n: number, at: number) => Child} citation Nothing, if the brackets at that place cite no source.
 * @property {(code: string) => Child} copier Goes beside a block of code.
 * @property {Mark[]} marks Stretches of the answer to mark, in order.
 */

// Bounded, so that a long line of unmatched openers is not read over and over.
const SPAN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!`)(?<ticks>`{1,3})(?<code>[^`].{0,2000}?)(?<!`)\k<ticks>(?!`)/,
    /!?\[(?<label>[^[\]]{0,500})\]\((?<target>(?:[^\s()]|\([^\s()]*\)){1,2000})(?: "[^"]*")?\)/,
    /\[(?<cited>\d{1,3})\]/,
    /(?<bare>https?:\/\/(?:[^\s<>()[\]"`]|\([^\s()]*\)){0,2000}(?:[^\s<>()[\]"`.,;:!?'*_]|\([^\s()]*\)))/,
    /\*\*(?<strong>\S(?:.{0,2000}?\S)??)\*\*(?!\*)/,
    /(?<!\w)__(?<strongToo>\S(?:.{0,2000}?\S)??)__(?!\w)/,
    /(?<![\w*])\*(?<em>[^\s*](?:.{0,2000}?[^\s*])??)\*(?!\*)/,
    /(?<!\w)_(?<emToo>[^\s_](?:.{0,2000}?[^\s_])??)_(?!\w)/,
    /~~(?<del>\S(?:.{0,2000}?\S)??)~~/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gd",
);

/** @type {Record<string, string>} */
const TAGS = { strong: "strong", strongToo: "strong", em: "em", emToo: "em", del: "del" };

/**
 * @param {Line} line
 * @param {Style} style
 * @returns {Children}
 */
export function inline({ text, at }, style) {
  const children = [];
  let done = 0;
  for (const match of text.matchAll(SPAN)) {
    const child = span(match, at, style);
    if (!child) continue;
    children.push(marked({ text: text.slice(done, match.index), at: at + done }, style), child);
    done = match.index + match[0].length;
  }
  return [...children, marked({ text: text.slice(done), at: at + done }, style)];
}

/**
 * @param {RegExpExecArray} match
 * @param {number} at
 * @param {Style} style
 * @returns {Child} Nothing, if it should stay as it was written.
 */
function span({ groups = {}, indices }, at, style) {
  const part = (/** @type {string} */ name) => ({
    text: groups[name],
    at: at + (indices?.groups?.[name]?.[0] ?? 0),
  });
  if (groups.escaped) return marked(part("escaped"), style);
  if (groups.code) return h("code", {}, marked(part("code"), style));
  if (groups.cited) return style.citation(Number(groups.cited), part("cited").at - 1);
  if (groups.bare) return style.link(groups.bare, marked(part("bare"), style));
  if (groups.target) {
    // An image becomes a link too: loading it would tell its host what was read.
    const label = inline(part("label"), { ...style, link: (_, text) => text });
    return (
      /^https?:\/\//i.test(groups.target) && style.link(groups.target, groups.label ? label : groups.target)
    );
  }
  const name = Object.keys(TAGS).find((name) => groups[name]) ?? "";
  return h(TAGS[name], {}, inline(part(name), style));
}

/**
 * @param {Line} line
 * @param {Style} style
 * @returns {Children}
 */
export function marked({ text, at }, { marks }) {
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
