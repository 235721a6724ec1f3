import { focus, h } from "../dom.js";
import { attachButton, draftAttachments, receive } from "./attachments.js";
import { controls, modeBar } from "./controls.js";
import { notice } from "./notices.js";
import { remedyNotice } from "./remedies.js";
import { showSection } from "./setting-widgets.js";
import { button, iconButton } from "./widgets.js";

/** @import { Mode } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Pane } from "../state/pane.js" */

const USUAL_QUESTION = "Explain this.";

/** @type {Record<string, { prompt: string, banner?: string }>} */
const MODES = {
  chat: { prompt: "Ask anything" },
  search: {
    prompt: "Ask, and Sidecar will search first",
    banner: "every message is searched for before it is answered.",
  },
  brainstorm: { prompt: "Name a topic", banner: "ideas only. No search, and earlier messages are not read." },
  grammar: {
    prompt: "Paste the text to correct",
    banner: "corrects your text. No search, and earlier messages are not read.",
  },
  tone: {
    prompt: "Paste the text to reword",
    banner: "rewords your text. No search, and earlier messages are not read.",
  },
};

/**
 * @param {App} app
 * @param {Pane} pane
 */
export function composer(app, pane) {
  const { conversation: chat, isAnswering } = pane;
  const { draft } = chat;
  const mode = pane.session?.effective.mode ?? "chat";
  // A writing mode works on the message's own text, so it has no question to put about an attachment.
  const usual = draft.attachments.length && (mode === "chat" || mode === "search") ? USUAL_QUESTION : "";
  const hasText = Boolean(draft.text.trim() || usual);
  const cannotSend = app.client.state !== "open" || isAnswering || chat.isHeld || !hasText;

  const send = () => {
    if (cannotSend) return;
    const { text, attachments } = draft.take();
    void app.send(pane, { text: text || usual, attachments });
  };
  const stop = () => chat.stop().then(() => pane.readAgain());
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && isAnswering) void stop();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    send();
  };

  return h(
    "div.composer.column",
    { key: `composer ${pane.sessionId}` },
    remedyNotice(app, "error", chat.sendError),
    deletion(app, pane) ?? unconfirmedChoices(app, pane) ?? readTrouble(app, pane) ?? advice(app, pane, mode),
    draft.refusals.length > 0 && notice("error", { message: `Not attached: ${draft.refusals.join(" ")}` }),
    modeBar(app, pane),
    h(
      "div.box",
      {},
      mode !== "chat" && modeBanner(app, mode),
      draftAttachments(pane),
      h("textarea", {
        id: pane.composerId,
        "aria-label": "Message",
        placeholder: usual ? `Ask, or just send: “${usual}”` : MODES[mode]?.prompt,
        rows: 1,
        dir: "auto",
        value: draft.text,
        oninput: (event) => (draft.text = event.target.value),
        onpaste: (event) => receive(pane, event, event.clipboardData),
        onkeydown,
      }),
      controls(app, pane),
      h(
        "div.sending",
        {},
        attachButton(pane),
        isAnswering
          ? iconButton("stop", "Stop", stop, { class: "primary" })
          : iconButton("up", "Send", send, { class: "primary", off: cannotSend }),
      ),
    ),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function deletion(app, { conversation: chat }) {
  if (!chat.isDeleted) return undefined;
  const moveOn = () => app.openLike(chat).draft.restore(chat.draft.take());
  const fix = chat.lastSettings
    ? "A new chat can take its settings and your draft."
    : "Its settings are gone too, so check those of the new chat before you send.";
  return notice("error", { message: "This chat was deleted.", fix }, button("Go on in a new chat", moveOn));
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function unconfirmedChoices(app, pane) {
  const { choices } = pane.conversation;
  if (!choices.haveFailed) return undefined;
  const chosen = Object.entries(choices.unconfirmed).map(([name, value]) => {
    const shown = typeof value === "boolean" ? (value ? "on" : "off") : (value ?? "default");
    return `${name[0].toUpperCase()}${name.slice(1)} ${shown}`;
  });
  const why = choices.error && !isInBanner(app, choices.error) ? ` ${choices.error.message}` : "";
  /** @param {() => unknown} action */
  const settle = (action) => () => {
    action();
    focus(pane.composerId);
  };
  return notice(
    "error",
    {
      message: `That setting was not confirmed: ${chosen.join(", ")}.${why}`,
      fix: "Nothing is sent in this chat until you choose.",
    },
    button(
      "Save it again",
      settle(() => pane.choose(choices.unconfirmed)),
    ),
    button(
      "Keep what is shown",
      settle(() => choices.giveUp()),
      { off: !pane.session },
    ),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
function readTrouble(app, { scope: { error, session } }) {
  return error && !session && !isInBanner(app, error) ? notice("error", error) : undefined;
}

/**
 * The page's own banner reports a lost connection or a broken file.
 *
 * @param {App} app
 * @param {import("../../../js/src/index.js").SidecarError} error
 */
function isInBanner(app, error) {
  return error.reason === "disconnected" || error.message === app.config.error?.message;
}

/**
 * Says beforehand when the next message would not do what the controls suggest.
 *
 * @param {App} app
 * @param {Pane} pane
 * @param {Mode} mode
 */
function advice(app, pane, mode) {
  if (!pane.session) return undefined;
  const list = pane.tools.result;
  if (list?.warnings?.length) return remedyNotice(app, "warning", list.warnings[0]);
  const { models, defaultModel, hasNoModel } = app.config;
  if (models.result && !defaultModel && !pane.session.effective.model && mode !== "search") {
    const lack = hasNoModel ? "No model is set." : "No model is the default.";
    return notice(
      "info",
      { message: `${lack} Search mode works without one, and gives you the sources.` },
      button("Use Search mode", () => pane.choose({ mode: "search" })),
      button("Choose a model", () => showSection(app, "models")),
    );
  }
  const search = pane.session.effective.search;
  if (mode === "search" && list?.tools.some(({ name }) => name === "search_docs")) return undefined;
  if (mode === "search" && search === "off")
    return notice("warning", {
      message: "Search is off in this chat, so Search mode has nothing to answer from.",
    });
  const wantsSearch = mode === "search" || (mode === "chat" && search === "on");
  if (wantsSearch && list && !pane.tools.busy && !list.tools.some(({ name }) => name === "web_search")) {
    return notice("warning", { message: "This chat's agent may not search." });
  }
  return undefined;
}

/**
 * @param {App} app
 * @param {Mode} mode
 */
function modeBanner(app, mode) {
  const label = app.config.info.result?.modes.find(({ id }) => id === mode)?.label ?? mode;
  return h("p.banner", { role: "status" }, h("strong", {}, `${label} mode:`), " ", MODES[mode]?.banner);
}
