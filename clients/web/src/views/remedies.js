// The daemon's `fix` is worded for a terminal. Where it also gives a `remedy`, the page offers its own control.

import { DEFAULT_MODEL } from "../state/config.js";
import { notice } from "./notices.js";
import { focusField, showSection } from "./setting-widgets.js";
import { button } from "./widgets.js";

/** @import { Remedy } from "../../../js/src/protocol.js" */
/** @import { Children } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { Trouble } from "./notices.js" */

/**
 * @typedef {object} Offer
 * @property {string} [words] They take the place of `fix`. Without any, the button says it all.
 * @property {string} [label] The button's.
 * @property {string} [section] The part of Settings that the button leads to.
 * @property {string} [field] The field that it leads to, in the form of the remedy's target.
 */

/** @type {Record<string, Offer>} By the remedy's kind. One that is not here shows `fix`. */
const OFFERS = {
  enter_key: { label: "Enter a key", section: "providers", field: "key" },
  enter_login: { label: "Enter a login", section: "providers", field: "basicAuth" },
  change_address: {
    words: "If the service has moved, give it its new address.",
    label: "Change the address",
    section: "providers",
    field: "baseUrl",
  },
  change_folder: { label: "Change the path", section: "providers", field: "path" },
  test_provider: { label: "See which files", section: "providers" },
  set_model: { label: "Choose a model", section: "models", field: "path" },
  enter_model_key: { label: "Enter a key", section: "models", field: "key" },
  raise_limits: {
    words: "Give the model a larger context window or longest answer.",
    label: "Change the limits",
    section: "models",
    field: "maxTokens",
  },
  set_context: {
    words: "Shorten the message, or set the model's real context window, here and in its server.",
    label: "Change the limits",
    section: "models",
    field: "context",
  },
  raise_temperature: {
    words: "Retry, or raise the model's temperature to 0.6.",
    label: "Change the temperature",
    section: "models",
    field: "temperature",
  },
  allow_http: {
    words:
      "Use https, or forward the port with `ssh -L`. On a private network that you trust, " +
      "tick “Allow unencrypted http”.",
  },
  move_login: {
    words: "Remove them. A SearXNG login has a field of its own.",
    label: "Enter a login",
    section: "providers",
    field: "basicAuth",
  },
  set_ca_file: {
    words: "If a private CA signed it, give that CA's certificate as the CA file (`ca_file`).",
    label: "Choose a CA file",
    section: "providers",
    field: "caFile",
  },
  choose_model: { words: "Choose another in this chat's Model menu." },
  turn_sandbox_off: {
    words:
      "To let this chat read such pages, switch Sandbox off below. If a VPN gives every site such an " +
      "address, add its range to `public_ranges` under [network].",
  },
  grant_permission: { words: "Retry to be asked again." },
  reset_permission: {
    words: "To be asked again, remove that denial in Settings.",
    label: "Show permissions",
    section: "permissions",
  },
  add_provider: { label: "Add a provider", section: "providers" },
  choose_provider: { label: "Choose the default provider", section: "providers" },
  choose_default_model: {
    words: "Make one of the other models the default.",
    label: "Show models",
    section: "models",
  },
  use_key_file: {
    words: "Start or unlock the keyring, or keep keys in a private file.",
    label: "Show the key store",
    section: "keys",
  },
  set_checker: {
    words: "Correct its folder, or download it with `sidecar model pull --checker`.",
    label: "Show the citation check",
    section: "checker",
  },
  set_embedder: {
    words: "Correct its folder, or download it again.",
    label: "Show search by meaning",
    section: "embedder",
  },
  remove_checker: {
    words: "Use a smaller model, or turn the checker off to stop waiting for it.",
    label: "Show the citation check",
    section: "checker",
  },
};

/** @type {Record<string, string>} The buttons for `edit_field`, whose `fix` says what is wrong with the value. */
const FIELD_LABELS = { baseUrl: "Change the address", path: "Change the path", caFile: "Choose a CA file" };

/**
 * A notice of the daemon's, with the button that mends it.
 *
 * @param {App} app
 * @param {Parameters<typeof notice>[0]} tone
 * @param {Trouble | undefined} trouble
 * @param {Children} actions
 */
export function remedyNotice(app, tone, trouble, ...actions) {
  return trouble && notice(tone, besideAButton(trouble), toSettings(app, trouble.remedy), ...actions);
}

/** @param {Trouble} trouble */
export function besideAButton({ message, fix, remedy }) {
  const offer = OFFERS[remedy?.kind ?? ""];
  return { message, fix: offer ? offer.words : fix };
}

/** A fix for a place that has no room for a button. @param {Trouble} trouble */
export function fixInWords({ fix, remedy }) {
  const offer = OFFERS[remedy?.kind ?? ""];
  return offer ? (offer.words ?? `${offer.label} in Settings.`) : fix;
}

/**
 * The button that leads from another screen to the form of the remedy's target, or else to its section.
 *
 * @param {App} app
 * @param {Remedy | undefined} remedy
 */
export function toSettings(app, remedy) {
  const { label, section, field } = OFFERS[remedy?.kind ?? ""] ?? {};
  if (!label || !section || app.screen === "settings") return undefined;
  const { config, settings } = app;
  return button(label, () => {
    showSection(app, section);
    if (!field) return;
    const name = remedy?.target;
    if (section === "models") {
      const id = name ?? config.defaultModel?.id ?? DEFAULT_MODEL;
      focusField(settings.modelForms.get(id) ?? settings.editModel(id), field);
    } else if (name && config.provider(name)) {
      focusField(settings.providerForms.get(name) ?? settings.editProvider(name), field);
    }
  });
}

/**
 * The button that leads to a field of the form at hand.
 *
 * @param {"providers" | "models"} section Which kind of form that is.
 * @param {(field: string) => unknown} goTo
 * @returns {(remedy: Remedy | undefined) => import("../dom.js").Child}
 */
export function toField(section, goTo) {
  return (remedy) => {
    const { kind = "", target = "" } = remedy ?? {};
    const offer =
      kind === "edit_field" ? { label: FIELD_LABELS[target], section, field: target } : OFFERS[kind];
    const { label, field } = offer?.section === section ? offer : {};
    return label && field && button(label, () => goTo(field));
  };
}
