import { redrawNextFrame } from "../dom.js";
import { GrowingText } from "./markdown.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import { ChatEvent, Source, TurnConfig } from "../../../js/src/protocol.js" */
/** @import { Asked } from "./draft.js" */

const MOST_THINKING_CHARS = 50_000;

/** A message on its way to an answer. */
export class Turn {
  #client;
  stop = new AbortController();
  /** @type {string | undefined} The id of its answer, once the daemon has accepted the message. */
  id;
  /** @type {TurnConfig | undefined} */
  config;
  /** @type {ChatEvent | undefined} */
  lastEvent;
  /** @type {Source[]} */
  sources = [];
  thinking = "";

  /**
   * @param {Client} client
   * @param {Asked} asked
   */
  constructor(client, asked) {
    this.#client = client;
    this.asked = asked;
    this.answer = new GrowingText(client);
  }

  /** @param {ChatEvent} event */
  advance(event) {
    this.lastEvent = event;
    this.id ??= event.turnId;
    this.config ??= event.config;
    this.sources = event.sources ?? this.sources;
    if (event.thinking) this.thinking = (this.thinking + event.thinking).slice(-MOST_THINKING_CHARS);
    if (event.draft !== undefined) this.answer = new GrowingText(this.#client);
    this.answer.append(event.draft ?? event.text ?? "");
    redrawNextFrame();
  }
}
