import { SidecarError } from "../../../js/src/index.js";
import { Task } from "./task.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

/** @typedef {P.ProbeResult & Pick<P.ModelProbeResult, "names" | "text" | "tools">} Probe */

const SECRETS = ["key", "basicAuth"];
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

  /**
   * @param {Client} client
   * @param {Config} config
   */
  constructor(client, config) {
    this.client = client;
    this.config = config;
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
    this.typed[field] = value;
    this.edited();
  }

  /** A test says nothing about values that it did not try. */
  edited() {
    if (!this.isSaving) this.attempt.clear();
  }

  forgetSecrets() {
    for (const field of SECRETS) delete this.typed[field];
    this.edited();
  }

  async test() {
    return !this.isSaving && this.attempt.restart(() => this.probe());
  }

  /** @param {P.KeyStore} [store] A key store to change to first. */
  async save(store) {
    if (this.isSaving) return false;
    this.isSaving = true;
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

/** @param {string} text */
export function parseUrl(text) {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
