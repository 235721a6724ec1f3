// The part of Markdown that models write. Lines keep their place in the answer, so that marks can find them.

import { h } from "../dom.js";
import { inline, marked } from "./inline.js";

/** @import { Tree } from "../dom.js" */
/** @import { Style } from "./inline.js" */

/** @typedef {{ text: string, at: number }} Line `at` is where `text` starts in the whole answer. */
/** @typedef {(lines: Line[], style: Style, depth: number) => Tree} Reader Takes its block off the front of `lines`. */

const FENCE = /^ *(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6}) +/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ |:-]+$/;
const DEEPEST = 12;

/**
 * @param {string} text
 * @param {Style} style
 */
export function markdown(text, style) {
  const lines = [...text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)].map((line) => ({
    text: line[1],
    at: line.index,
  }));
  return blocks(lines.slice(0, -1), style, 0);
}

/**
 * @param {Line[]} lines
 * @param {Style} style
 * @param {number} depth
 */
function blocks(lines, style, depth) {
  const trees = [];
  while (lines.length) {
    if (isBlank(lines[0])) lines.shift();
    else trees.push((readerFor(lines, depth) ?? paragraph)(lines, style, depth));
  }
  return trees;
}

/**
 * @param {Line[]} lines
 * @param {number} depth
 * @returns {Reader | undefined}
 */
function readerFor([{ text }, next], depth) {
  if (depth > DEEPEST) return undefined;
  if (FENCE.test(text)) return code;
  if (HEADING.test(text)) return heading;
  if (RULE.test(text)) return rule;
  if (QUOTE.test(text)) return quote;
  if (ITEM.test(text)) return list;
  if (text.includes("|") && TABLE_RULE.test(next?.text ?? "")) return table;
  return undefined;
}

/** @type {Reader} */
function paragraph(lines, style, depth) {
  const own = takeWhile(lines, (line) => !isBlank(line) && !readerFor(lines, depth));
  return h(
    "p",
    {},
    own.map((line, index) => [index > 0 && h("br"), inline(trimmed(line), style)]),
  );
}

/** @type {Reader} */
function code(lines, style) {
  const { text } = takeOne(lines);
  const fence = FENCE.exec(text)?.[1] ?? "";
  const closing = new RegExp(`^ *${fence}${fence[0]}* *$`);
  const own = takeWhile(lines, (line) => !closing.test(line.text));
  lines.shift();
  const source = own.map((line) => outdented(line, text.indexOf(fence)));
  const shown = source.map((line, index) => [index > 0 && "\n", marked(line, style)]);
  const copier = style.copier(source.map((line) => line.text).join("\n"));
  return h("div.listing", {}, h("pre", { tabindex: 0 }, h("code", {}, shown)), copier);
}

/** @type {Reader} */
function heading(lines, style) {
  const line = takeOne(lines);
  const level = line.text.trimStart().indexOf(" ");
  // The page's own headings come first.
  return h(`h${Math.min(level + 1, 6)}`, {}, inline(after(HEADING, line), style));
}

/** @type {Reader} */
function rule(lines) {
  lines.shift();
  return h("hr");
}

/** @type {Reader} */
function quote(lines, style, depth) {
  const own = takeWhile(lines, (line) => QUOTE.test(line.text)).map((line) => after(QUOTE, line));
  return h("blockquote", {}, blocks(own, style, depth + 1));
}

/** @type {Reader} */
function list(lines, style, depth) {
  const [, { length: indent }, start] = ITEM.exec(lines[0].text) ?? ["", ""];
  const isInside = (/** @type {Line} */ line) => isBlank(line) || line.text.search(/[^ ]/) > indent + 1;
  const items = [];
  for (
    let item;
    (item = ITEM.exec(lines[0]?.text ?? "")) && !item[2] === !start && !RULE.test(lines[0].text);
  ) {
    const width = item[0].length;
    const own = [
      after(ITEM, takeOne(lines)),
      ...takeWhile(lines, isInside).map((line) => outdented(line, width)),
    ];
    items.push(h("li", {}, blocks(own, style, depth + 1)));
  }
  return h(start ? "ol" : "ul", { start }, items);
}

/** @type {Reader} */
function table(lines, style) {
  const [head] = lines.splice(0, 2);
  const body = takeWhile(lines, (line) => line.text.includes("|"));
  /** @type {(line: Line, tag: string) => Tree} */
  const row = (line, tag) =>
    h(
      "tr",
      {},
      cells(trimmed(line)).map((cell) => h(tag, {}, inline(cell, style))),
    );
  return h(
    "div.table",
    { tabindex: 0 },
    h(
      "table",
      {},
      h("thead", {}, row(head, "th")),
      h(
        "tbody",
        {},
        body.map((line) => row(line, "td")),
      ),
    ),
  );
}

/** @param {Line} line */
function cells(line) {
  const { text, at } = after(/^\|/, line);
  return [...text.matchAll(/(?!$)((?:\\.|[^|])*)\|?/g)].map((cell) =>
    trimmed({ text: cell[1], at: at + cell.index }),
  );
}

/** @param {Line[]} lines */
function takeOne(lines) {
  return lines.splice(0, 1)[0];
}

/**
 * @param {Line[]} lines
 * @param {(line: Line) => boolean} belongs
 */
function takeWhile(lines, belongs) {
  const taken = [];
  while (lines.length && belongs(lines[0])) taken.push(takeOne(lines));
  return taken;
}

/**
 * @param {RegExp} prefix
 * @param {Line} line
 */
function after(prefix, { text, at }) {
  const length = prefix.exec(text)?.[0].length ?? 0;
  return { text: text.slice(length), at: at + length };
}

/** @param {Line} line */
function trimmed({ text, at }) {
  return after(/^\s*/, { text: text.trimEnd(), at });
}

/**
 * @param {Line} line
 * @param {number} width
 */
function outdented(line, width) {
  return after(new RegExp(`^ {0,${width}}`), line);
}

/** @param {Line} line */
function isBlank(line) {
  return !line.text.trim();
}
