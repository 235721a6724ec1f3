// What copying an answer gives: the same as the end of an answer over /v1. Only a model's text is ever markup.

import {
  citationsOf,
  flagOf,
  flaggedClaims,
  isFlagged,
  isVerified,
  labelOf,
  sentenceOf,
  wordsOf,
} from "../state/citations.js";
import { writtenByModel } from "../state/markdown.js";

/** @import { Claim, Message, Node, Source } from "../../../js/src/protocol.js" */
/** @import { Citation } from "../state/citations.js" */

const OPENING_CHARS = 40;
// Chat front ends set `\[1\]` as maths. So a pair of brackets that can start no link is left as it is.
const MARKUP = /(?<!!)\[[\p{L}\p{N}_ ,.-]*\](?![([:])|[\\`*_[\]<>&~|#$]/gu;

/**
 * An answer exactly as it was written, and then the sources that it rests on, and its flags.
 *
 * @param {Message} message
 * @param {Node[]} [blocks]
 */
export function answerAsMarkdown(message, blocks = []) {
  const { sources = [], cited = [], claims = [] } = message.receipt ?? {};
  const text = writtenByModel(message);
  const citations = claims.flatMap(citationsOf);
  const guessed = claims.some(({ marks }) => marks) ? [] : blocks.flatMap(numbersIn);
  const used = new Set([...cited, ...guessed, ...citations.map(({ n }) => n)]);
  const list = sources.filter(({ n }) => used.has(n)).flatMap((source) => entry(source, citations));
  const notes = [...(list.length ? ["Sources:", list.join("\n")] : []), ...flaggedClaims(message).map(flag)];
  return notes.length ? [text.trimEnd() + closingFence(text, blocks), ...notes].join("\n\n") : text;
}

/**
 * What looks like a citation, in an answer whose marks were not listed.
 *
 * @param {Node} node
 * @returns {number[]}
 */
function numbersIn({ tag, text = "", children = [] }) {
  if (tag === "code" || tag === "math") return [];
  const own = [...text.matchAll(/(?<![A-Za-z_])\[(\d{1,3})\]/g)].map(([, n]) => Number(n));
  return [...own, ...children.flatMap(numbersIn)];
}

/**
 * What ends a code block in which the text was cut off. One inside a list or a quote ends with it.
 *
 * @param {string} text
 * @param {Node[]} blocks
 */
function closingFence(text, blocks) {
  const last = blocks.at(-1);
  const code = last?.tag === "pre" ? text.slice(last.start).trimEnd() : "";
  const fence = /^ {0,3}(`{3,}|~{3,})/.exec(code)?.[1];
  return fence && !new RegExp(`\\n {0,3}${fence}+$`).test(code) ? `\n${fence}` : "";
}

/**
 * Not a link definition, with which `[1][2]` would become one link.
 *
 * @param {Source} source
 * @param {Citation[]} citations
 */
function entry({ n, title, url }, citations) {
  /** @type {Map<string, string[]>} */
  const openings = new Map();
  for (const citation of citations.filter((each) => each.n === n && !isFlagged(each.claim))) {
    const label = `${isVerified(citation) ? "✓ " : ""}${labelOf(citation)}`;
    const opening = linked(sentenceOf(citation.claim, OPENING_CHARS), citation.quote?.url);
    openings.set(label, [...(openings.get(label) ?? []), opening]);
  }
  const lines = [...openings].map(([label, all]) => `  - ${label}: ${all.join(" · ")}`);
  return [`- [${n}] ${linked(title || url, url)}`, ...lines];
}

/** @param {Claim} claim */
function flag(claim) {
  const quote = claim.quotes.at(0);
  const leadIn =
    claim.verdict === "contradicted" ? `[${quote?.n}]` : `The closest passage, in [${quote?.n}]:`;
  const proof = quote ? `\n>\n> ${leadIn} ${linked(`“${wordsOf(quote)}”`, quote.url)}` : "";
  return `> ⚠ ${escaped(flagOf(claim))}${proof}`;
}

/**
 * @param {string} words
 * @param {string} [url]
 */
function linked(words, url) {
  if (!url || url.startsWith("attachment:")) return escaped(words);
  return `[${escaped(words)}](<${url.replace(/[<>\\\s]/g, encodeURIComponent)}>)`;
}

/** @param {string} text */
function escaped(text) {
  return text
    .trim()
    .replace(/\s+/g, " ")
    .replace(MARKUP, (markup) => {
      if (markup.length > 1) return markup.replaceAll("_", "\\_");
      return markup === "]" ? "&#93;" : `\\${markup}`;
    });
}
