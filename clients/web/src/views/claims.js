// Where the receipt's claims are in an answer, and what the reader is told about the doubtful ones.

import { h } from "../dom.js";

/** @import { Claim, Message } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { Mark } from "./prose.js" */

const NOT_FOUND = "Not found in the sources";
const CONTRADICTED = "A source seems to say otherwise";

/**
 * An answer from before claims were recorded has only the text of its doubtful sentences.
 *
 * @param {Message} message
 * @returns {Claim[]}
 */
export function doubtfulClaims({ text, receipt }) {
  if (receipt?.claims)
    return receipt.claims.filter(({ verdict }) => verdict === "unsupported" || verdict === "contradicted");
  return (receipt?.unsupported ?? [])
    .map((sentence) => ({ text: sentence, start: text.indexOf(sentence), quotes: [] }))
    .map((claim) => /** @type {Claim} */ ({ ...claim, verdict: "unsupported" }))
    .sort((a, b) => a.start - b.start);
}

/** @param {Claim} claim */
function doubtAbout({ verdict }) {
  return verdict === "contradicted" ? CONTRADICTED : NOT_FOUND;
}

/**
 * @param {Claim} claim
 * @returns {Mark}
 */
export function markOf(claim) {
  return { start: claim.start, end: claim.start + claim.text.length, title: doubtAbout(claim) };
}

/**
 * The claim whose citation is the `[n]` at this place. In "use args[1] here [1]" only the last is one.
 *
 * @param {Claim[]} claims
 * @param {number} n
 * @param {number} at
 */
export function claimCitedAt(claims, n, at) {
  const claim = claims.find(({ text, start }) => start <= at && at < start + text.length);
  if (claim?.verdict !== "supported") return claim?.verdict === "unchecked" ? claim : undefined;
  const isLast = claim.start + claim.text.lastIndexOf(`[${n}]`) === at;
  return isLast && claim.quotes.some((quote) => quote.n === n) ? claim : undefined;
}

/**
 * @param {Message} message
 * @param {(n: number, claim: Claim) => Child} citation
 */
export function checkNotes(message, citation) {
  const doubtful = doubtfulClaims(message);
  const notFound = doubtful.filter(({ verdict }) => verdict === "unsupported");
  const unchecked = message.receipt?.claims?.filter(({ verdict }) => verdict === "unchecked") ?? [];
  const caution = unchecked.length > 0 && "Its citations are unchecked.";
  if (message.status === "interrupted") return aside("Stopped before the answer was finished. ", caution);
  if (message.status !== "answered") return false;
  return [
    notFound.length > 0 &&
      aside(
        h("mark", {}, "Marked"),
        ": not found in the sources. It may still be true.",
        h("span.unseen", {}, notFound.map(({ text }) => text).join(" ")),
      ),
    doubtful
      .filter(({ verdict }) => verdict === "contradicted")
      .map((claim) =>
        aside(`${CONTRADICTED} `, citation(claim.quotes[0].n, claim), ": ", h("mark", {}, claim.text)),
      ),
    unchecked.length > 0 &&
      aside(
        unchecked.length === 1 ? "One sentence" : `${unchecked.length} sentences`,
        " could not be checked against the sources.",
      ),
  ];
}

/** @param {Child[]} children */
function aside(...children) {
  return h("p.aside", {}, children);
}
