import { h } from "../dom.js";
import { icon } from "./icons.js";
import { fixInWords } from "./remedies.js";
import { badge, count, duration, withCode } from "./widgets.js";

/** @import { Call, OpenedPage, Outcome, Receipt, TurnConfig } from "../../../js/src/protocol.js" */

/** @type {Record<string, [label: string, tone?: string]>} */
const STATUSES = {
  ok: ["Answered", "success"],
  read: ["Read", "success"],
  empty: ["Found nothing"],
  failed: ["Failed", "error"],
  cancelled: ["Cancelled"],
  skipped: ["Skipped"],
};

/** @type {Record<string, [label: string, tone?: string]>} Any other reason is a failure. */
const CALL_ENDINGS = {
  cancelled: ["Cancelled"],
  not_permitted: ["Not allowed", "warning"],
  forbidden_by_org: ["Not allowed", "warning"],
  tool_unavailable: ["Not allowed", "warning"],
};

/** @type {Record<string, string>} */
const TOOLS = {
  web_search: "Search",
  fetch_url: "Page",
  search_docs: "Local documentation",
  tool_search: "Tool look-up",
};

/**
 * @param {Receipt} receipt
 * @param {TurnConfig | undefined} config
 */
export function receiptView({ searched, via, calls, sources, cited, model, checkedBy }, config) {
  const pages = calls.flatMap((call) => call.pages ?? []);
  const read = pages.filter(({ status }) => status === "read").length;
  return h(
    "details.receipt",
    { ontoggle: ({ target }) => target.open && target.scrollIntoView({ block: "nearest" }) },
    h(
      "summary",
      {},
      searched && h("span.via", {}, icon("search"), `via Search (${via.join(", ")})`),
      h("span", {}, searched || calls.length ? "Receipt" : "Receipt: nothing was searched"),
      read > 0 && badge(`${count(read, "page")} read`),
      pages.length > read && badge(`${count(pages.length - read, "page")} not read`, "warning"),
    ),
    h(
      "div.sheet",
      {},
      calls.length ? calls.map(callView) : h("p", {}, "No search was made, and no page was read."),
      h(
        "p.hint",
        {},
        sources.length > 0 && `${count(sources.length, "source")}, ${cited.length} cited. `,
        model && `Model: ${[model.name ?? model.id, model.origin].filter(Boolean).join(" at ")}. `,
        checkedBy && `Checked by ${checkedBy === "model" ? "words and an inference model" : "words"}. `,
        config &&
          `Mode: ${config.settings.mode ?? "chat"}. Tools offered: ${[...config.tools, ...config.deferred].join(", ") || "none"}.`,
      ),
    ),
  );
}

/** @param {Call} call */
function callView({ earlier, tool, query, url, reason, message, outcomes, pages }) {
  return h(
    "div.call",
    {},
    h(
      "p",
      {},
      h("strong", {}, TOOLS[tool] ?? tool),
      " ",
      query ? h("q", { dir: "auto" }, query) : url,
      " ",
      earlier && badge("Another attempt"),
      reason && badge(...(CALL_ENDINGS[reason] ?? ["Failed", "error"])),
    ),
    // Outcomes tell their own causes. Earlier releases stored only the reason.
    reason && !outcomes?.length && h("p.hint", {}, withCode(message ?? reason.replaceAll("_", " "))),
    outcomesView(outcomes ?? []),
    pages && h("ul.outcomes", { "aria-label": "Pages" }, pages.map(pageView)),
  );
}

/** @param {OpenedPage} page */
function pageView({ url, status, message }) {
  const [label, tone] = STATUSES[status] ?? [status];
  return h("li", {}, badge(label, tone), h("span.route", {}, url), message && h("p", {}, withCode(message)));
}

/** @param {Outcome[]} outcomes */
export function outcomesView(outcomes) {
  return outcomes.length > 0 && h("ul.outcomes", { "aria-label": "Providers" }, outcomes.map(outcomeView));
}

/** @param {Outcome} outcome */
function outcomeView(outcome) {
  const { provider, origin, status, sent, cached, ms, message, ignoredFilters, indexing } = outcome;
  const [label, tone] = indexing ? ["Still indexing", "warning"] : (STATUSES[status] ?? [status]);
  const route = cached ? "from the cache" : origin && (sent ? `sent to ${origin}` : "not sent");
  const ignored = ignoredFilters?.length ? `It has no filter for ${ignoredFilters.join(", ")}.` : undefined;
  const remarks = [message, fixInWords(outcome), ignored].filter(Boolean).join(" ");
  return h(
    "li",
    {},
    h("strong", {}, provider),
    badge(label, tone),
    h("span.route", {}, route),
    ms !== undefined && h("span.time", {}, duration(ms)),
    remarks && h("p", {}, withCode(remarks)),
  );
}
