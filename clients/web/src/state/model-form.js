import { DEFAULT_MODEL } from "./config.js";
import { FieldError, Form, freeName, isLoopback, parseUrl, withScheme } from "./form.js";

/** @import { Client } from "../../../js/src/index.js" */
/** @import * as P from "../../../js/src/protocol.js" */
/** @import { Config } from "./config.js" */

const MOST_TOKENS = 2 ** 24;
const NUMBERS = /** @type {const} */ (["context", "temperature", "maxTokens"]);

/** A model being added or changed. */
export class ModelForm extends Form {
  /** @type {P.ModelStatus | undefined} Fills the fields even if the model is removed meanwhile. */
  #opened;
  /** @type {{ baseUrl?: string, names?: string[] }} */
  #offer = {};

  /**
   * @param {Client} client
   * @param {Config} config
   * @param {string} [modelId] The model to write. Without one, the form asks for a new name.
   */
  constructor(client, config, modelId) {
    super(client, config);
    this.modelId = modelId;
    this.#opened = this.saved;
  }

  get saved() {
    return this.modelId === undefined ? undefined : this.config.model(this.modelId);
  }

  get isFile() {
    return this.value("source") === "file";
  }

  get place() {
    return this.isFile ? this.value("path").trim() : super.place;
  }

  /** Whether it is still the same file or server. Limits, the key and leave to use http go only with that. */
  get isSamePlace() {
    const { path, baseUrl } = this.#before;
    if (this.isFile) return this.value("path").trim() === path;
    return baseUrl !== undefined && parseUrl(this.value("baseUrl"))?.origin === parseUrl(baseUrl)?.origin;
  }

  get isUnencrypted() {
    const url = parseUrl(this.value("baseUrl"));
    return !this.isFile && url?.protocol === "http:" && !isLoopback(url);
  }

  /** The models that the server at the present address offered, when it was tested. */
  get names() {
    return (this.#offer.baseUrl === withScheme(this.value("baseUrl")) && this.#offer.names) || [];
  }

  get #before() {
    return /** @type {Partial<P.ModelStatus>} */ (this.saved ?? this.#opened ?? {});
  }

  /**
   * @param {string} field
   * @returns {string}
   */
  initial(field) {
    const { path, baseUrl, name, context, temperature, maxTokens, allowHttp } = this.#before;
    if (field === "id") return this.modelId ?? this.#suggestedId();
    /** @type {Record<string, string | undefined>} */
    const place = { source: path ? "file" : "server", path, baseUrl, name: baseUrl && name };
    if (field in place) return place[field] ?? "";
    return String((this.isSamePlace ? { context, temperature, maxTokens, allowHttp }[field] : "") ?? "");
  }

  /** @returns {Promise<P.ModelProbeResult>} */
  async probe() {
    const params = this.#params();
    const result = await this.client.request("model/test", { ...params, slot: this.id });
    if (result.names) this.#offer = { baseUrl: params.baseUrl, names: result.names };
    if (this.value("name").trim() || !this.names.length) return result;
    this.typed.name = this.names[0]; // What was tested was an empty name, which says little.
    return this.probe();
  }

  write() {
    const params = this.#params();
    if (!this.isFile && !(this.isSamePlace && !this.#before.name))
      this.required("name", "Enter the model's name, or test the connection to see what the server offers.");
    const id = this.modelId ?? this.newName("id", (id) => this.#isTaken(id));
    return this.config.save("model/save", { ...params, id });
  }

  /** @returns {P.SaveModelParams} Every field, so that what is on the screen is what counts. */
  #params() {
    const place = this.isFile
      ? { path: this.required("path", "Enter the path of a GGUF file.") }
      : this.#server();
    const numbers = {
      context: this.#tokens("context", "The context window", 256),
      temperature: this.#temperature(),
      maxTokens: this.#tokens("maxTokens", "The longest answer", 1),
    };
    const unset = NUMBERS.filter((field) => numbers[field] === undefined);
    // A new model is tested under a free id, so that it borrows no other model's key.
    return { id: this.modelId ?? this.#suggestedId(), ...place, ...numbers, unset };
  }

  #server() {
    return {
      baseUrl: withScheme(this.required("baseUrl", "Enter the address of the model's server.")),
      name: this.value("name").trim() || undefined,
      key: this.dropsSecret && this.isSamePlace ? "" : this.value("key").trim() || undefined,
      allowHttp: this.isUnencrypted && this.value("allowHttp") === "true",
    };
  }

  /**
   * Takes `32768`, `32,768`, `32.768` and `32 768` alike.
   *
   * @param {string} field
   * @param {string} label
   * @param {number} least
   */
  #tokens(field, label, least) {
    const text = this.value(field).trim();
    if (!text) return undefined;
    const tokens = /^(\d+|\d{1,3}([\s,._']\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, "")) : NaN;
    if (tokens >= least && tokens <= MOST_TOKENS) return tokens;
    const range = `from ${least} to ${MOST_TOKENS.toLocaleString("en")}`;
    throw new FieldError(
      field,
      `${label} is a whole number of tokens, ${range}. Leave it empty for the default.`,
    );
  }

  #temperature() {
    const text = this.value("temperature").trim();
    if (!text) return undefined;
    const temperature = Number(text.replace(",", "."));
    if (temperature >= 0 && temperature <= 2) return temperature;
    throw new FieldError(
      "temperature",
      "The temperature is a number from 0 to 2. Leave it empty for the default.",
    );
  }

  #suggestedId() {
    const name = this.value(this.isFile ? "path" : "name").replace(/^.*\/|\.gguf\s*$/gi, "");
    const stem = (name.match(/\w[\w.]*/g) ?? ["model"]).join("-").slice(0, 60);
    return freeName(stem, (id) => this.#isTaken(id));
  }

  /** @param {string} id */
  #isTaken(id) {
    return id === DEFAULT_MODEL || this.config.model(id);
  }
}
