import { h } from "../dom.js";
import { count, link } from "./widgets.js";

/** @import { Receipt, Result, Source } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

/**
 * The sources that were cited, with the rest folded away; all of them, if none was.
 *
 * @param {App} app
 * @param {Receipt} receipt
 */
export function sourceCards(app, { sources, cited }) {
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
          { "data-n": source.n, tabindex: -1 },
          h("span.number", {}, source.n),
          resultText(app, source),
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
 * @param {Element} citation
 * @param {number} n
 */
export function showSource(citation, n) {
  const card = citation.closest("article")?.querySelector(`.source[data-n="${n}"]`);
  if (!(card instanceof HTMLElement)) return;
  card.closest("details")?.setAttribute("open", "");
  card.focus();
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
  if (protocol === "file:") return pathname.replaceAll("%20", " ");
  return host.replace(/^www\./, "") + pathname.replace(/\/$/, "");
}
