// The receipt's claims, drawn over an answer and explained below it.

import { h } from "../dom.js";
import {
  citationsOf,
  flagOf,
  flaggedClaims,
  flaggedSpans,
  isDoubtful,
  isFound,
  isVerified,
  marksOf,
  sentenceOf,
} from "../state/citations.js";
import { icon } from "./icons.js";
import { citationButton, quotation } from "./sources.js";

/** @import { Claim, Message, Source } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Insert, Notes } from "./prose.js" */

/**
 * @param {Message} message
 * @returns {Notes}
 */
export function notesOn(message) {
  const { sources = [], claims } = message.receipt ?? {};
  // The marks of these were not listed: the answer is unfinished, or an earlier release stored it.
  const unlisted = claims?.filter(({ marks, verdict }) => !marks && verdict === "unchecked");
  return {
    guess: guesser(sources, unlisted),
    inserts: claims?.flatMap((claim) => buttonsIn(claim, sources)),
    highlights: flaggedClaims(message).flatMap((claim) => {
      const title =
        claim.verdict === "contradicted" ? "A source seems to contradict this" : "Not in the sources";
      return flaggedSpans(claim).map((span) => ({ ...span, props: { title, class: claim.verdict } }));
    }),
  };
}

/**
 * Takes `[1]` for a citation unless it follows a name, as in `items[1]`.
 *
 * @param {Source[]} sources
 * @param {Claim[]} [within] Left out: anywhere.
 * @returns {Notes["guess"]}
 */
export function guesser(sources, within) {
  return (n, at = -1, before) =>
    (within?.some(({ start, text }) => start <= at && at < start + text.length) ?? true) &&
    !/[A-Za-z_]/.test(before) &&
    citationButton(sources, n);
}

/**
 * The model's marks become buttons where they stand. What Sidecar found follows the sentence.
 *
 * @param {Claim} claim
 * @param {Source[]} sources
 * @returns {Insert[]}
 */
function buttonsIn(claim, sources) {
  const citations = citationsOf(claim);
  /** @param {number} n */
  const button = (n) =>
    citationButton(
      sources,
      n,
      citations.find((citation) => citation.n === n),
    );
  const end = claim.start + claim.text.length;
  return [
    ...marksOf(claim).map(({ start, text, numbers }) => ({
      start,
      end: start + text.length,
      child: numbers.map(button),
    })),
    ...citations.filter(isFound).map(({ n }) => ({ start: end, end, child: button(n) })),
  ];
}

/**
 * @param {App} app
 * @param {Message} message
 */
export function checkNotes(app, message) {
  const { sources = [], claims = [] } = message.receipt ?? {};
  const citations = claims.flatMap(citationsOf);
  const flagged = flaggedClaims(message);
  const unsupported = flagged.filter(({ verdict }) => verdict === "unsupported");
  return [
    message.status === "interrupted" && h("p.aside", {}, "Stopped before the answer was finished."),
    unsupported.length > 0 && missingNote(unsupported),
    flagged
      .filter(({ verdict }) => verdict === "contradicted")
      .map((claim) => contradictionNote(app, claim, sources)),
    citations.some(isVerified) &&
      legend(
        "verified",
        icon("check"),
        "Verified against the source. Without a tick, judge the passage yourself.",
      ),
    citations.some(isFound) &&
      legend("found", icon("search"), "The closest passage, found by Sidecar. The model did not cite it."),
    citations.some(isDoubtful) &&
      legend("no-passage", "?", "No passage was found in that source, or another has a closer one."),
  ];
}

/**
 * @param {string} standing
 * @param {import("../dom.js").Child} sign
 * @param {string} meaning
 */
function legend(standing, sign, meaning) {
  // A screen reader hears it in each button's name.
  return h(
    "p.aside.legend",
    { "aria-hidden": true },
    h("span.citation", { class: standing }, sign),
    " ",
    meaning,
  );
}

/** @param {Claim[]} claims */
function missingNote(claims) {
  const words = [...new Set(claims.flatMap(({ missing }) => missing ?? "the marked sentences"))];
  return h(
    "div.flag",
    { role: "note" },
    icon("alert"),
    h(
      "p",
      { "aria-hidden": true },
      "Not in the sources: ",
      words.map((word, index) => [index > 0 && ", ", h("mark.unsupported", {}, word)]),
      ". ",
      h("span.hint", {}, "It may still be true."),
    ),
    // A screen reader passes over a highlight in silence, so it is told the sentences too.
    h("p.unseen", {}, claims.map(flagOf).join(" ")),
  );
}

/**
 * @param {App} app
 * @param {Claim} claim
 * @param {Source[]} sources
 */
function contradictionNote(app, claim, sources) {
  const proof = citationsOf(claim).find(({ standing }) => standing === "otherwise");
  return h(
    "div.flag.contradicted",
    { role: "note" },
    icon("alert"),
    h(
      "div",
      {},
      h(
        "p",
        {},
        "A source seems to contradict: ",
        h("mark.contradicted", { dir: "auto" }, sentenceOf(claim)),
      ),
      proof?.quote &&
        h("div.quote", {}, quotation(app, proof.quote, citationButton(sources, proof.n, proof))),
    ),
  );
}
