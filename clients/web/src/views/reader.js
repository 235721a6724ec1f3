import { h } from "../dom.js";
import { progress } from "./notices.js";
import { prose } from "./prose.js";
import { remedyNotice } from "./remedies.js";
import { fileName } from "./sources.js";
import { button, iconButton } from "./widgets.js";

/** @import { App } from "../state/app.js" */

/** @type {WeakSet<HTMLDialogElement>} */
const opened = new WeakSet();
/** @type {WeakSet<object>} */
const scrolledTo = new WeakSet();

/** A folder's file, above the page. @param {App} app */
export function readerDialog(app) {
  const { reader } = app;
  const { showing, task } = reader;
  if (!showing) return false;
  const { result } = task;
  const whole = showing.url.split("#")[0];
  const dialog = () => /** @type {HTMLDialogElement} */ (document.getElementById("reader"));
  /** @type {(label: string, page: number, isOff: boolean) => ReturnType<typeof h>} */
  const turnTo = (label, page, off) => button(label, () => reader.read({ ...showing, page }), { off });
  /** @param {HTMLDialogElement} element */
  const drawn = (element) => {
    if (!opened.has(element)) element.showModal();
    opened.add(element);
    if (!result || scrolledTo.has(result)) return;
    scrolledTo.add(result);
    const quote = element.querySelector("mark");
    if (quote) quote.scrollIntoView({ block: "center" });
    else element.querySelector(".scroll")?.scrollTo(0, 0);
  };
  const { page = 1, pages = 1 } = result ?? {};
  return h(
    "dialog.reader",
    { id: "reader", "aria-labelledby": "reader-title", drawn, onclose: () => reader.close() },
    h(
      "div.title-bar",
      {},
      h("h1", { id: "reader-title", dir: "auto" }, fileName(whole)),
      // Closing it this way gives the focus back to the link that opened it.
      iconButton("close", "Close the file", () => dialog().close()),
    ),
    h(
      "div.scroll",
      { tabindex: 0, role: "group", "aria-label": "The file's text" },
      h(
        "div.column",
        {},
        task.busy && progress("Reading…"),
        remedyNotice(app, "error", task.error),
        result && prose(app, result.text, result.blocks, { highlights: quoteIn(result.text, reader.quote) }),
      ),
    ),
    h(
      "div.actions",
      {},
      button("From the start", () => reader.read({ url: whole })),
      turnTo("Previous", page - 1, page <= 1),
      turnTo("Next", page + 1, page >= pages),
      result && h("p.hint", {}, showing.query ? "The passages around the quote" : `Part ${page} of ${pages}`),
    ),
  );
}

/**
 * A quote from a snippet has lost the file's markup, so only its words are compared.
 *
 * @param {string} text
 * @param {string} [quote]
 */
function quoteIn(text, quote = "") {
  const words = quote.match(/[\p{L}\p{N}]+/gu) ?? [];
  const found = text.includes(quote)
    ? { index: text.indexOf(quote), 0: quote }
    : new RegExp(words.join("[^\\p{L}\\p{N}]+"), "u").exec(text);
  return found?.[0]
    ? [{ start: found.index, end: found.index + found[0].length, props: { class: "quoted" } }]
    : [];
}
