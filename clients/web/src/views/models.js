import { focus, h } from "../dom.js";
import { DEFAULT_MODEL } from "../state/config.js";
import { cardList } from "./cards.js";
import { modelForm } from "./model-form.js";
import { toField } from "./remedies.js";
import { outcome } from "./setting-outcomes.js";
import { cardHead, removal } from "./setting-widgets.js";
import { badge, button } from "./widgets.js";

/** @import { ModelStatus } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Card } from "./cards.js" */

/** @type {Record<string, [label: string, tone?: string]>} */
const STATES = { loading: ["Loading"], ready: ["Ready", "success"], failed: ["Failed", "error"] };

/** @param {App} app */
export function modelsSection(app) {
  const { settings } = app;
  return cardList("model", app.config.models.result?.models.map((model) => modelCard(app, model)) ?? [], {
    open: settings.modelForms,
    edit: (id) => settings.editModel(id),
    view: (form, exits) => modelForm(app, form, exits),
  });
}

/**
 * @param {App} app
 * @param {ModelStatus} model
 * @returns {Card}
 */
function modelCard(app, model) {
  const { settings, config } = app;
  const { id = DEFAULT_MODEL, context, maxTokens, temperature } = model;
  const { task, test } = settings.modelCard(model);
  const isDefault = config.defaultModel?.id === id;
  const label = config.modelLabel(id);
  const cost = `Chats that use it will need another.${model.hasKey ? " Its key is erased." : ""}`;
  const { opener, question } = removal(
    app,
    { verb: "Remove", name: label, place: `model ${id}`, cost, next: "model-add" },
    () => settings.save(task, "model/remove", { id }),
  );
  /** @param {string} next What gets the focus, since the button goes. */
  const makeDefault = async (next) => {
    if (await settings.save(task, "model/configure", { default: id })) focus(next);
  };
  return {
    name: id,
    head: cardHead(
      label,
      [
        isDefault && badge("Default", "success"),
        STATES[model.state] && badge(...STATES[model.state]),
        model.allowHttp && badge("Unencrypted", "warning"),
      ],
      [
        model.name !== label && model.name,
        model.baseUrl ?? model.path,
        context !== undefined && `${context.toLocaleString("en")} tokens`,
        maxTokens !== undefined && `answers of up to ${maxTokens.toLocaleString("en")}`,
        temperature !== undefined && `temperature ${temperature}`,
      ],
    ),
    body: (edit, editId) => [
      h(
        "div.actions",
        {},
        button("Change model", edit, { id: editId }),
        button("Test model", test, { off: task.busy }),
        opener,
        // Last, so that no button takes its place when it goes.
        !isDefault && button("Make default", () => makeDefault(editId), { class: "quiet", off: task.busy }),
      ),
      question,
      outcome(app, task, { standing: model, control: toField("models", edit) }),
    ],
  };
}
