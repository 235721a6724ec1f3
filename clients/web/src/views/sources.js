import { h } from "../dom.js";
import {
  citationsOf,
  isDoubtful,
  isFound,
  isVerified,
  labelOf,
  quotesOf,
  sentenceOf,
  wordsOf,
} from "../state/citations.js";
import { icon } from "./icons.js";
import { count, link } from "./widgets.js";

/** @import { Quote, Receipt, Result, Source } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Citation } from "../state/citations.js" */

const OPENING_CHARS = 90;

/** @type {WeakMap<Element, HTMLElement>} The mark that led to each card. */
const cameFrom = new WeakMap();

/**
 * The sources that were cited or quoted, with the rest folded away; all of them, if none was.
 *
 * @param {App} app
 * @param {Receipt} receipt
 */
export function sourceCards(app, { sources, cited, claims = [] }) {
  const citations = claims.flatMap(citationsOf);
  const used = new Set([...cited, ...citations.map(({ n }) => n)]);
  const shown = sources.filter(({ n }) => !used.size || used.has(n));
  const rest = sources.filter((source) => !shown.includes(source));
  /** @type {(list: Source[], label: string) => ReturnType<typeof h>} */
  const cards = (list, label) =>
    h(
      "ul.sources",
      { "aria-label": label },
      list.map((source) =>
        h(
          "li.source",
          { "data-n": source.n, tabindex: -1, onkeydown: returnOnEscape },
          h("span.ordinal", {}, source.n),
          h(
            "div",
            {},
            resultText(app, source),
            quoteList(
              app,
              citations.filter(({ n }) => n === source.n),
            ),
          ),
        ),
      ),
    );
  return [
    shown.length > 0 && cards(shown, "Sources"),
    rest.length > 0 &&
      h(
        "details.uncited",
        {},
        h(
          "summary",
          {},
          `${count(rest.length, "more source")}, not ${citations.some(isFound) ? "quoted" : "cited"}`,
        ),
        cards(rest, "Sources not cited"),
      ),
  ];
}

/**
 * A number in an answer. It leads to its passage, or else to its source's card.
 *
 * @param {Source[]} sources
 * @param {number} n
 * @param {Citation} [citation] Left out where the marks have not been checked.
 */
export function citationButton(sources, n, citation) {
  const source = sources.find((source) => source.n === n);
  const label = citation && labelOf(citation);
  return (
    source &&
    h(
      "button.citation",
      {
        type: "button",
        class: citation?.standing,
        title: [label, source.title, citation?.quote && `“${wordsOf(citation.quote)}”`]
          .filter(Boolean)
          .join("\n\n"),
        "aria-label": `Source ${n}: ${source.title}${label ? ` (${label})` : ""}`,
        onclick: (event) => showProof(event.currentTarget, n, citation?.claim.start),
      },
      citation && isFound(citation) && icon("search"),
      n,
      citation && signOf(citation),
    )
  );
}

/** So that no standing is told by its colour alone. @param {Citation} citation */
function signOf(citation) {
  if (isVerified(citation)) return icon("check");
  if (citation.standing === "otherwise") return "!"; // A cross after a number reads as "times".
  return isDoubtful(citation) && "?";
}

/**
 * @param {HTMLElement} citation
 * @param {number} n
 * @param {number} [claimStart]
 */
function showProof(citation, n, claimStart) {
  const answer = citation.closest("article");
  const card = answer?.querySelector(`.source[data-n="${n}"]`);
  if (!answer || !(card instanceof HTMLElement)) return;
  for (const quote of answer.querySelectorAll(".quote")) quote.removeAttribute("aria-current");
  /** @type {HTMLElement[]} */
  const quotes = [...card.querySelectorAll("li")].filter((quote) =>
    quote.matches(`[data-claim="${claimStart}"]`),
  );
  for (const quote of quotes) quote.setAttribute("aria-current", "true");
  card.closest("details")?.setAttribute("open", "");
  quotes[0]?.closest("details")?.setAttribute("open", "");
  cameFrom.set(card, citation);
  (quotes[0] ?? card).focus();
}

/** @param {KeyboardEvent & { currentTarget: Element }} event */
function returnOnEscape({ key, currentTarget }) {
  if (key === "Escape") cameFrom.get(currentTarget)?.focus();
}

/**
 * @param {App} app
 * @param {Citation[]} citations Those of one source.
 */
function quoteList(app, citations) {
  const items = citations.map((citation) =>
    h(
      "li.quote",
      { "data-claim": citation.claim.start, tabindex: -1 },
      h(
        "p.about",
        {},
        h("strong", {}, `${labelOf(citation)}: `),
        h("bdi", {}, sentenceOf(citation.claim, OPENING_CHARS)),
      ),
      quotesOf(citation).map((quote) => quotation(app, quote)),
      citation.standing === "elsewhere" &&
        !citation.quote &&
        quotation(app, citation.claim.quotes[0], `[${citation.claim.quotes[0].n}]`),
    ),
  );
  const { length } = citations.flatMap(quotesOf);
  const summary = h("summary", {}, length ? count(length, "quote") : "No passage found");
  return items.length > 0 && h("details.quotes", {}, summary, h("ul.list", {}, items));
}

/**
 * @param {App} app
 * @param {Quote} quote
 * @param {Child} [number] Names its source, for a quote that is outside that source's card.
 */
export function quotation(app, quote, number) {
  return [
    h("blockquote", { dir: "auto" }, wordsOf(quote)),
    h("p.place", {}, number && [number, " "], link(app, quote.url, placeOfQuote(quote.url), quote.text)),
  ];
}

/** @param {string} url */
function placeOfQuote(url) {
  if (url.startsWith("attachment:")) return "In the attachment";
  return url.startsWith("file:") ? `Show in ${fileName(url)}` : "Show on the page";
}

/** @param {string} url */
export function fileName(url) {
  return decoded(url.split("#")[0].split("/").at(-1) ?? "");
}

/** Characters that are invisible, or that change the direction of text, stay escaped. @param {string} path */
function decoded(path) {
  try {
    return decodeURIComponent(path).replace(/\p{C}/gu, encodeURIComponent);
  } catch {
    return path; // It is not UTF-8.
  }
}

/**
 * @param {App} app
 * @param {Result} result
 */
export function resultText(app, { title, url, snippet, published }) {
  return h(
    "div.result",
    {},
    h("p.title", { dir: "auto" }, link(app, url, title || url)),
    h("p.place", {}, placeOf(url), published && ` · ${published.replace(/^(\d{4}-\d\d-\d\d)T.*/, "$1")}`),
    snippet && h("p.snippet", { dir: "auto" }, wordsOf({ text: snippet, url })),
  );
}

/** The host as the browser reads it, so that a look-alike address shows as what it is. @param {string} url */
function placeOf(url) {
  if (!URL.canParse(url)) return url;
  const { protocol, host, pathname } = new URL(url);
  if (protocol === "attachment:") return "Attached to your message";
  if (protocol === "file:") return decoded(pathname);
  return host.replace(/^www\./, "") + decoded(pathname).replace(/\/$/, "");
}
