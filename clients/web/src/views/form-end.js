import { h } from "../dom.js";
import { notice, outcomeRegion, probeOutcome } from "./notices.js";
import { button } from "./widgets.js";

/** @import { Child } from "../dom.js" */
/** @import { App } from "../state/app.js" */
/** @import { ModelForm } from "../state/model-form.js" */
/** @import { ProviderForm } from "../state/provider-form.js" */

/**
 * The buttons of a form that can be tested and saved, and what came of them.
 *
 * @param {App} app
 * @param {ProviderForm | ModelForm} form
 * @param {string} saveLabel
 * @param {Child} otherWay
 */
export function formEnd({ settings }, form, saveLabel, otherWay) {
  const { probe, saving } = form;
  const useFile =
    saving.error?.reason === "keyring_unavailable" &&
    button("Keep keys in a private file", () => settings.useKeyStore("file"));
  return [
    h(
      "div.actions",
      {},
      h("button.button.primary", { type: "submit", "aria-disabled": saving.busy || undefined }, saveLabel),
      button("Test connection", () => form.test(), { off: probe.busy }),
      otherWay,
    ),
    outcomeRegion(probeOutcome(probe), notice("error", saving.error, useFile)),
  ];
}
