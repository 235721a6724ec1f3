// What a reader is told of a receipt's claims, by the same rules as sidecar/rendering/receipt.py.

import { withoutMarkdown } from "./unmarked.js";

/** @import { Claim, Mark, Message, Quote } from "../../../js/src/protocol.js" */

const LABELS = {
  verified: "Verified",
  cited: "Cited",
  elsewhere: "Cited, but the closest passage is in [best]",
  "no-passage": "Cited, but no passage was found",
  found: "Found by Sidecar",
  "found-verified": "Found and verified by Sidecar",
  otherwise: "Seems to contradict",
  // What earlier releases called supported. Shared words decided it, which verifies nothing.
  matched: "Matched by its words",
};

/**
 * @typedef {object} Citation The tie between a sentence and one source, whether the model made it or Sidecar.
 * @property {Claim} claim
 * @property {number} n
 * @property {keyof typeof LABELS} standing
 * @property {Quote} [quote] The closest passage of that source.
 */

/**
 * @param {Claim} claim
 * @returns {Citation[]}
 */
export function citationsOf(claim) {
  const { marks, quotes, verdict } = claim;
  if (!marks) {
    const standing = verdict === "contradicted" ? "otherwise" : "matched";
    return quotes.map((quote) => ({ claim, n: quote.n, standing, quote }));
  }
  const marked = marks.flatMap(({ numbers }) => numbers);
  return [...new Set([...marked, ...quotes.map(({ n }) => n)])].map((n) => ({
    claim,
    n,
    standing: standingOf(claim, n, marked),
    quote: quotes.find((quote) => quote.n === n),
  }));
}

/**
 * @param {Claim} claim
 * @param {number} n
 * @param {number[]} marked
 * @returns {Citation["standing"]}
 */
function standingOf({ verdict, quotes }, n, marked) {
  const best = quotes.at(0)?.n;
  if (n === best && verdict === "contradicted") return "otherwise";
  const isVerified = n === best && verdict === "supported";
  if (!marked.includes(n)) return isVerified ? "found-verified" : "found";
  if (isVerified) return "verified";
  if (best !== undefined && !marked.includes(best)) return "elsewhere";
  return quotes.some((quote) => quote.n === n) ? "cited" : "no-passage";
}

/** @param {Citation} citation */
export function labelOf({ standing, claim }) {
  return LABELS[standing].replace("best", String(claim.quotes.at(0)?.n));
}

/** A verdict may rest on several passages of one source. @param {Citation} citation */
export function quotesOf({ claim, n, quote }) {
  return claim.marks ? claim.quotes.filter((each) => each.n === n) : quote ? [quote] : [];
}

/** @param {Citation} citation */
export function isVerified({ standing }) {
  return standing === "verified" || standing === "found-verified";
}

/** @param {Citation} citation */
export function isFound({ standing }) {
  return standing === "found" || standing === "found-verified";
}

/** @param {Citation} citation */
export function isDoubtful({ standing }) {
  return standing === "elsewhere" || standing === "no-passage";
}

/** @param {Claim} claim */
export function isFlagged({ verdict }) {
  return verdict === "unsupported" || verdict === "contradicted";
}

/**
 * Earlier releases stored no list of marks, and put theirs last: "use args[1] here [1]".
 *
 * @param {Claim} claim
 * @returns {Mark[]}
 */
export function marksOf({ marks, verdict, quotes, text, start }) {
  if (marks || verdict !== "supported") return marks ?? [];
  return [...new Set(quotes.map(({ n }) => n))]
    .filter((n) => text.includes(`[${n}]`))
    .map((n) => ({ text: `[${n}]`, start: start + text.lastIndexOf(`[${n}]`), numbers: [n] }));
}

/**
 * An answer from before claims were recorded has only the text of its flagged sentences.
 *
 * @param {Message} message
 * @returns {Claim[]}
 */
export function flaggedClaims({ text, receipt }) {
  if (receipt?.claims) return receipt.claims.filter(isFlagged);
  return (receipt?.unsupported ?? [])
    .map((sentence) => ({ text: sentence, start: text.indexOf(sentence), quotes: [] }))
    .map((claim) => /** @type {Claim} */ ({ ...claim, verdict: "unsupported" }))
    .sort((a, b) => a.start - b.start);
}

/** Why it is flagged, in a line. @param {Claim} claim */
export function flagOf(claim) {
  const [sentence, missing] = [sentenceOf(claim), claim.missing?.join(", ")];
  if (claim.verdict === "contradicted") return `A source seems to contradict: “${sentence}”`;
  return `Not in the sources: ${missing && missing !== sentence ? `${missing}, in “${sentence}”` : sentence}`;
}

/** Where the missing words are in the answer; or else the whole sentence. @param {Claim} claim */
export function flaggedSpans(claim) {
  const text = withMarksBlanked(claim);
  // "5" is not the end of "3.5", but a word may touch one of a script that has no spaces.
  const spans = (claim.missing ?? [])
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .flatMap((word) => [...text.matchAll(new RegExp(`(?<!\\w|\\d[.,])${word}(?!\\w|[.,]\\d)`, "g"))])
    .map(({ index, 0: word }) => ({ start: claim.start + index, end: claim.start + index + word.length }))
    .sort((a, b) => a.start - b.start);
  const { length } = text.replace(/\s*\0+[\s.!?。]*$/, ""); // A full stop after its mark would be a stray.
  return spans.length ? spans : [{ start: claim.start, end: claim.start + length }];
}

/**
 * As one line, without its marks and markup.
 *
 * @param {Claim} claim
 * @param {number} [limit]
 */
export function sentenceOf(claim, limit = Infinity) {
  const line = withoutMarkdown(withMarksBlanked(claim).replace(/\s*\0+/g, "")).replace(/\s+/g, " ");
  const letters = [...line.trim()];
  if (letters.length <= limit) return line.trim();
  // Between words, unless that would lose over half of it.
  const cut = letters.lastIndexOf(" ", limit - 1);
  const opening = letters.slice(0, cut >= limit / 2 ? cut : limit - 1).join("");
  return `${opening.replace(/[,;:]+$/, "")}…`;
}

/** An attachment is not Markdown, so its signs all stay. @param {Omit<Quote, "n">} quote */
export function wordsOf({ text, url }) {
  return url.startsWith("attachment:") ? text : withoutMarkdown(text);
}

/** @param {Claim} claim */
function withMarksBlanked(claim) {
  return marksOf(claim).reduce((text, { start, text: { length } }) => {
    const at = start - claim.start;
    return text.slice(0, at) + "\0".repeat(length) + text.slice(at + length);
  }, claim.text);
}
