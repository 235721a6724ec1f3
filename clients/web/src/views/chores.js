// A chat's title bar, and what is done from it: renaming, exporting and deleting.

import { focus, h } from "../dom.js";
import { notice } from "./notices.js";
import { button, iconButton, onSubmit, titleBar } from "./widgets.js";

/** @import { App } from "../state/app.js" */
/** @import { Pane } from "../state/pane.js" */

const MOST_TITLE_CHARS = 80;

/**
 * @param {App} app
 * @param {Pane} pane
 * @param {string} title
 */
export function chatTitleBar(app, pane, title) {
  const rename = () => {
    pane.endChore();
    pane.newTitle = title;
    focus(`${pane.id}-title`);
  };
  const askToDelete = () => {
    pane.endChore();
    pane.confirmingDelete = true;
    focus(`${pane.id}-keep`);
  };
  return titleBar(
    app,
    title,
    iconButton("add", "Start a new chat", () => app.open(), { class: "quiet narrow-only" }),
    pane.session?.provisional === false && [
      iconButton("pencil", "Rename this chat", rename),
      app.host.saveFile &&
        iconButton("download", "Export this chat as Markdown", () => app.exportChat(pane), {
          off: pane.chore.busy,
        }),
      iconButton("trash", "Delete this chat", askToDelete),
    ],
    app.panes.length > 1
      ? iconButton("close", "Close this pane", () => app.closePane(pane), { class: "quiet wide-only" })
      : iconButton("split", "Open a second chat beside this one", () => app.openBeside(), {
          class: "quiet wide-only",
        }),
  );
}

/**
 * @param {App} app
 * @param {Pane} pane
 */
export function choreBar(app, pane) {
  const { error, busy } = pane.chore;
  const end = () => {
    pane.endChore();
    focus(pane.composerId);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && end();
  if (pane.confirmingDelete)
    return notice(
      error ? "error" : "warning",
      error ?? { message: "Delete this chat, with its messages and settings? This cannot be undone." },
      button("Delete", () => app.deleteChat(pane), { class: "danger", off: busy, onkeydown }),
      button("Keep", end, { id: `${pane.id}-keep`, onkeydown }),
    );
  if (pane.newTitle === undefined) return notice("error", error, button("Dismiss", end));

  const { newTitle: title } = pane;
  const save = async () => {
    if (await pane.rename(title)) end();
  };
  return [
    h(
      "form.inline.rename",
      { onsubmit: onSubmit(save), onkeydown },
      h("input", {
        id: `${pane.id}-title`,
        "aria-label": "Title",
        dir: "auto",
        maxlength: MOST_TITLE_CHARS,
        value: title,
        onfocus: (event) => event.target.select(),
        oninput: (event) => (pane.newTitle = event.target.value),
      }),
      h("button.button.primary", { type: "submit" }, "Rename"),
      button("Cancel", end),
    ),
    notice("error", error),
  ];
}
