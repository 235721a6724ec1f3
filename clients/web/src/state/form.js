import { SidecarError } from "../../../js/src/index.js";
import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

/** @typedef {P.ProbeResult & Pick<P.ModelProbeResult, "names" | "text" | "tools">} Probe */

const SECRETS = ["key", "basicAuth"];
// What is typed for one server or file, and must not follow the form to another.
const ENTRUSTED = [...SECRETS, "allowHttp", "caFile", "context", "temperature", "maxTokens"];
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u;

let lastForm = 0;

/** A mistake in one field, found before anything was sent. */
export class FieldError extends SidecarError {
  /**
   * @param {string} field
   * @param {string} message
   */
  constructor(field, message) {
    super("invalid_params", message);
    this.field = field;
  }
}

/** What the forms for a provider and for a model share. A subclass has `initial`, `probe` and `write`. */
export class Form {
  id = `form-${++lastForm}`;
  /** @type {Record<string, string>} Only what the user has changed. The rest comes from `initial`. */
  typed = {};
  /** Whether the stored key or login is to be erased. */
  dropsSecret = false;
  /** @type {Task<Probe | undefined>} The last test or save, so that only one outcome is ever shown. */
  attempt = new Task();
  isSaving = false;
  /** @type {Map<string, Record<string, string>>} For each place that something was entrusted to, what that was. */
  #entrusted = new Map();

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.client = client;
    this.config = config;
  }

  /** The origin or the file that the form names. Empty until it names one. */
  get place() {
    return parseUrl(this.value("baseUrl"))?.origin ?? "";
  }

  /** @param {string} field */
  value(field) {
    return this.typed[field] ?? this.initial(field);
  }

  /**
   * @param {string} field
   * @param {string} value
   */
  set(field, value) {
    const { place } = this;
    this.typed[field] = value;
    if (ENTRUSTED.includes(field) && (place || this.#entrusted.has(place))) this.#entrust();
    if (this.place !== place) this.#leave(place);
    this.edited();
  }

  /** A key that is typed before any address belongs to the first place that it is tried at. */
  #entrust() {
    const given = Object.entries(this.typed).filter(([field]) => ENTRUSTED.includes(field));
    if (given.length) this.#entrusted.set(this.place, Object.fromEntries(given));
  }

  /** Empties what belongs to `place`. It comes back with the address, so a slip of the hand loses nothing. @param {string} place */
  #leave(place) {
    if (this.#entrusted.has(place)) for (const field of ENTRUSTED) delete this.typed[field];
    Object.assign(this.typed, this.#entrusted.get(this.place));
    delete this.typed.allowHttp;
  }

  /** Forgets all that was typed. */
  clear() {
    this.typed = {};
    this.#entrusted.clear();
    this.dropsSecret = false;
    this.edited();
  }

  /** A test says nothing about values that it did not try. */
  edited() {
    if (!this.isSaving) this.attempt.clear();
  }

  forgetSecrets() {
    for (const values of [this.typed, ...this.#entrusted.values()])
      for (const field of SECRETS) delete values[field];
    this.edited();
  }

  async test() {
    this.#entrust();
    return !this.isSaving && this.attempt.restart(() => this.probe());
  }

  /** @param {P.KeyStore} [store] A key store to change to first. */
  async save(store) {
    if (this.isSaving) return false;
    this.isSaving = true;
    this.#entrust();
    return this.attempt.restart(async () => {
      try {
        if (store) await this.client.request("key/configure", { store });
        await this.write();
        return undefined;
      } finally {
        this.isSaving = false;
      }
    });
  }

  /**
   * @param {string} field
   * @param {string} message What to say if it is empty.
   */
  required(field, message) {
    const value = this.value(field).trim();
    if (!value) throw new FieldError(field, message);
    return value;
  }

  /**
   * @param {string} field
   * @param {(name: string) => unknown} isTaken
   */
  newName(field, isTaken) {
    const name = this.value(field).trim();
    if (!NAME.test(name))
      throw new FieldError(field, "A name has up to 64 letters, digits, dots and hyphens, and no spaces.");
    if (isTaken(name)) throw new FieldError(field, `The name ${name} is taken. Choose another.`);
    return name;
  }

  /** @type {(field: string) => string} What a field holds until the user changes it. */
  initial() {
    return "";
  }

  /** @returns {Promise<Probe>} */
  probe() {
    throw new Error("A subclass tests.");
  }

  /** @returns {Promise<unknown>} */
  write() {
    throw new Error("A subclass saves.");
  }
}

/**
 * @param {string} stem
 * @param {(name: string) => unknown} isTaken
 */
export function freeName(stem, isTaken) {
  let name = stem;
  for (let n = 2; isTaken(name); n++) name = `${stem}${n}`;
  return name;
}

/** An address as people type it, such as `127.0.0.1:8888`. Only one on this machine is taken for http. @param {string} text */
export function withScheme(text) {
  const address = text.trim();
  if (address.includes("://") || /\s/.test(address) || !URL.canParse(`https://${address}`)) return address;
  return `${isLoopback(new URL(`https://${address}`)) ? "http" : "https"}://${address}`;
}

/** @param {URL} url */
export function isLoopback({ hostname }) {
  return /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);
}

/** @param {string} text */
export function parseUrl(text) {
  const address = withScheme(text);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
