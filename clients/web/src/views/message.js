import { h } from "../dom.js";
import { markdown } from "../markdown/blocks.js";
import { checkNotes, claimCitedAt, doubtfulClaims, markOf } from "./claims.js";
import { receiptView } from "./receipt.js";
import { citationButton, sourceCards } from "./sources.js";
import { notice, progress, silent } from "./notices.js";
import { button, copyButton, count, link } from "./widgets.js";

/** @import { Message, Receipt, Source } from "../../../js/src/protocol.js" */
/** @import { Tree } from "../dom.js" */
/** @import { Style } from "../markdown/inline.js" */
/** @import { App } from "../state/app.js" */
/** @import { Conversation, Turn } from "../state/conversation.js" */

const MENDED_IN_SETTINGS = [
  "not_configured",
  "no_key",
  "bad_key",
  "no_model",
  "model_failed",
  "keyring_unavailable",
  "json_disabled",
];

const FENCED = /\n{0,2}^(`{3,})[^`\n]*\n([^]*?)\n\1$\n*/m;

/** @type {WeakMap<Message, Tree>} A message never changes, so its Markdown is read once. */
const drawn = new WeakMap();

/**
 * @param {App} app
 * @param {Message} message
 */
export function messageView(app, message) {
  const tree =
    drawn.get(message) ?? (message.role === "user" ? asked(message.text, message.id) : answer(app, message));
  drawn.set(message, tree);
  return tree;
}

/**
 * @param {App} app
 * @param {Turn} turn
 * @param {Conversation} chat
 */
export function turnView(app, turn, { questions, hostQuestions }) {
  return [
    asked(turn.asked),
    (!questions.length || turn.answer) &&
      h(
        "article.message.answer",
        { "aria-label": "Answer", "aria-busy": true },
        turn.answer && prose(app, turn.answer, turn.sources),
        (!turn.answer || turn.call || turn.thinking) &&
          !questions.length &&
          progress(hostQuestions ? "Waiting for your permission" : activity(turn)),
        turn.thinking && h("p.aside", { "aria-hidden": true, dir: "auto" }, turn.thinking),
      ),
  ];
}

/** @param {Turn} turn */
function activity({ call, sources, thinking }) {
  if (thinking) return "Thinking";
  if (call?.urls) return `Opening ${call.urls.join(", ")}`;
  if (call?.url) return `Reading ${call.url}`;
  if (call?.tool === "web_search") return `Searching for “${call.query}”`;
  return sources.length ? `Reading ${count(sources.length, "source")}` : "Thinking";
}

/**
 * The user's words stay as they were typed, but for fenced code, which an editor's commands also send.
 *
 * @param {string} text
 * @param {string} [key]
 */
function asked(text, key) {
  // Splitting gives words, a fence, its code, words, and so on.
  const parts = text.split(FENCED).map((part, index) => [part, null, h("pre", {}, part)][index % 3]);
  return h("article.message.asked", { key, "aria-label": "You", dir: "auto" }, parts);
}

/**
 * @param {App} app
 * @param {Message} message
 */
function answer(app, message) {
  const { id, text, status, receipt } = message;
  const sources = receipt?.sources ?? [];
  const isFalseClaim = (/** @type {{ code: string }} */ { code }) => code.startsWith("claimed_");
  return h(
    "article.message.answer",
    { key: id, "aria-label": "Answer" },
    receipt?.warnings.filter(isFalseClaim).map((warning) => silent(notice("warning", warning))),
    message.partial && prose(app, message.partial, []),
    ending(app, message) ?? prose(app, text, sources, message),
    receipt?.warnings.filter(({ code }) => code === "cut_short").map((cut) => silent(notice("warning", cut))),
    checkNotes(message, (n, claim) => citationButton(sources, n, claim)),
    receipt && sourceCards(app, receipt),
    receipt &&
      h(
        "div.colophon",
        {},
        receiptView(receipt, message.config),
        status === "answered" && copyButton(app, "Copy the answer", withSources(text, receipt)),
      ),
  );
}

/**
 * Markdown whose citations still lead somewhere once it is pasted elsewhere.
 *
 * @param {string} text
 * @param {Receipt} receipt
 */
function withSources(text, { sources, cited }) {
  const links = sources.filter(({ n }) => cited.includes(n)).map(({ n, url }) => `[${n}]: ${url}`);
  return `${text.trimEnd()}\n\n${links.join("\n")}`.trimEnd();
}

/**
 * A turn that ended in Sidecar's words, not a model's. Each way of ending has its own look.
 *
 * @param {App} app
 * @param {Message} message
 */
function ending(app, { status, text: whole, partial = "", reason, fix }) {
  const text = whole.slice(partial.length).trim();
  if (status === "sources") return h("p", {}, text);
  const tone =
    status === "failed"
      ? "error"
      : status === "refused"
        ? "warning"
        : status === "empty"
          ? "info"
          : undefined;
  const toSettings =
    MENDED_IN_SETTINGS.includes(reason ?? "") && button("Open settings", () => app.show("settings"));
  return tone && silent(notice(tone, { message: text, fix }, toSettings));
}

/**
 * @param {App} app
 * @param {string} text
 * @param {Source[]} sources
 * @param {Message} [message] Left out while the answer is being written.
 */
function prose(app, text, sources, message) {
  const claims = message?.receipt?.claims;
  /** @type {Style["citation"]} */
  const citation = (n, at) => {
    const claim = claims && claimCitedAt(claims, n, at);
    const isIndex = /[A-Za-z_]/.test(text[at - 1] ?? "") && claim?.verdict !== "supported";
    return (!claims || claim) && !isIndex && citationButton(sources, n, claim);
  };
  const marks = message ? doubtfulClaims(message).map(markOf) : [];
  const copier = copyButton.bind(null, app, "Copy the code");
  const style = { citation, copier, link: link.bind(null, app), marks };
  return h("div.prose", { dir: "auto" }, markdown(text, style));
}
