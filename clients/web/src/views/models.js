import { h } from "../dom.js";
import { DEFAULT_MODEL } from "../state/config.js";
import { cardList } from "./cards.js";
import { modelForm } from "./model-form.js";
import { outcome, toField } from "./setting-outcomes.js";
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
  const { settings } = app;
  const { id = DEFAULT_MODEL, context, maxTokens, temperature } = model;
  const { task, test } = settings.modelCard(model);
  const cost = `Chats that use it will need another.${model.hasKey ? " Its key is erased." : ""}`;
  const { opener, question } = removal(
    app,
    { verb: "Remove", name: id, place: `model ${id}`, cost, next: "model-add" },
    () => settings.save(task, "model/remove", { id }),
  );
  return {
    name: id,
    head: cardHead(
      id,
      [
        STATES[model.state] && badge(...STATES[model.state]),
        model.allowHttp && badge("Unencrypted", "warning"),
      ],
      [
        model.name,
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
      ),
      question,
      outcome(app, task, { standing: model, remedy: toField(edit) }),
    ],
  };
}
