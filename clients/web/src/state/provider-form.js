import { Form, freeName, parseUrl, withScheme } from "./form.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

/** @typedef {"baseUrl" | "path" | "exclude" | "caFile" | "key" | "basicAuth"} Field */
/** @typedef {Pick<P.VendorInfo, "kind" | "vendor">} Choice */

/** @type {Record<string, Field[]>} */
const FIELDS_BY_KIND = {
  self_hosted: ["baseUrl", "basicAuth", "caFile"],
  api: ["key", "baseUrl", "caFile"],
  scrape: ["baseUrl", "caFile"],
  folder: ["path", "exclude"],
};
/** @type {Record<string, string>} */
const WHEN_EMPTY = {
  baseUrl: "Enter the address of your instance.",
  key: "Enter the API key.",
  path: "Enter the path of a folder.",
};

/** A provider being added or changed. */
export class ProviderForm extends Form {
  /** @type {Choice | undefined} */
  #choice;
  /** @type {P.ProviderInfo | undefined} Fills the fields even if the provider is removed meanwhile. */
  #opened;
  makeDefault = false;

  /**
   * @param {Client} client
   * @param {Config} config
   * @param {string} [savedName] The provider to change.
   */
  constructor(client, config, savedName) {
    super(client, config);
    this.savedName = savedName;
    this.#opened = this.saved;
    if (this.#opened) this.choose(this.#opened);
  }

  get saved() {
    return this.savedName === undefined ? undefined : this.config.provider(this.savedName);
  }

  get vendor() {
    return this.#choice && this.config.vendorOf(this.#choice);
  }

  get fields() {
    return FIELDS_BY_KIND[this.#choice?.kind ?? ""] ?? [];
  }

  /** Whether this changes a saved provider and leaves it with its vendor, its name and its key. */
  get keepsVendor() {
    return this.#isChosen(this.saved);
  }

  /** Whether an empty key or login means the stored one, which goes only to the origin that it was given for. */
  get keepsSecret() {
    return this.#hasSecret && this.place === (parseUrl(this.saved?.baseUrl ?? "")?.origin ?? "");
  }

  get #hasSecret() {
    const { saved } = this;
    return (
      this.keepsVendor && saved?.reason !== "no_key" && Boolean(saved?.kind === "api" || saved?.hasLogin)
    );
  }

  /** @param {Choice} choice */
  choose({ kind, vendor }) {
    this.#choice = { kind, vendor };
    this.clear(); // A key typed for one vendor must never be sent to another.
  }

  /** @param {string} field */
  initial(field) {
    if (field === "name") return this.#suggestedName();
    const source = this.saved ?? this.#opened;
    const { baseUrl, path, exclude, caFile } = (this.#isChosen(source) && source) || {};
    return { baseUrl, path, exclude: exclude?.join(", "), caFile }[field] ?? "";
  }

  probe() {
    // With a name, the daemon adds that provider's stored secret.
    const name = this.keepsVendor && !this.dropsSecret ? this.savedName : undefined;
    return this.client.request("provider/test", { name, draft: this.#draft(), slot: this.id });
  }

  async write() {
    const { saved } = this;
    const draft = this.#draft();
    const name = this.newName("name", (name) => this.#isTaken(name));
    const isInPlace = name === saved?.name;
    const emptied = /** @type {const} */ (["vendor", "baseUrl", "path", "exclude", "caFile"]);
    /** @type {P.SaveProviderParams["unset"] & {}} */
    const unset = emptied.filter((field) => isInPlace && saved[field] && !draft[field]);
    if (this.dropsSecret) unset.push("basicAuth");
    const replaces = isInPlace ? undefined : saved?.name;
    await this.config.save("provider/save", {
      name,
      ...draft,
      unset,
      replaces,
      makeDefault: this.makeDefault,
    });
    // A test starts the indexing. Its card shows the progress, and the first search any failure.
    if (draft.kind === "folder") this.client.request("provider/test", { name }).catch(() => {});
  }

  /** @returns {P.Draft} */
  #draft() {
    for (const field of this.vendor?.needs ?? []) {
      if (field !== "key" || !this.keepsSecret) this.required(field, WHEN_EMPTY[field]);
    }
    if (this.saved?.hasLogin && this.#hasSecret && !this.keepsSecret && !this.dropsSecret)
      this.required("basicAuth", "The stored login is for the old address. Enter this one's, or erase it.");
    const filled = this.fields
      .map((field) => [field, this.value(field).trim()])
      .filter(([field, value]) => value && !(field === "basicAuth" && this.dropsSecret));
    const { baseUrl, exclude, ...others } = Object.fromEntries(filled);
    return {
      ...this.#choice,
      ...others,
      baseUrl: baseUrl && withScheme(baseUrl),
      exclude: exclude?.split(/\s*,\s*/).filter(Boolean),
    };
  }

  /** A name that the user made up, such as `work`, outlives a change of vendor. `brave` does not. */
  #suggestedName() {
    const old = this.saved ?? this.#opened;
    if (old && (this.#isChosen(old) || !old.name.toLowerCase().startsWith(stemOf(old)))) return old.name;
    return this.#choice ? freeName(stemOf(this.#choice), (name) => this.#isTaken(name)) : "";
  }

  /** @param {Choice | undefined} other */
  #isChosen(other) {
    return other !== undefined && other.kind === this.#choice?.kind && other.vendor === this.#choice.vendor;
  }

  /** @param {string} name */
  #isTaken(name) {
    return name !== this.savedName && this.config.provider(name);
  }
}

/** @param {Choice} choice */
function stemOf({ kind, vendor }) {
  return vendor ?? (kind === "folder" ? "folder" : "searxng");
}
