// A chat's settings. Each control shows what the daemon has confirmed, and no value at all until then.

import { h } from "../dom.js";
import { chip } from "./widgets.js";

/** @import { Changes } from "../../../js/src/index.js" */
/** @import { SettingName } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Pane } from "../state/pane.js" */

const UNKNOWN = "–";
const ON_OR_OFF = [
  ["on", "On"],
  ["off", "Off"],
];

/**
 * @param {App} app
 * @param {Pane} pane
 */
export function modeBar(app, pane) {
  const { disabled, ...state } = stateOf(app, pane, "mode");
  const mode = pane.session && (pane.session.effective.mode ?? "chat");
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
 * @param {Pane} pane
 */
export function controls(app, pane) {
  const { session } = pane;
  const { profiles = [], agents = [], pinned = [] } = app.config.info.result ?? {};
  const models = modelOptions(app, session?.settings.model);
  const usualModel = app.config.defaultModel?.id;

  /** @type {(label: string, name: "search" | "read" | "profile" | "agent" | "model", unset: string, options: string[][]) => ReturnType<typeof h>} */
  const picker = (label, name, unset, options) => {
    const effective = session?.effective[name];
    const chosen = pinned.includes(name) ? effective : session?.settings[name];
    const fallback =
      effective && !chosen && name !== "model"
        ? `Default (${effective})`
        : chosen && (name === "profile" || name === "agent")
          ? "Default"
          : unset;
    /** @param {string} value */
    const choose = (value) => pane.choose(/** @type {Changes} */ ({ [name]: value || null }));
    const all = session ? [["", fallback], ...options] : [["", UNKNOWN]];
    return chip(label, chosen ?? "", all, choose, stateOf(app, pane, name));
  };

  /** @type {(label: string, name: "tools" | "sandbox", title: string) => ReturnType<typeof h>} */
  const toggle = (label, name, title) => {
    const props = { type: "button", title, ...stateOf(app, pane, name) };
    if (!session) return h("button.chip", props, h("span", {}, label), UNKNOWN);
    const isOn = session.effective[name] ?? true;
    // A second click undoes the first, even before that one is confirmed.
    const onclick = () => pane.choose({ [name]: !(pane.scope.pending[name] ?? isOn) });
    return h("button.chip", { ...props, role: "switch", "aria-checked": isOn, onclick }, label);
  };

  /** @type {(name: "profile" | "agent", names: string[]) => boolean} */
  const offers = (name, names) => names.length > 0 || session?.effective[name] !== undefined;
  const asOptions = (/** @type {string[]} */ names) => names.map((name) => [name, name]);
  return h(
    "div.controls",
    { role: "group", "aria-label": "This chat's settings" },
    picker("Search", "search", "Auto", ON_OR_OFF),
    picker("Read", "read", "Folders only", ON_OR_OFF),
    toggle("Tools", "tools", "Whether the model may use tools"),
    toggle("Sandbox", "sandbox", "Whether pages are read from public addresses only"),
    offers("profile", profiles) && picker("Profile", "profile", "All tools", asOptions(profiles)),
    offers("agent", agents) && picker("Agent", "agent", "Automatic", asOptions(agents)),
    models.length > 0 &&
      picker(
        "Model",
        "model",
        usualModel ? `Default (${app.config.modelLabel(usualModel)})` : "None",
        models,
      ),
  );
}

/**
 * None if there is only the default. A model that was removed is still this chat's, until another is chosen.
 *
 * @param {App} app
 * @param {string} [chosen]
 */
function modelOptions({ config }, chosen) {
  const saved = config.models.result?.models.map(({ id = "" }) => id) ?? [];
  const hasChoice = saved.some((id) => id !== config.defaultModel?.id);
  return [...new Set([...(hasChoice ? saved : []), ...(chosen ? [chosen] : [])])].map((id) => [
    id,
    config.modelLabel(id),
  ]);
}

/**
 * @param {App} app
 * @param {Pane} pane
 * @param {SettingName} name
 */
function stateOf(app, { scope, session }, name) {
  const isPinned = app.config.info.result?.pinned.includes(name);
  return {
    "aria-busy": name in scope.pending,
    disabled: isPinned || !session,
    ...(isPinned && { title: "Set by your organisation" }),
  };
}
