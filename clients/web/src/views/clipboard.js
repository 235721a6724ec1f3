// What copying an answer gives. Only a model's text is ever markup.

import { writtenByModel } from "../state/markdown.js";

/** @import { Message, Source } from "../../../js/src/protocol.js" */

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
function escaped(text) {
  return text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>&~|#]/g, "\\$&");
}
