import { h } from "../dom.js";
import { keepInFile } from "./form.js";
import { troubleNotice } from "./setting-outcomes.js";
import { choiceCard } from "./widgets.js";

/** @import { KeyStore } from "../../../js/src/protocol.js" */
/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */

/** @param {App} app */
export function keysSection(app) {
  const { settings } = app;
  const status = settings.keyStore.result;
  const { error, busy } = settings.task("keys");
  /** @type {(store: KeyStore, label: string, about: string) => Child} */
  const choice = (store, label, about) =>
    choiceCard(label, about, {
      name: "key-store",
      checked: status?.store === store,
      onchange: () => settings.useKeyStore({ store, move: true }),
    });
  const control = () =>
    status?.store === "keyring" &&
    !status.ok &&
    keepInFile(app, () => settings.useKeyStore({ store: "file" }));
  return [
    h(
      "div.choices",
      { role: "radiogroup", "aria-label": "Key store", "aria-busy": busy },
      choice("keyring", "System keyring", "Encrypted by your desktop"),
      choice("file", "Private file", "Not encrypted; only your account can read it"),
    ),
    troubleNotice(app, error ? "error" : "warning", error ?? status, control),
  ];
}
