import { SidecarError } from "./errors.js";
import { Listeners } from "./listeners.js";
import { atRevision } from "./revision.js";

/** @import { Client } from "./client.js" */
/** @import { Session, SettingName, Settings } from "./protocol.js" */

/** @typedef {{ [Name in keyof Settings]?: Settings[Name] | null }} Changes `null` unsets a setting. */

/**
 * All that is known of one session. Rebinding drops it, so a late reply has nowhere to land.
 *
 * @typedef {object} Binding
 * @property {string} sessionId
 * @property {AbortController} life
 * @property {Set<Changes>} writes Those not yet answered, less what was chosen again since.
 * @property {number} revision The lowest revision that is still news.
 * @property {number} askedAt When `session` was asked for, on the scope's clock.
 * @property {Session} [session]
 * @property {SidecarError} [readError]
 * @property {SidecarError} [writeError]
 */

/** @type {WeakMap<Client, Set<Binding>>} */
const bindingsByClient = new WeakMap();

/** The settings of one chat at a time, kept so that the newest choice wins, in its own session only. */
export class SessionScope {
  #client;
  #allBindings;
  #clock = 0;
  /** @type {Binding | undefined} */
  #binding;
  /** @type {Listeners<void>} */
  #listeners = new Listeners();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#allBindings = bindingsByClient.get(client) ?? new Set();
    bindingsByClient.set(client, this.#allBindings);
  }

  get sessionId() {
    return this.#binding?.sessionId;
  }

  /** The last session that the daemon confirmed: what to show. Undefined until its first reply. */
  get session() {
    return this.#binding?.session;
  }

  /** @returns {Changes} What has been chosen and not yet confirmed. */
  get pending() {
    return Object.assign({}, ...(this.#binding?.writes ?? []));
  }

  /** A lost connection, until it is back; a failed write, until the next; a failed read, until one succeeds. */
  get error() {
    return this.#binding?.writeError ?? this.#client.error ?? this.#binding?.readError;
  }

  /** Fires when the scope leaves its present session. */
  get signal() {
    return this.#binding?.life.signal ?? AbortSignal.abort();
  }

  /**
   * Calls `listener` whenever a property may have changed, whichever session is bound.
   *
   * @param {() => void} listener
   * @param {{ signal?: AbortSignal }} [options]
   */
  onChange(listener, { signal } = {}) {
    this.#listeners.add(listener, signal);
  }

  /**
   * Turns to a session. It resolves once that has been read, or `error` says why not.
   *
   * @param {string} sessionId
   */
  async bind(sessionId) {
    if (this.#binding?.sessionId === sessionId) return this.#read(this.#binding);
    this.#leave();
    /** @type {Binding} */
    const binding = { sessionId, life: new AbortController(), writes: new Set(), revision: 0, askedAt: 0 };
    this.#binding = binding;
    this.#allBindings.add(binding);
    this.#follow(binding);
    this.#changed(binding);
    await this.#read(binding);
  }

  unbind() {
    this.#leave();
    this.#listeners.emit();
  }

  /**
   * Writes to the session that is bound now. It resolves to false if that failed, and `error` says why.
   *
   * @param {Changes} changes
   * @param {{ unlessDeleted?: boolean }} [options] Such a write may take a second request, so wait for it
   *   before sending what depends on it.
   */
  async update(changes, { unlessDeleted = false } = {}) {
    const binding = this.#binding;
    if (!binding) throw new TypeError("Bind the scope to a session before updating it.");
    const write = { ...changes };
    const askedAt = ++this.#clock;
    const request = (/** @type {number | undefined} */ ifRevision = undefined) =>
      this.#client.request("session/update", { sessionId: binding.sessionId, ifRevision, ...toWire(write) });
    const reply = unlessDeleted ? atRevision(binding.session, request) : request();
    for (const older of binding.writes) {
      for (const name of Object.keys(write)) Reflect.deleteProperty(older, name);
    }
    binding.writes.add(write);
    binding.writeError = undefined;
    this.#changed(binding);
    try {
      accept(binding, await reply, askedAt);
      return true;
    } catch (caught) {
      const error = SidecarError.from(caught);
      if (error.session) accept(binding, error.session, askedAt);
      if (Object.keys(write).length) binding.writeError = error;
      return false;
    } finally {
      binding.writes.delete(write);
      this.#changed(binding);
    }
  }

  /** @param {Binding} binding */
  #follow(binding) {
    const { signal } = binding.life;
    const onSession = (/** @type {Session} */ session) => {
      if (accept(binding, session, ++this.#clock)) this.#changed(binding);
    };
    const onState = () => {
      if (this.#client.state === "open") {
        // No old reply can cross a reconnection, and the daemon may have come back with other data.
        binding.revision = 0;
        if (binding.writeError?.reason === "disconnected") binding.writeError = undefined;
        void this.#read(binding);
      }
      this.#changed(binding);
    };
    this.#client.on("session/didChange", onSession, { signal });
    this.#client.on("state", onState, { signal });
    // New defaults or pins change `effective` without a write.
    this.#client.on("config/didChange", () => void this.#read(binding), { signal });
  }

  /** @param {Binding} binding */
  async #read(binding) {
    if (this.#client.state !== "open" || binding !== this.#binding) return;
    const askedAt = ++this.#clock;
    try {
      accept(binding, await this.#client.request("session/get", { sessionId: binding.sessionId }), askedAt);
    } catch (error) {
      if (askedAt > binding.askedAt) binding.readError = SidecarError.from(error);
    }
    this.#changed(binding);
  }

  #leave() {
    const binding = this.#binding;
    if (!binding) return;
    this.#binding = undefined;
    this.#allBindings.delete(binding);
    const { sessionId } = binding;
    // The daemon keeps one subscription for each connection, and another scope may still need it.
    if (![...this.#allBindings].some((other) => other.sessionId === sessionId)) {
      this.#client.notify("session/release", { sessionId });
    }
    binding.life.abort();
  }

  /** @param {Binding} binding */
  #changed(binding) {
    if (binding === this.#binding) this.#listeners.emit();
  }
}

/**
 * Takes `session` unless it is another's, or older. Within a revision, the one asked for last is the newer.
 *
 * @param {Binding} binding
 * @param {Session} session
 * @param {number} askedAt
 */
function accept(binding, session, askedAt) {
  const { sessionId, revision } = session;
  if (sessionId !== binding.sessionId || revision < binding.revision) return false;
  if (revision === binding.revision && askedAt < binding.askedAt) return false;
  Object.assign(binding, { session, revision, askedAt, readError: undefined });
  return true;
}

/** @param {Changes} changes */
function toWire(changes) {
  const entries = Object.entries(changes);
  return {
    set: Object.fromEntries(entries.filter(([, value]) => value !== null)),
    unset: entries.filter(([, value]) => value === null).map(([name]) => /** @type {SettingName} */ (name)),
  };
}
