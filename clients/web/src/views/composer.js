import { h } from "../dom.js";
import { notice } from "./notices.js";
import { button, chip, iconButton } from "./widgets.js";

/** @import { Changes } from "../../../js/src/index.js" */
/** @import { Mode, SettingName } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Pane } from "../state/pane.js" */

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
  const { conversation, scope } = pane;
  const isAnswering = Boolean(conversation.turn ?? scope.session?.answering);
  const mode = scope.session?.effective.mode ?? "chat";
  const isOffline = app.client.state !== "open";
  const cannotSend = isOffline || Boolean(conversation.turn) || !conversation.draft.trim();

  const send = () => {
    if (cannotSend) return;
    const text = conversation.draft.trim();
    conversation.draft = "";
    void app.send(pane, text);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") conversation.turn?.stop.abort();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    send();
  };

  return h(
    "div.composer.column",
    { key: `composer ${pane.sessionId}` },
    notice("error", conversation.sendError),
    notice("error", settingsTrouble(app, pane)) ?? advice(app, pane, mode),
    modeBar(app, pane, mode),
    h(
      "div.box",
      {},
      mode !== "chat" && modeBanner(app, mode),
      h("textarea", {
        id: pane.composerId,
        "aria-label": "Message",
        placeholder: MODES[mode]?.prompt,
        rows: 1,
        dir: "auto",
        value: conversation.draft,
        oninput: (event) => (conversation.draft = event.target.value),
        onkeydown,
      }),
      controls(app, pane),
      isAnswering
        ? iconButton("stop", "Stop", () => conversation.stop(), { class: "primary" })
        : iconButton("up", "Send", send, { class: "primary", off: cannotSend }),
    ),
  );
}

/**
 * The page's own banner reports a lost connection or a broken file, so it is repeated only if it cost a choice.
 *
 * @param {App} app
 * @param {Pane} pane
 */
function settingsTrouble(app, { scope: { error }, lastChoiceFailed }) {
  if (error && lastChoiceFailed)
    return { message: `That setting was not confirmed. ${error.message}`, fix: error.fix };
  const isInBanner = error?.message === (app.client.error ?? app.config.error)?.message;
  return isInBanner ? undefined : error;
}

/**
 * Says beforehand when the next message would not do what the controls suggest.
 *
 * @param {App} app
 * @param {Pane} pane
 * @param {Mode} mode
 */
function advice(app, pane, mode) {
  const list = pane.tools.result;
  if (list?.warnings?.length) return notice("warning", list.warnings[0]);
  if (app.config.hasNoModel && !pane.scope.session?.effective.model && mode !== "search") {
    return notice(
      "info",
      { message: "No model is set. Search mode works without one, and gives you the sources." },
      button("Use Search mode", () => pane.choose({ mode: "search" })),
      button("Choose a model", () => app.show("settings")),
    );
  }
  const search = pane.scope.session?.effective.search;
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
 * @param {Pane} pane
 * @param {Mode} mode
 */
function modeBar(app, pane, mode) {
  const { disabled, ...state } = stateOf(app, pane, "mode");
  return h(
    "div.modes",
    { role: "radiogroup", "aria-label": "Mode", ...state },
    app.config.info.result?.modes.map(({ id, label }) =>
      h(
        "label",
        { key: id },
        h("input", {
          type: "radio",
          name: `${pane.id}-mode`,
          checked: id === mode,
          disabled,
          onchange: () => pane.choose({ mode: id }),
        }),
        label,
      ),
    ),
  );
}

/**
 * @param {App} app
 * @param {Mode} mode
 */
function modeBanner(app, mode) {
  const label = app.config.info.result?.modes.find(({ id }) => id === mode)?.label ?? mode;
  return h("p.banner", { role: "status" }, h("strong", {}, `${label} mode:`), " ", MODES[mode]?.banner);
}

/**
 * Each control shows what the daemon has confirmed, and is marked while a choice is on its way.
 *
 * @param {App} app
 * @param {Pane} pane
 */
function controls(app, pane) {
  const { session, pending } = pane.scope;
  const { profiles = [], agents = [], pinned = [] } = app.config.info.result ?? {};
  const saved = app.config.models.result?.models.map(({ id = "" }) => id) ?? [];
  // A model that was removed is still this chat's, until another is chosen.
  const models = [...new Set([...saved, session?.settings.model ?? ""])].filter(Boolean);

  /** @type {(label: string, name: "search" | "read" | "profile" | "agent" | "model", unset: string, options: string[][]) => ReturnType<typeof h>} */
  const picker = (label, name, unset, options) => {
    const effective = session?.effective[name];
    const chosen = pinned.includes(name) ? effective : session?.settings[name];
    const fallback =
      effective && !chosen
        ? `Default (${effective})`
        : chosen && (name === "profile" || name === "agent")
          ? "Default"
          : unset;
    /** @param {string} value */
    const choose = (value) => pane.choose(/** @type {Changes} */ ({ [name]: value || null }));
    return chip(label, chosen ?? "", [["", fallback], ...options], choose, stateOf(app, pane, name));
  };

  /** @type {(label: string, name: "tools" | "sandbox", title: string) => ReturnType<typeof h>} */
  const toggle = (label, name, title) => {
    const isOn = session?.effective[name] ?? true;
    // A second click undoes the first, even before that one is confirmed.
    const onclick = () => pane.choose({ [name]: !(pending[name] ?? isOn) });
    return h(
      "button.chip",
      { type: "button", role: "switch", "aria-checked": isOn, title, onclick, ...stateOf(app, pane, name) },
      label,
    );
  };

  return h(
    "div.controls",
    { role: "group", "aria-label": "This chat's settings" },
    picker("Search", "search", "Auto", [
      ["on", "On"],
      ["off", "Off"],
    ]),
    picker("Read", "read", "Folders only", [
      ["on", "On"],
      ["off", "Off"],
    ]),
    toggle("Tools", "tools", "Whether the model may use tools"),
    toggle("Sandbox", "sandbox", "Whether pages are read from public addresses only"),
    picker(
      "Profile",
      "profile",
      "All tools",
      profiles.map((name) => [name, name]),
    ),
    picker(
      "Agent",
      "agent",
      "Automatic",
      agents.map((name) => [name, name]),
    ),
    models.some((id) => id !== "default") &&
      picker(
        "Model",
        "model",
        "Default",
        models.map((id) => [id, id]),
      ),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 * @param {SettingName} name
 */
function stateOf(app, { scope }, name) {
  const isPinned = app.config.info.result?.pinned.includes(name);
  return {
    "aria-busy": name in scope.pending,
    disabled: isPinned || !scope.session,
    ...(isPinned && { title: "Set by your organisation" }),
  };
}
