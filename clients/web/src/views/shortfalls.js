// What kept an answer from being all that it seems. None of it may hide in the closed receipt.

import { h } from "../dom.js";
import { silent } from "./notices.js";
import { fixInWords, remedyNotice } from "./remedies.js";
import { withCode } from "./widgets.js";

/** @import { Call, Message, Notice, OpenedPage } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */

/** A turn that ended in Sidecar's words, not a model's. Each way of ending has its own look. */
const TONES = /** @type {const} */ ({ failed: "error", refused: "warning", empty: "info" });

/** @param {{ code: string }} warning */
export function isFalseClaim({ code }) {
  return code.startsWith("claimed_");
}

/**
 * @param {App} app
 * @param {Message} message
 */
export function ending(app, { status = "answered", text: whole, partial = "", fix, remedy, receipt }) {
  const message = whole.slice(partial.length).trim();
  if (status === "sources") return h("p", {}, message);
  if (status === "answered" || status === "interrupted") return false;
  const queries = (receipt?.calls ?? []).flatMap(({ query, earlier }) =>
    query && !earlier ? `“${query}”` : [],
  );
  const advice =
    status === "empty" && queries.length
      ? `The query was ${queries.join(", then ")}. Try other or fewer words, or retry to search again.`
      : undefined;
  return silent(remedyNotice(app, TONES[status], { message, fix: fix ?? advice, remedy }));
}

/**
 * @param {App} app
 * @param {Message} message
 */
export function shortfalls(app, { status, receipt }) {
  const isWritten = status === "answered" || status === "interrupted";
  const calls = (receipt?.calls ?? []).filter(({ earlier }) => !earlier);
  // An ending has told of its own call.
  const failed = calls.filter(
    ({ reason, pages }) => isWritten && reason && reason !== "cancelled" && !pages?.length,
  );
  const unread = [
    ...failed.filter(({ url }) => url),
    ...calls.flatMap(({ pages = [] }) => pages.filter((page) => page.status !== "read")),
  ];
  const missed = [
    ...failed.filter(({ query, url }) => query && !url).map(failedSearch),
    ...unreadPages(unread),
  ];
  const warnings = (receipt?.warnings ?? []).filter((each) => !isFalseClaim(each));
  return [
    warnings.map((each) =>
      each.code === "snippets_only" ? snippetsOnly(app, each) : silent(remedyNotice(app, "warning", each)),
    ),
    missed.length > 0 &&
      h(
        "ul.missed",
        { "aria-label": "Not searched or not read" },
        missed.map((text) => h("li", {}, text)),
      ),
  ];
}

/**
 * With reading off this comes with every answer, so it is kept quiet.
 *
 * @param {App} app
 * @param {Notice} warning
 */
function snippetsOnly(app, { message }) {
  const onclick = () => app.pane.choose({ read: "on" });
  return h(
    "p.aside",
    {},
    message,
    " ",
    h("button.link", { type: "button", onclick }, "Read pages in this chat"),
  );
}

/** @param {Call} call */
function failedSearch(call) {
  const wasSent = call.outcomes?.some(({ sent }) => sent);
  return [`${wasSent ? "Search failed" : "Not searched"}: “${call.query}”. `, withCode(causeOf(call))];
}

/** Pages that failed for one cause are told together. @param {(Call | OpenedPage)[]} pages */
function unreadPages(pages) {
  return [...new Set(pages.map(causeOf))].map((cause) => {
    const urls = pages.filter((page) => causeOf(page) === cause).map(({ url }) => url);
    return [`Not read: ${urls.join(", ")}. `, withCode(cause)];
  });
}

/** Earlier releases stored only a call's `reason`. @param {Call | OpenedPage} failure */
function causeOf(failure) {
  const { message = `(${failure.reason?.replaceAll("_", " ")})` } = failure;
  return `${message} ${fixInWords(failure) ?? ""}`.trim();
}
