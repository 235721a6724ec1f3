import { focus, h } from "../dom.js";
import { FieldError } from "../state/form.js";
import { notice, outcomeRegion, progress } from "./notices.js";
import { troubleNotice } from "./setting-outcomes.js";
import { cardHead, submitButton } from "./setting-widgets.js";
import { badge, button, field, onSubmit } from "./widgets.js";

/** @import { CheckerStatus } from "../../../js/src/protocol.js" */
/** @import { App } from "../state/app.js" */
/** @import { Task } from "../state/task.js" */

/** The inference model that checks citations. @param {App} app */
export function checkerSection(app) {
  const { settings, config } = app;
  const saved = config.checker.result;
  /** @type {Task<CheckerStatus | undefined>} */
  const task = settings.task("checker");
  // Saving runs the model, which proves more than that its files are there.
  const tried = task.result?.path === saved?.path ? task.result : undefined;
  const status = saved?.ok ? (tried ?? saved) : saved;
  const path = settings.checkerPath ?? saved?.path ?? "";
  const save = () =>
    task.busy ||
    task.restart(async () => {
      if (!path.trim()) throw new FieldError("path", "Enter the folder of an inference model.");
      const outcome = await config.save("checker/save", { path: path.trim() });
      settings.checkerPath = undefined;
      return outcome;
    });
  const turnOff = async () => {
    if (!(await settings.save(task, "checker/remove", {}))) return;
    settings.checkerPath = path; // So that it is easy to turn on again.
    focus("checker-path");
  };
  const state = status?.ok
    ? badge("On", "success")
    : status?.path
      ? badge("Not working", "warning")
      : badge("Off");
  return h(
    "form.card",
    { "aria-label": "Inference model", onsubmit: onSubmit(save) },
    cardHead("Inference model", state, [
      status?.ok ? "Words are compared, and then the model is asked." : "Only words are compared.",
    ]),
    field("checker-path", "Its folder", {
      placeholder: "~/models/nli",
      hint: "With `model.onnx`, `tokenizer.json` and `config.json`. `sidecar model pull --checker` downloads one.",
      value: path,
      oninput: (event) => (settings.checkerPath = event.target.value),
    }),
    h(
      "div.actions",
      {},
      submitButton("Save and test", task.busy),
      saved?.path && button("Turn off", turnOff, { class: "quiet", off: task.busy }),
    ),
    outcomeRegion(
      task.busy
        ? progress("Working…")
        : (troubleNotice(app, "error", task.error) ??
            troubleNotice(app, "warning", status) ??
            (tried?.ok && notice("success", { message: "It works. It judged a test sentence." }))),
    ),
  );
}
