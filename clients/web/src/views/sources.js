import { h } from "../dom.js";
import { count, link } from "./widgets.js";

/** @import { Claim, Quote, Receipt, Result, Source } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

/** @type {WeakMap<Element, HTMLElement>} The mark that led to each card. */
const cameFrom = new WeakMap();

/**
 * The sources that were cited, with the rest folded away; all of them, if none was.
 *
 * @param {App} app
 * @param {Receipt} receipt
 */
export function sourceCards(app, { sources, cited, claims = [] }) {
  const shown = sources.filter(({ n }) => !cited.length || cited.includes(n));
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
          h("div", {}, resultText(app, source), quoteList(app, source.n, claims)),
        ),
      ),
    );
  return [
    shown.length > 0 && cards(shown, "Sources"),
    rest.length > 0 &&
      h(
        "details.uncited",
        {},
        h("summary", {}, `${count(rest.length, "more source")}, not cited`),
        cards(rest, "Sources not cited"),
      ),
  ];
}

/**
 * A mark in an answer. It leads to the quotes of its claim, or else to its source's card.
 *
 * @param {Source[]} sources
 * @param {number} n
 * @param {Claim} [claim]
 */
export function citationButton(sources, n, claim) {
  const source = sources.find((source) => source.n === n);
  const quotes = claim?.quotes.filter((quote) => quote.n === n).map(({ text }) => `“${text}”`) ?? [];
  const isUnchecked = claim?.verdict === "unchecked";
  return (
    source &&
    h(
      "button.citation",
      {
        type: "button",
        class: isUnchecked && "unchecked",
        title: [source.title, isUnchecked ? "Unchecked" : quotes].flat().join("\n\n"),
        "aria-label": `Source ${n}: ${source.title}${isUnchecked ? " (unchecked)" : ""}`,
        onclick: (event) => showProof(event.target, n, claim),
      },
      n,
    )
  );
}

/**
 * @param {HTMLElement} citation
 * @param {number} n
 * @param {Claim} [claim]
 */
function showProof(citation, n, claim) {
  const answer = citation.closest("article");
  const card = answer?.querySelector(`.source[data-n="${n}"]`);
  if (!answer || !(card instanceof HTMLElement)) return;
  for (const quote of answer.querySelectorAll(".quote")) quote.removeAttribute("aria-current");
  /** @type {HTMLElement[]} */
  const quotes = [...card.querySelectorAll("li")].filter((quote) =>
    quote.matches(`[data-claims~="${claim?.start}"]`),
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
 * @param {number} n
 * @param {Claim[]} claims
 */
function quoteList(app, n, claims) {
  /** @type {Map<string, Quote & { starts: number[] }>} Several claims may rest on one quote. */
  const quotes = new Map();
  for (const claim of claims) {
    for (const quote of claim.quotes.filter((quote) => quote.n === n)) {
      quotes.set(quote.text, { ...quote, starts: [...(quotes.get(quote.text)?.starts ?? []), claim.start] });
    }
  }
  const items = [...quotes.values()].map(({ text, url, starts }) =>
    h(
      "li.quote",
      { "data-claims": starts.join(" "), tabindex: -1 },
      h("blockquote", { dir: "auto" }, text),
      h("p.place", {}, link(app, url, placeOfQuote(url), text)),
    ),
  );
  return (
    items.length > 0 &&
    h("details.quotes", {}, h("summary", {}, count(items.length, "quote")), h("ul.list", {}, items))
  );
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
    snippet && h("p.snippet", { dir: "auto" }, snippet),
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
