// A piece of a document's Markdown as plain text, by the rules of sidecar/documents/unmarked.py.
// The piece may start anywhere and `2*3*4` is not escaped in it, so a Markdown parser would misread it.

const FENCE = /^[ \t>]*(?:`{3,}|~{3,})[^`\n]*$\n?/m;
const TABLE_RULE = /^\|[-:| ]+$\n?/gm;
const TABLE_ROW = /^\| (.*) \|$/gm;
const LINE_PREFIX = /^(?:#{2,6} |: |(?:> )+)/gm;
const LONE_BULLET = /^[-*] (?!.*\n)/;
const INLINE = new RegExp(
  [
    /(?<!`)(?<ticks>`{1,3})(?!`)(?<code>.{1,500}?)(?<!`)\k<ticks>(?!`)/u,
    /(?<![\p{L}\p{N}_])!?\[(?<label>[^[\]\n]{1,300})\]\((?:[^\s()]|\([^\s()]*\)){1,2000}\)/u,
    /(?<![\p{L}\p{N}_*])(?<stars>\*{1,3})(?<stressed>[\p{L}\p{N}_`[](?:[^*\n]{0,300}[^\s*(])?)\k<stars>(?![\p{L}\p{N}_*])/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

/** Lines are kept, and so is all that is between fences. @param {string} text */
export function withoutMarkdown(text) {
  const parts = text.split(FENCE).map((part, index) => (index % 2 ? part : prose(part)));
  return parts.join("").replace(/^\n+|\n+$/g, "");
}

/** @param {string} text */
function prose(text) {
  const rows = text.replace(TABLE_RULE, "").replace(TABLE_ROW, "$1");
  return inline(rows.replace(LONE_BULLET, "").replace(LINE_PREFIX, ""));
}

/**
 * @param {string} text
 * @returns {string}
 */
function inline(text) {
  return text.replace(INLINE, (...found) => {
    const { code, label, stressed } = found.at(-1);
    return code ?? inline(label ?? stressed);
  });
}
