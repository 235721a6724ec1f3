import { h } from "../dom.js";
import { writtenByModel } from "../state/markdown.js";
import { attachmentList } from "./attachments.js";
import { checkNotes, guesser, notesOn } from "./claims.js";
import { answerAsMarkdown } from "./clipboard.js";
import { notice, progress, silent } from "./notices.js";
import { growingProse, prose } from "./prose.js";
import { receiptView } from "./receipt.js";
import { ending, isFalseClaim, shortfalls } from "./shortfalls.js";
import { sourceCards } from "./sources.js";
import { copyButton, count, dateAndTime } from "./widgets.js";

/** @import { Attachment, Message, Node, TurnConfig } from "../../../js/src/protocol.js" */
/** @import { Tree } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Conversation } from "../state/conversation.js" */
/** @import { Turn } from "../state/turn.js" */

const FENCED = /\n{0,2}^(`{3,})[^`\n]*\n([^]*?)\n\1$\n*/m;
const GLIMPSE_CHARS = 160;

/** @type {WeakMap<Message, { blocks?: Node[], tree: Tree }>} A message never changes, so it is drawn once. */
const drawn = new WeakMap();

/**
 * @param {App} app
 * @param {Conversation} chat
 * @param {Message} message
 */
export function messageView(app, chat, message) {
  const blocks = chat.transcript.renderings.of(message);
  const before = drawn.get(message);
  if (before && before.blocks === blocks) return before.tree;
  const tree =
    message.role === "user" ? asked(message) : answer(app, message, blocks, chat.thinking.get(message.id));
  drawn.set(message, { blocks, tree });
  return tree;
}

/**
 * The answer has the same keys as it will have once finished, so the reader keeps their place in it.
 *
 * @param {App} app
 * @param {Conversation} chat
 * @param {Turn} turn
 */
export function turnView(app, { questions, hostQuestions }, turn) {
  const { answer, thinking, lastEvent } = turn;
  const isThinking = lastEvent?.type === "thinking";
  return [
    asked({ ...turn.asked, id: "asking" }),
    (!questions.length || answer.text) &&
      h(
        "article.message.answer",
        { key: turn.id ?? "answering", "aria-label": "Answer", "aria-busy": true },
        thought(thinking),
        answer.text &&
          (isPlain(turn.config)
            ? prose(app, answer.text, undefined)
            : growingProse(app, answer, guesser(turn.sources))),
        lastEvent?.type !== "delta" &&
          !questions.length &&
          progress(hostQuestions ? "Waiting for your permission" : activity(turn)),
        isThinking && h("p.aside", { "aria-hidden": true, dir: "auto" }, thinking.slice(-GLIMPSE_CHARS)),
      ),
  ];
}

/** @param {Turn} turn */
function activity({ lastEvent, sources }) {
  const { type, urls, url, query } = lastEvent ?? {};
  if (!type) return "Sending";
  if (urls) return urls.map((each) => h("span.line", {}, `Opening ${each}`));
  if (url) return `Reading ${url}`;
  if (query) return `Searching for “${query}”`;
  return type === "sources" ? `Reading ${count(sources.length, "source")}` : "Thinking";
}

/** @param {string | undefined} thinking */
function thought(thinking) {
  return (
    thinking &&
    h(
      "details.thought",
      {},
      h("summary", {}, "The model's thinking"),
      h("p.aside", { dir: "auto" }, thinking),
    )
  );
}

/**
 * The user's words stay as they were typed, but for fenced code.
 *
 * @param {{ id: string, text: string, attachments?: Attachment[] }} message
 */
function asked({ id, text, attachments = [] }) {
  // Splitting gives words, a fence, its code, words, and so on.
  const parts = text.split(FENCED).map((part, index) => [part, null, h("pre", {}, part)][index % 3]);
  return h(
    "article.message.asked",
    { key: id, "aria-label": "You", dir: "auto" },
    parts,
    attachmentList(attachments),
  );
}

/**
 * @param {App} app
 * @param {Message} message
 * @param {Node[] | undefined} blocks
 * @param {string | undefined} thinking
 */
function answer(app, message, blocks, thinking) {
  const { id, receipt, created } = message;
  const written = writtenByModel(message);
  return h(
    "article.message.answer",
    { key: id, id: `answer-${id}`, tabindex: -1, "aria-label": "Answer" },
    thought(thinking),
    receipt?.warnings.filter(isFalseClaim).map((warning) => silent(notice("warning", warning))),
    written && prose(app, written, isPlain(message.config) ? undefined : blocks, notesOn(message)),
    ending(app, message),
    checkNotes(app, message),
    shortfalls(app, message),
    receipt && sourceCards(app, receipt),
    h(
      "div.colophon",
      {},
      receipt && receiptView(receipt, message.config),
      h(
        "div.tools",
        {},
        h("time", { datetime: created }, dateAndTime(created)),
        written && copyButton(app, "Copy the answer", answerAsMarkdown(message, blocks)),
      ),
    ),
  );
}

/**
 * These modes give back the user's own text, in which `2*3*4` is no emphasis.
 *
 * @param {TurnConfig | undefined} config
 */
function isPlain(config) {
  return config?.settings.mode === "grammar" || config?.settings.mode === "tone";
}
