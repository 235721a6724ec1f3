// Answers and chats as Markdown, for the clipboard and for a file. Only a model's text is ever markup.

import { writtenByModel } from "./state/markdown.js";

/** @import { Message, Node, Source } from "../../js/src/protocol.js" */

/**
 * An answer exactly as it was written, and then the sources that it cites.
 *
 * @param {Message} message
 */
export function answerAsMarkdown(message) {
  const { sources = [], cited = [] } = message.receipt ?? {};
  const text = writtenByModel(message);
  const named = sources.filter(({ n }) => cited.includes(n) || text.includes(`[${n}]`));
  return named.length ? `${text.trimEnd()}\n\nSources:\n\n${sourceList(named)}` : text;
}

/**
 * @param {string} title
 * @param {Message[]} messages
 * @param {(text: string) => Promise<Node[] | undefined>} render
 */
export async function chatAsMarkdown(title, messages, render) {
  const blocks = [`# ${escaped(title)}`];
  for (const message of messages) {
    const { role, text, status, receipt, attachments = [] } = message;
    if (role === "user") {
      blocks.push("## You", text.includes("\n") ? fenced(text) : escaped(text));
      blocks.push(...attachments.flatMap((each) => [note(each.name ?? "Attached"), fenced(each.text)]));
      continue;
    }
    const written = writtenByModel(message);
    // With a rule after it, an answer that was cut off inside a code block shows as such.
    const isSafe = written && isContained(written, await render(`${written}\n\n---`));
    blocks.push("## Sidecar", isSafe || !written ? written : fenced(written));
    if (status !== "answered") blocks.push(note(text.slice(written.length) || "Stopped before the end."));
    blocks.push(...(receipt?.unsupported ?? []).map((sentence) => note(`Not in the sources: ${sentence}`)));
    blocks.push(...(receipt?.warnings ?? []).map((warning) => note(warning.message)));
    blocks.push(sourceList(receipt?.sources ?? []));
  }
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/**
 * Other viewers run HTML and load images, which a page may have put in the model's mouth.
 *
 * @param {string} text
 * @param {Node[] | undefined} blocks
 */
function isContained(text, blocks) {
  /** @type {(node: Node) => boolean} */
  const hasHtml = ({ tag, text = "", children = [] }) =>
    tag !== "code" && (/<[a-z!/?]/i.test(text) || children.some(hasHtml));
  return blocks?.at(-1)?.tag === "hr" && !blocks.some(hasHtml) && !text.includes("![");
}

/** Not link definitions, with which `[1][2]` would become one link. @param {Source[]} sources */
function sourceList(sources) {
  /** @type {(source: Source) => string} */
  const entry = ({ title, url }) =>
    url.startsWith("attachment:")
      ? escaped(title)
      : `[${escaped(title || url)}](<${url.replace(/[<>\\\s]/g, encodeURIComponent)}>)`;
  return sources.map((source) => `- \\[${source.n}\\] ${entry(source)}`).join("\n");
}

/** @param {string} text */
function fenced(text) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** @param {string} text */
function note(text) {
  return `> ${escaped(text)}`;
}

/** @param {string} text */
function escaped(text) {
  return text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>&~|#]/g, "\\$&");
}
