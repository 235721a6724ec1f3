import { focus, h } from "../dom.js";
import { icon } from "./icons.js";
import { notice, progress } from "./notices.js";
import { outcomesView } from "./receipt.js";
import { toSettings } from "./remedies.js";
import { troubleNotice } from "./setting-outcomes.js";
import { resultText } from "./sources.js";
import { button, chip, count, onSubmit, titleBar } from "./widgets.js";

/** @import { App } from "../state/app.js" */

const RECENCIES = [
  ["", "Any time"],
  ["day", "Past day"],
  ["week", "Past week"],
  ["month", "Past month"],
  ["year", "Past year"],
];

/** @param {App} app */
export function searchScreen(app) {
  const { search } = app;
  const names = app.config.providers.result?.providers.map(({ name }) => [name, name]) ?? [];
  const isSingle = app.config.providers.result?.strategy === "single";
  /** @param {"provider" | "recency"} name */
  const refine = (name) => (/** @type {any} */ value) => {
    search[name] = value;
    search.run();
  };
  return h(
    "section.screen.quick-search",
    { key: "search" },
    titleBar(app, "Quick search"),
    h(
      "div.scroll",
      {},
      h(
        "div.column",
        {},
        h(
          "form.search",
          { role: "search", onsubmit: onSubmit(() => search.run()) },
          h(
            "div.query",
            {},
            icon("search"),
            h("input", {
              id: "search-start",
              type: "search",
              "aria-label": "Search for",
              placeholder: "Search",
              autocomplete: "off",
              dir: "auto",
              value: search.text,
              oninput: (event) => search.typed(event.target.value, event.isComposing),
              oncompositionend: (event) => search.typed(event.target.value, false),
            }),
          ),
          h(
            "div.controls",
            {},
            chip(
              "Provider",
              search.provider,
              [["", isSingle ? "Default" : "Automatic"], ...names],
              refine("provider"),
            ),
            chip("From", search.recency, RECENCIES, refine("recency")),
            search.task.busy && progress("Searching"),
          ),
        ),
        h("p.hint", { role: "status" }, summary(app)),
        findings(app),
      ),
    ),
  );
}

/** @param {App} app */
function findings(app) {
  const { result, error } = app.search.task;
  const { isStale } = app.search;
  if (app.config.hasNoProvider) {
    return notice(
      "info",
      { message: "No search provider is set up yet." },
      button("Set up search", () => app.show("setup")),
    );
  }
  const tryAgain = () => {
    app.search.run();
    focus("search-start"); // The button is about to go.
  };
  if (error) {
    const outcomes = error.outcomes ?? [];
    return (
      !isStale && [
        troubleNotice(app, "error", error, (remedy) => [
          button("Try again", tryAgain),
          toSettings(app, remedy),
        ]),
        outcomes.length > 1 && outcomesView(outcomes),
      ]
    );
  }
  return (
    result &&
    h(
      "div.findings",
      { inert: isStale },
      h(
        "ol.results",
        { "aria-label": "Results" },
        result.results.map((hit) => h("li", {}, resultText(app, hit))),
      ),
      outcomesView(result.outcomes),
    )
  );
}

/** @param {App} app */
function summary({ search, config }) {
  const { result, error } = search.task;
  if (config.hasNoProvider || search.task.busy || (error && !search.isStale)) return undefined;
  if (!result || search.isStale)
    return "No model is involved. A search is sent when you pause or press Enter, not for each key.";
  const { query, results, outcomes } = result;
  const failed = outcomes.filter(({ status }) => status === "failed").map(({ provider }) => provider);
  const isIndexing = outcomes.some(({ indexing }) => indexing);
  return [
    results.length || isIndexing ? count(results.length, "result") : "Nothing found",
    " for ",
    h("q", { dir: "auto" }, query),
    isIndexing && " so far, while a folder is being indexed",
    failed.length > 0 && `, but ${failed.join(" and ")} failed`,
  ];
}
