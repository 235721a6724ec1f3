import { FieldError, parseUrl } from "./form.js";
import { Task } from "./task.js";

/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

/** @typedef {Pick<P.Grant, "action" | "origin" | "sessionId">} Subject */
/** @typedef {P.SetPermissionParams["state"]} State */
/** @typedef {{ key: string, subject: Subject, state: State, wasDenied: boolean }} Row */

/** The list of permissions, and the form that adds to it, for one visit to the screen. */
export class Grants {
  #config;
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {P.Action} */
  action = "net.fetch";
  site = "";
  /** @type {Task<string | undefined>} Its result says what the form has just done. */
  saving = new Task();

  /** @param {Config} config */
  constructor(config) {
    this.#config = config;
  }

  /**
   * A row for each provider's origin and each grant. One whose grant is gone keeps its place until the
   * screen is left, so that no other row's button moves under the pointer.
   */
  get rows() {
    const providers = this.#config.providers.result?.providers ?? [];
    /** @type {Subject[]} */
    const searches = providers.flatMap(({ origin }) => (origin ? { action: "web.search", origin } : []));
    for (const { action, origin, sessionId } of [...searches, ...this.#stored]) {
      const subject = { action, origin, sessionId };
      const key = keyOf(subject);
      if (!this.#rows.has(key)) this.#rows.set(key, { key, subject, state: "ask", wasDenied: false });
    }
    const states = new Map(this.#stored.map((grant) => [keyOf(grant), grant.state]));
    for (const row of this.#rows.values()) {
      row.state = states.get(row.key) ?? "ask";
      if (row.state !== "ask") row.wasDenied = row.state === "denied";
    }
    return [...this.#rows.values()];
  }

  /** The rows of the providers that a search would go to, less those that the user has denied. */
  get searches() {
    const origins = this.#config.recipients().map(({ origin }) => origin);
    return this.rows.filter(
      ({ subject: { action, origin, sessionId }, state }) =>
        action === "web.search" && !sessionId && origins.includes(origin) && state !== "denied",
    );
  }

  /** The site that a permission would cover, if the typed address names only a part of it. */
  get wholeSite() {
    const url = parseUrl(this.site);
    return url && (url.pathname !== "/" || url.search) ? url.origin : undefined;
  }

  get #stored() {
    return this.#config.permissions.result?.grants ?? [];
  }

  /**
   * @param {Subject} subject
   * @param {State} state
   */
  set(subject, state) {
    return this.#config.save("permission/set", { ...subject, state });
  }

  /** @param {"granted" | "denied"} [chosen] Left out for Enter, which allows, but never undoes a denial. */
  add(chosen) {
    const state = chosen ?? "granted";
    return this.saving.restart(async () => {
      const { action, site } = this;
      const origin = parseUrl(site)?.origin;
      if (!origin) throw new FieldError("site", "Enter a site's address, such as https://docs.example.org.");
      const providers = this.#config.providers.result?.providers ?? [];
      if (action === "web.search" && !providers.some((provider) => provider.origin === origin))
        throw new FieldError(
          "site",
          `No search provider is at ${origin}, so no query goes there. “Read pages” decides whether its pages are opened.`,
        );
      const key = keyOf({ action, origin });
      if (!chosen && this.#stored.some((grant) => keyOf(grant) === key && grant.state === "denied"))
        throw new FieldError("site", `${origin} is denied, and stays so. To change that, press Allow.`);
      await this.set({ action, origin }, state);
      if (this.site === site) this.site = "";
      return `${state === "granted" ? "Allowed" : "Denied"} for all of ${origin}.`;
    });
  }
}

/** @param {Subject} subject */
function keyOf({ action, origin, sessionId }) {
  return JSON.stringify([action, origin, sessionId]);
}
