// Generated from `sidecar schema` by `npm run types`. A later daemon may add fields, and values to any union.

export interface Requests {
  /** The first request on a connection. */
  "initialize": { params: InitializeParams; result: InitializeResult };
  /** Refuses any further request on this connection. */
  "shutdown": { params: Empty; result: null };
  /** Describes the process that serves this connection. */
  "daemon/status": { params: Empty; result: DaemonStatus };
  /** Stops the process, for all its clients. */
  "daemon/stop": { params: Empty; result: Empty };
  /** Starts the HTTP server if needed, and returns a single-use URL of the web page. */
  "page/open": { params: OpenPageParams; result: PageAddress };
  /** Returns a token with which a browser can reconnect after a reload or a restart. */
  "page/pass": { params: Empty; result: PagePass };
  /** Makes a token for the HTTP APIs. Only its digest is stored. */
  "token/create": { params: TokenParams; result: NewToken };
  /** Lists the tokens by name. */
  "token/list": { params: Empty; result: TokenList };
  /** Revokes a token, and cancels the requests that are using it. */
  "token/revoke": { params: TokenParams; result: TokenList };
  /** A person's own search. No permission prompt is shown, but deny rules still apply. */
  "search/query": { params: SearchParams; result: SearchResult };
  /** A person's own search of the packages that the workspace has installed. It needs no config. */
  "docs/search": { params: DocsParams; result: DocsResult };
  /** Saves what the tool `search_docs` searches. With nothing, models are not offered it. */
  "docs/configure": { params: DocsSettings; result: DocsSettings };
  /** Reads a page for a person. No permission prompt is shown, but deny rules still apply. */
  "url/read": { params: ReadParams; result: ReadResult };
  /** Saves the default provider, the strategy, the order, or whether results are read. */
  "search/configure": { params: ConfigureSearchParams; result: ProviderList };
  /** Lists the user's providers, and whether each can be used. */
  "provider/list": { params: Empty; result: ProviderList };
  /** Adds or changes a provider. Answered once it is on disk; a failure changes nothing. */
  "provider/save": { params: SaveProviderParams; result: ProviderList };
  /** Removes a provider and erases its key. */
  "provider/remove": { params: NameParams; result: ProviderList };
  /** Tests a provider with one uncached search. */
  "provider/test": { params: ProbeParams; result: ProbeResult };
  /** Stores a key, without testing it. */
  "key/set": { params: SetKeyParams; result: Empty };
  /** Erases a stored key. */
  "key/delete": { params: NameParams; result: Empty };
  /** Says where keys are stored, and whether that store answers. */
  "key/status": { params: Empty; result: KeyStoreStatus };
  /** Chooses the keyring or the file store. Stored keys are moved only with `move`. */
  "key/configure": { params: ConfigureKeysParams; result: KeyStoreStatus };
  /** What a settings screen needs to offer its choices. */
  "config/get": { params: Empty; result: ConfigInfo };
  /** Reads a session. An unknown id gives the defaults, and stores nothing. */
  "session/get": { params: GetSessionParams; result: Session };
  /** Sets or unsets settings, or the title. Answered once it is on disk. */
  "session/update": { params: UpdateSessionParams; result: Session };
  /** Erases a session's settings, messages and grants, and ends its running turn. */
  "session/delete": { params: SessionParams; result: Session };
  /** One page of the stored sessions. */
  "session/list": { params: ListSessionsParams; result: SessionList };
  /** One page of a session's messages. */
  "session/history": { params: HistoryParams; result: History };
  /** One page of a session as Markdown, with its attachments and sources. */
  "session/export": { params: HistoryParams; result: Export };
  /** The tools that a session's model may use now. */
  "tools/list": { params: SessionParams; result: ToolList };
  /** Runs a tool for a model. A refusal or a provider's failure is a result with `isError`, not an error. */
  "tools/call": { params: CallToolParams; result: ToolResult };
  /** The stored grants, and the rules that apply to this connection. */
  "permission/list": { params: Empty; result: PermissionList };
  /** Grants, denies or forgets an origin. */
  "permission/set": { params: SetPermissionParams; result: PermissionList };
  /** Trusts or stops trusting a workspace. Its `allow` rules apply only while it is trusted. */
  "workspace/trust": { params: TrustParams; result: PermissionList };
  /** For a host with its own model: stores the user's message, and fixes the turn's settings and tools. */
  "turn/begin": { params: SendParams; result: TurnStart };
  /** Checks and stores the answer of a host's model, with its receipt. */
  "turn/end": { params: EndTurnParams; result: Message };
  /** Runs a whole turn with Sidecar's model. */
  "chat/send": { params: SendParams; result: Message };
  /** Runs the last message again, uncached and with the current settings. A whole answer replaces the old. */
  "chat/retry": { params: RetryParams; result: Message };
  /** Interrupts the session's turn, if one is running, whichever client began it. */
  "chat/stop": { params: SessionParams; result: Session };
  /** Parses Markdown as the citation check does, with highlighted code and maths as MathML. */
  "markdown/render": { params: RenderParams; result: Rendering };
  /** Lists the user's models. */
  "model/list": { params: Empty; result: ModelList };
  /** Describes one model, and says whether it is loaded. */
  "model/status": { params: ModelParams; result: ModelStatus };
  /** Adds or changes a model. */
  "model/save": { params: SaveModelParams; result: ModelStatus };
  /** Removes a model and erases its key. A model's file stays on the disk. */
  "model/remove": { params: ModelParams; result: ModelList };
  /** Chooses the default model. */
  "model/configure": { params: ConfigureModelsParams; result: ModelList };
  /** Tests that a model can write text, call a tool and read its result. */
  "model/test": { params: ModelProbeParams; result: ModelProbeResult };
  /** Downloads the suggested embedding model from Hugging Face, for `embedder/save`. */
  "embedder/pull": { params: Empty; result: PulledEmbedder };
  /** Sets the embedding model that ranks passages by meaning, and tries it. */
  "embedder/save": { params: SaveEmbedderParams; result: EmbedderStatus };
  /** Describes the embedder, without running it. */
  "embedder/status": { params: Empty; result: EmbedderStatus };
  /** Goes back to ranking by words alone. The model's files stay on the disk. */
  "embedder/remove": { params: Empty; result: EmbedderStatus };
  /** Sets the inference model that checks citations, and tries it. */
  "checker/save": { params: SaveCheckerParams; result: CheckerStatus };
  /** Says which inference model is set, and whether its files and libraries are there. It is not run. */
  "checker/status": { params: Empty; result: CheckerStatus };
  /** Stops using the inference model. The model's files stay on the disk. */
  "checker/remove": { params: Empty; result: CheckerStatus };
}

export interface ClientNotifications {
  /** Sent by LSP clients after `initialize`. Optional. */
  "initialized": Empty;
  /** Closes this connection. */
  "exit": Empty;
  /** Cancels a request. The daemon sends it too, to withdraw a question. */
  "$/cancelRequest": CancelParams;
  /** Stops `session/didChange` for a session. */
  "session/release": SessionParams;
}

export interface DaemonNotifications {
  /** A warning about the config files, after `initialize`. */
  "window/showMessage": ShowMessageParams;
  /** A config file, key, grant or model changed. Reload what you show. */
  "config/didChange": Empty;
  /** Sent to every connection that has read or written the session. */
  "session/didChange": Session;
  /** The progress of a `chat/send` or `chat/retry`, and `reading` also for a `tools/call`. */
  "chat/event": ChatEvent;
}

export type Action = "net.fetch" | "web.read" | "web.search";

export type Choice = "always" | "deny" | "never" | "once" | "session";

export type KeyStore = "file" | "keyring";

export type Kind = "api" | "folder" | "scrape" | "self_hosted";

export type Mode = "brainstorm" | "chat" | "grammar" | "search" | "tone";

export type Reason = "all_failed" | "bad_key" | "bad_reply" | "blocked" | "cancelled" | "conflict" | "context_full" | "engines_down" | "forbidden_by_org" | "http_error" | "internal" | "invalid_config" | "invalid_params" | "invalid_request" | "json_disabled" | "keyring_unavailable" | "model_failed" | "no_key" | "no_model" | "not_configured" | "not_found" | "not_initialized" | "not_permitted" | "out_of_credit" | "overloaded" | "parse_error" | "query_too_long" | "rate_limited" | "redirected" | "storage" | "superseded" | "timeout" | "tls" | "too_large" | "tool_unavailable" | "unauthorized" | "unknown_method" | "unreachable";

export type Recency = "day" | "month" | "week" | "year";

export type SettingName = "agent" | "filters" | "mode" | "model" | "profile" | "provider" | "read" | "sandbox" | "search" | "strategy" | "tools";

export type Strategy = "fallback" | "race" | "rrf" | "single";

/** `deny` refuses this call; `never` stores a denial. */
export interface Answer {
  choice: Choice;
}

/** Text that the model reads and may cite. Only the general part of an error may go into a query. */
export interface Attachment {
  kind: "diagnostic" | "file" | "selection" | "text";
  text: string;
  /** Such as a file's name. It is never searched for. */
  name?: string;
  /** The programming language or tool, such as `python`. */
  language?: string;
}

/** One use of a tool. `reason` says why it failed, and `message` says it in words. */
export interface Call {
  tool: string;
  query?: string;
  url?: string;
  filters?: Filters;
  reason?: Reason;
  message?: string;
  outcomes?: Outcome[];
  pages?: OpenedPage[];
  /** It was made for another attempt, which `chat/retry` replaced or discarded. */
  earlier?: boolean;
}

export interface CallToolParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  turnId?: string;
  name: string;
  arguments?: Record<string, unknown>;
  /** The most characters that `text` may have. */
  maxChars?: number;
}

export interface CancelParams {
  id: number | string;
}

/** All but `experimental` are LSP's, and are told only to a client that sent `capabilities`. */
export interface Capabilities {
  experimental: Experimental;
  positionEncoding?: string;
  textDocumentSync?: TextDocumentSync;
  codeActionProvider?: boolean;
  executeCommandProvider?: CommandProvider;
}

/** `accepted` has `turnId` and `config`; `call` has `tool`, and `query` or `url`; `reading` has the `urls` that are being opened; `sources` has all the turn's `sources` so far; `thinking` has `thinking`; `delta` has `text`. The final message replaces the deltas. */
export interface ChatEvent {
  sessionId: string;
  requestId: number | string;
  type: "accepted" | "call" | "delta" | "reading" | "sources" | "thinking";
  turnId?: string;
  config?: TurnConfig;
  tool?: string;
  query?: string;
  url?: string;
  urls?: string[];
  sources?: Source[];
  text?: string;
  /** The next piece of the model's thinking. It is not stored. */
  thinking?: string;
  /** With `thinking`: replaces the deltas so far, since some were thinking. */
  draft?: string;
}

/** `ok` is false if the model could not be run. Until it can, answers are checked without it. */
export interface CheckerStatus {
  /** Left out if no checker is set. */
  path?: string;
  ok: boolean;
  message?: string;
  fix?: string;
  remedy?: Remedy;
}

/** A sentence, a heading, a table's row, a flag in a code block, or all of an unfinished answer. */
export interface Claim {
  text: string;
  /** Where `text` starts in the message, in UTF-16 code units. */
  start: number;
  /** `supported`: it repeats a whole sentence of a source, or the inference model is sure that it follows. `unsupported`: it names something that is in no source, attachment or question; see `missing`. `contradicted`: the inference model is sure that the first quote says otherwise. `unchecked`: anything else. This is the usual verdict, and no fault. */
  verdict: "contradicted" | "supported" | "unchecked" | "unsupported";
  /** The closest passages, best first. Only the verdict says whether the first one bears the claim out. */
  quotes: Quote[];
  /** With `unsupported`: the flags, identifiers, numbers and versions that no source holds, each as it is written in `text`. */
  missing?: string[];
  /** The citations that the model wrote in `text`, in order. Any other brackets are plain text. Absent from an unfinished answer, and from one that an earlier release stored. */
  marks?: Mark[];
}

export interface CommandProvider {
  commands: string[];
}

export interface ConfigInfo {
  path: string;
  vendors: VendorInfo[];
  profiles: string[];
  agents: string[];
  modes: ModeInfo[];
  /** Settings that the organisation has fixed. */
  pinned: SettingName[];
  /** The default of that setting. */
  read?: "off" | "on";
  docs?: DocsSettings;
  /** Changes when a key is stored or erased, which outdates a test. */
  keysRevision?: string;
  warnings: Notice[];
}

export interface ConfigureKeysParams {
  store: KeyStore;
  /** Moves the keys in use too. If that fails, nothing changes. */
  move?: boolean;
}

export interface ConfigureModelsParams {
  /** The NAME of `[models.NAME]`, or `default` for `[model]`. */
  default: string;
}

export interface ConfigureSearchParams {
  default?: string;
  strategy?: Strategy;
  /** An empty list restores the automatic order. */
  order?: string[];
  /** Every chat's default. `auto` unsets it. */
  read?: "auto" | "off" | "on";
}

export interface DaemonStatus {
  version: string;
  pid: number;
  clients: number;
  socket?: string;
  ws?: string;
  tokenFile?: string;
}

/** `query` is a name, such as `httpx.Client`, or a task in words that may name its package. */
export interface DocsParams {
  query: string;
  /** Search only this one. */
  package?: string;
  /** The `file:` URI in which the name stands. Its imports and language are used. */
  document?: string;
  /** Any name. A newer request with the same one cancels this request. */
  slot?: string;
}

/** There is one outcome for each environment that was searched. */
export interface DocsResult {
  results: Result[];
  /** How many of the first results define a name in the query. Those are whole. */
  definitions: number;
  outcomes: Outcome[];
  warnings: Notice[];
}

/** `[docs]` in the user's config file: what the tool `search_docs` searches. Omitted fields stay. */
export interface DocsSettings {
  packages?: boolean;
  /** Names of folder providers. */
  folders?: string[];
}

/** A provider that is not saved. */
export interface Draft {
  kind: Kind;
  vendor?: string;
  baseUrl?: string;
  path?: string;
  /** Files to skip in a folder, as .gitignore patterns. */
  exclude?: string[];
  caFile?: string;
  key?: string;
  /** `user:password` */
  basicAuth?: string;
}

/** `ok` is false if the model could not be run. Until it can, passages are ranked by their words. */
export interface EmbedderStatus {
  /** Left out if no embedder is set. */
  path?: string;
  ok: boolean;
  message?: string;
  fix?: string;
  remedy?: Remedy;
  /** What `embedder/pull` would download, if it can run here. */
  offer?: string;
}

/** An object with no fields. */
export type Empty = Record<string, never>;

/** `attachments` are what the host's own tools found. They become the turn's last sources. */
export interface EndTurnParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  turnId: string;
  text: string;
  /** At most 16, with 1,000,000 characters in all. */
  attachments?: Attachment[];
}

/** A JSON-RPC error. Branch on `data.reason` or `data.remedy`; `message` and `data.fix` are for people. */
export interface Error {
  code: number;
  message: string;
  data: ErrorData;
}

/** `outcomes` comes with a failed search, and `session` with a stale `ifRevision`. */
export interface ErrorData {
  reason: Reason;
  fix?: string;
  remedy?: Remedy;
  outcomes?: Outcome[];
  session?: Session;
}

export interface Experimental {
  sidecar: SidecarCapabilities;
}

/** A page of `History` as Markdown. `next` leads to the text that goes directly before it. */
export interface Export {
  markdown: string;
  next?: string;
}

/** A filter that a provider lacks is named in its outcome's `ignoredFilters`. */
export interface Filters {
  recency?: Recency;
  /** A language tag, such as `de` or `zh-TW`. */
  language?: string;
  /** A two-letter country code. */
  region?: string;
  safeSearch?: boolean;
  /** With `safeSearch`, for a provider that has levels. Left out, it is strict. */
  safeSearchLevel?: "moderate" | "strict";
  /** Each covers its subdomains. */
  includeDomains?: string[];
  /** Each covers its subdomains. */
  excludeDomains?: string[];
}

export interface GetSessionParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  /** Any name. A newer request with the same one cancels this request. */
  slot?: string;
}

export interface Grant {
  action: Action;
  /** `scheme://host[:port]`, or for `web.read` also `*`: every site. */
  origin: string;
  state: "denied" | "granted";
  sessionId?: string;
}

/** The latest messages, oldest first. `next` leads to the page before them. */
export interface History {
  messages: Message[];
  next?: string;
}

export interface HistoryParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  cursor?: string;
}

/** Present only while a folder's index is behind its files. `total` is 0 until they have been counted. */
export interface Indexing {
  done: number;
  total: number;
}

export interface InitializationOptions {
  /** Needed on the WebSocket. */
  token?: string;
  /** The user trusts this workspace. */
  trusted?: boolean;
  /** The client answers `permission/request`. */
  canAsk?: boolean;
  /** The active virtual or conda environment's folder, or empty for none. */
  pythonEnvironment?: string;
}

/** Any other LSP field is accepted and ignored. */
export interface InitializeParams {
  /** `connect` and `serve --stdio` end with this process. */
  processId?: unknown;
  rootUri?: string;
  workspaceFolders?: WorkspaceFolder[];
  initializationOptions?: InitializationOptions;
  clientInfo?: unknown;
  /** LSP's. A client that sends them is offered code actions. */
  capabilities?: unknown;
}

export interface InitializeResult {
  capabilities: Capabilities;
  serverInfo: ServerInfo;
}

export interface KeyStoreStatus {
  store: KeyStore;
  ok: boolean;
  message?: string;
  fix?: string;
  remedy?: Remedy;
}

export interface ListSessionsParams {
  cursor?: string;
  /** Words in the title, messages or attachments. Case and accents are ignored. */
  query?: string;
}

/** One citation as the model wrote it, such as `[1]`, `[1, 2]` or `(Source 3)`. `[1][2]` is two. */
export interface Mark {
  text: string;
  /** Where `text` starts in the message, in UTF-16 code units. */
  start: number;
  /** Each is the `n` of one of the receipt's sources. */
  numbers: number[];
}

export interface Message {
  id: string;
  role: "assistant" | "user";
  /** ISO 8601, in UTC. */
  created: string;
  text: string;
  status?: "answered" | "empty" | "failed" | "interrupted" | "refused" | "sources";
  reason?: Reason;
  fix?: string;
  remedy?: Remedy;
  config?: TurnConfig;
  receipt?: Receipt;
  /** The model's own text, if a marker or a tag was rewritten. */
  original?: string;
  /** The start of `text` that the model wrote before the turn failed. */
  partial?: string;
  /** At most 16, with 1,000,000 characters in all. */
  attachments?: Attachment[];
  /** From `chat/retry`: the chat keeps its earlier answer, and not this one. */
  discarded?: boolean;
}

export interface ModeInfo {
  id: Mode;
  label: string;
}

/** The default comes first. */
export interface ModelList {
  models: ModelStatus[];
  /** The `id` of the model for chats that name none. */
  default?: string;
}

/** With no `id`, the default model. */
export interface ModelParams {
  /** The NAME of `[models.NAME]`, or `default` for `[model]`. */
  id?: string;
}

/** The model as it would be saved; with no field, the saved one. */
export interface ModelProbeParams {
  /** The NAME of `[models.NAME]`, or `default` for `[model]`. */
  id?: string;
  path?: string;
  baseUrl?: string;
  name?: string;
  /** Kept only while the origin is. Empty removes it. */
  key?: string;
  /** The context window, in tokens. */
  context?: number;
  /** Allows `http` on a private network. Kept only while the origin is. */
  allowHttp?: boolean;
  temperature?: number;
  /** The limit of an answer, with its thinking. */
  maxTokens?: number;
  unset?: ("context" | "maxTokens" | "temperature")[];
  /** Any name. A newer request with the same one cancels this request. */
  slot?: string;
}

export interface ModelProbeResult {
  ok: boolean;
  ms: number;
  /** The models that an endpoint offers. */
  names?: string[];
  /** The start of what the model wrote. */
  text?: string;
  /** It `called` a test tool, left it `unused`, or takes no tools and is `routed`. None of these is a failure. */
  tools?: "called" | "routed" | "unused";
  reason?: Reason;
  message?: string;
  fix?: string;
  remedy?: Remedy;
}

export interface ModelStatus {
  state: "failed" | "idle" | "loading" | "none" | "ready";
  /** The NAME of `[models.NAME]`, or `default` for `[model]`. */
  id?: string;
  name?: string;
  path?: string;
  baseUrl?: string;
  context?: number;
  allowHttp?: boolean;
  temperature?: number;
  maxTokens?: number;
  /** A key is sent to its server. */
  hasKey?: boolean;
  reason?: Reason;
  message?: string;
  fix?: string;
  remedy?: Remedy;
}

/** The model that a turn was sent to. A local model file has no `origin`. */
export interface ModelUsed {
  id: string;
  name?: string;
  origin?: string;
}

export interface NameParams {
  name: string;
}

export interface NewToken {
  /** Shown only this once. */
  token: string;
}

/** An HTML or MathML element with a `tag`, or else a run of `text`. No element loads or runs anything. */
export interface Node {
  tag?: string;
  attributes?: Record<string, unknown>;
  children?: Node[];
  text?: string;
  /** In UTF-16 code units: where the source has this `text` letter for letter, or where the first line of this outermost block begins. */
  start?: number;
}

/** A warning: something that did not stop the request, but should be shown to the user. */
export interface Notice {
  code: string;
  message: string;
  fix?: string;
  remedy?: Remedy;
}

export interface OpenPageParams {
  port?: number;
}

/** A result that was to be read after a search. One that `failed` or was `skipped` has a `reason`. */
export interface OpenedPage {
  url: string;
  /** `skipped`: it was not requested. */
  status: "failed" | "read" | "skipped";
  reason?: Reason;
  message?: string;
  fix?: string;
  remedy?: Remedy;
}

/** What happened with one provider in one search. With `indexing` or `skipped`, only part of a folder was searched, and `message` says so in words. */
export interface Outcome {
  provider: string;
  origin?: string;
  /** For installed packages, their folder. `indexing` then counts packages. */
  environment?: string;
  status: "cancelled" | "empty" | "failed" | "ok" | "skipped";
  /** False only if the query was certainly not sent. */
  sent: boolean;
  cached: boolean;
  reason?: Reason;
  message?: string;
  fix?: string;
  remedy?: Remedy;
  httpStatus?: number;
  ms?: number;
  ignoredFilters?: ("excludeDomains" | "includeDomains" | "language" | "recency" | "region" | "safeSearch")[];
  indexing?: Indexing;
  skipped?: SkippedFiles[];
  /** `words` if no embedder took part. `message` says why one failed. */
  rankedBy?: "meaning" | "words";
  vectors?: Vectors;
}

export interface PageAddress {
  /** The page's URL, with a single-use code in its fragment. */
  url: string;
}

export interface PagePass {
  /** What this browser sends as `token` from now on. */
  token: string;
}

export interface PermissionList {
  grants: Grant[];
  rules: RuleInfo[];
}

/** A saved provider, a draft, or both: the draft as it would be saved. Neither means the default. */
export interface ProbeParams {
  name?: string;
  draft?: Draft;
  /** Any name. A newer request with the same one cancels this request. */
  slot?: string;
}

export interface ProbeResult {
  ok: boolean;
  ms: number;
  /** The first stage that failed. */
  stage?: "auth" | "config" | "connect" | "key" | "quota" | "reply" | "tls";
  reason?: Reason;
  message?: string;
  fix?: string;
  remedy?: Remedy;
  httpStatus?: number;
  indexing?: Indexing;
  skipped?: SkippedFiles[];
  vectors?: Vectors;
}

export interface ProviderInfo {
  name: string;
  kind: Kind;
  vendor?: string;
  baseUrl?: string;
  path?: string;
  /** Files to skip in a folder, as .gitignore patterns. */
  exclude?: string[];
  caFile?: string;
  origin?: string;
  /** Basic authentication is sent to it. */
  hasLogin?: boolean;
  available: boolean;
  reason?: Reason;
  message?: string;
  fix?: string;
  remedy?: Remedy;
  /** A folder's documents, if it has been indexed since the daemon started. */
  files?: number;
  indexing?: Indexing;
  skipped?: SkippedFiles[];
  vectors?: Vectors;
}

export interface ProviderList {
  providers: ProviderInfo[];
  default?: string;
  strategy: Strategy;
  /** Who takes part in a search, first to last. */
  order: string[];
}

export interface PulledEmbedder {
  path: string;
}

export interface Question {
  /** The client's request that is waiting for the answer. */
  requestId: number | string;
  sessionId: string;
  action: Action;
  query?: string;
  url?: string;
  /** For `web.read`: the pages that would be opened. */
  urls?: string[];
  /** Every origin that the query or request may be sent to. */
  origins: string[];
  choices: Choice[];
  /** Set if private data would be sent. Grants then do not apply. */
  warning?: string;
}

/** A few sentences, word for word from what the model was given. */
export interface Quote {
  /** The number of the source. */
  n: number;
  text: string;
  /** Links to the quote, by an anchor, a PDF page or a text fragment. */
  url: string;
}

/** A web page, or a `file:` URL inside a folder provider. With `#anchor`, the text starts there. */
export interface ReadParams {
  url: string;
  /** Gives the passages that match it best, in page order. */
  query?: string;
  /** Which part of a long page to return. */
  page?: number;
}

/** One part of a page, as Markdown. It is untrusted text. */
export interface ReadResult {
  title: string;
  /** After any redirects. */
  url: string;
  text: string;
  page: number;
  /** How many parts there are. */
  pages: number;
  warnings: Notice[];
  /** In part 1 of many: the others' headings. */
  outline?: string;
}

/** What really happened in a turn. Sidecar records it, and takes nothing from the model's claims. */
export interface Receipt {
  /** True when a provider answered. */
  searched: boolean;
  via: string[];
  calls: Call[];
  sources: Source[];
  /** The sources quoted for claims that are supported, or have a mark and no flag. */
  cited: number[];
  /** The text of each claim that is `unsupported` or `contradicted`. */
  unsupported: string[];
  warnings: Notice[];
  model?: ModelUsed;
  /** In the order of the text. */
  claims?: Claim[];
  /** `model` if the inference model took part. Absent if nothing was checked. */
  checkedBy?: "model" | "words";
}

/** What would mend a failure. A client that has a control for `kind` offers it; any other shows `fix`. */
export interface Remedy {
  kind: "add_provider" | "allow_http" | "change_address" | "change_folder" | "choose_default_model" | "choose_model" | "choose_provider" | "edit_field" | "enter_key" | "enter_login" | "enter_model_key" | "grant_permission" | "move_login" | "raise_limits" | "raise_temperature" | "remove_checker" | "reset_permission" | "set_ca_file" | "set_checker" | "set_context" | "set_embedder" | "set_model" | "test_provider" | "turn_reading_on" | "turn_sandbox_off" | "use_key_file";
  /** A provider's name, a model's id (left out for the default model), a permission's action, or for `edit_field` the name of a param. */
  target?: string;
}

export interface RenderParams {
  text: string;
}

export interface Rendering {
  blocks: Node[];
}

/** Untrusted text: show it as text, never as markup. Each field except `passages` is one line. */
export interface Result {
  title: string;
  url: string;
  snippet: string;
  published?: string;
  providers: string[];
  /** In page order, if the page was read. */
  passages?: SourcePassage[];
  /** The installed package that it is from. */
  package?: string;
  /** That package's. */
  version?: string;
  /** What a deprecated definition says about that. */
  deprecated?: string;
}

export interface RetryParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  /** Unless the session is at this revision, nothing is done: the error is `conflict`. */
  ifRevision?: number;
}

export interface RuleInfo {
  action: Action;
  host?: string;
  decision: "allow" | "ask" | "deny";
  file: "org" | "project" | "user";
  /** True for an `allow` rule in an untrusted workspace. */
  ignored?: boolean;
}

export interface SaveCheckerParams {
  /** A folder with model.onnx, tokenizer.json and config.json. */
  path: string;
}

export interface SaveEmbedderParams {
  /** A folder with model.onnx and tokenizer.json. */
  path: string;
}

/** A GGUF file's `path`, or an OpenAI-compatible `baseUrl` and `name`. Fields left out are kept. With no `id`, a `path` or `baseUrl` is saved as `default`, which becomes the default model. */
export interface SaveModelParams {
  /** The NAME of `[models.NAME]`, or `default` for `[model]`. */
  id?: string;
  path?: string;
  baseUrl?: string;
  name?: string;
  /** Kept only while the origin is. Empty removes it. */
  key?: string;
  /** The context window, in tokens. */
  context?: number;
  /** Allows `http` on a private network. Kept only while the origin is. */
  allowHttp?: boolean;
  temperature?: number;
  /** The limit of an answer, with its thinking. */
  maxTokens?: number;
  unset?: ("context" | "maxTokens" | "temperature")[];
}

/** Fields left out are kept; a new provider needs `kind`. A changed origin needs its key again. */
export interface SaveProviderParams {
  name: string;
  kind?: Kind;
  vendor?: string;
  baseUrl?: string;
  path?: string;
  /** Files to skip in a folder, as .gitignore patterns. */
  exclude?: string[];
  caFile?: string;
  key?: string;
  /** `user:password` */
  basicAuth?: string;
  unset?: ("baseUrl" | "basicAuth" | "caFile" | "exclude" | "key" | "path" | "vendor")[];
  makeDefault?: boolean;
  /** Removes that provider and its key, and gives this new one its place. */
  replaces?: string;
}

/** With `provider` or `draft`, only that provider is used. Omitted fields come from the session. */
export interface SearchParams {
  query: string;
  /** Chosen by the client. A random value is best. */
  sessionId?: string;
  provider?: string;
  draft?: Draft;
  strategy?: Strategy;
  count?: number;
  filters?: Filters;
  /** Any name. A newer request with the same one cancels this request. */
  slot?: string;
}

export interface SearchResult {
  results: Result[];
  outcomes: Outcome[];
}

export interface SendParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  text: string;
  /** At most 16, with 1,000,000 characters in all. */
  attachments?: Attachment[];
  /** Unless the session is at this revision, nothing is done: the error is `conflict`. */
  ifRevision?: number;
}

export interface ServerInfo {
  name: string;
  version: string;
}

export interface Session {
  sessionId: string;
  /** Increases with each write; 0 for an id never written. */
  revision: number;
  /** True until the first message. */
  provisional: boolean;
  /** The settings that were set explicitly. */
  settings: Settings;
  /** With defaults and the organisation's policy applied. Can change within a revision. */
  effective: Settings;
  title?: string;
  /** True while a turn runs, in any client. */
  answering?: boolean;
  /** True while a client of this daemon has a permission question open for it. */
  asking?: boolean;
  /** It was deleted. Any write would begin a new session under its id. */
  deleted?: boolean;
}

/** The chat with the latest message comes first. */
export interface SessionList {
  sessions: SessionSummary[];
  next?: string;
}

export interface SessionParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
}

export interface SessionSummary {
  sessionId: string;
  title?: string;
  /** ISO 8601, in UTC. */
  updated: string;
  provisional: boolean;
  /** With `query`: the id of the message that matches best. */
  match?: string;
}

export interface SetKeyParams {
  /** A provider, or the name of a credential. */
  name: string;
  key: string;
}

export interface SetPermissionParams {
  action: Action;
  /** `scheme://host[:port]`, or for `web.read` also `*`: every site. */
  origin?: string;
  /** `ask` forgets what is stored. */
  state: "ask" | "denied" | "granted";
  /** Chosen by the client. A random value is best. */
  sessionId?: string;
}

/** A chat's choices. With `search` left out, the agent and the profile decide. */
export interface Settings {
  search?: "off" | "on";
  tools?: boolean;
  profile?: string;
  agent?: string;
  mode?: Mode;
  sandbox?: boolean;
  provider?: string;
  strategy?: Strategy;
  filters?: Filters;
  /** Whether the top results are read. By default, only local files are. */
  read?: "off" | "on";
  /** An `id` from `model/list`. Omit for the default model. */
  model?: string;
}

export interface ShowMessageParams {
  /** LSP's message type: 2 is a warning. */
  type: number;
  message: string;
}

export interface SidecarCapabilities {
  protocol: number;
  methods: string[];
}

/** Files of a folder that could not be searched, for one cause. `examples` names up to three. */
export interface SkippedFiles {
  cause: string;
  count: number;
  examples: string[];
}

/** A result as the model was given it, with the number that cites it. An attachment keeps its number for the whole chat, so a receipt's numbers may have gaps. */
export interface Source {
  title: string;
  url: string;
  snippet: string;
  published?: string;
  providers: string[];
  /** In page order, if the page was read. */
  passages?: SourcePassage[];
  /** The installed package that it is from. */
  package?: string;
  /** That package's. */
  version?: string;
  /** What a deprecated definition says about that. */
  deprecated?: string;
  n: number;
  /** For an attachment of an earlier turn: its user message's `id`. */
  attachedTo?: string;
}

/** A part of a page that a model was given, as Markdown. It is untrusted text. */
export interface SourcePassage {
  text: string;
  /** Links to the passage, if the page has an anchor for it. */
  url: string;
  heading?: string;
}

export interface TextDocumentSync {
  openClose: boolean;
  change: number;
}

export interface TokenInfo {
  name: string;
  /** ISO 8601, in UTC. */
  created: string;
}

export interface TokenList {
  tokens: TokenInfo[];
}

export interface TokenParams {
  /** Says which program has it, such as `open-webui`. */
  name: string;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

/** Send `tools` to the model. It learns of `deferred` ones by name, and loads them with `tool_search`. */
export interface ToolList {
  tools: Tool[];
  deferred: Tool[];
  warnings?: Notice[];
}

export interface ToolResult {
  /** What the model should read. */
  text: string;
  isError: boolean;
  reason?: Reason;
  /** What went wrong, for a person. */
  message?: string;
  fix?: string;
  remedy?: Remedy;
  truncated?: boolean;
  /** The results that are in `text`. */
  results?: Result[];
  outcomes?: Outcome[];
  pages?: OpenedPage[];
}

export interface TrustParams {
  path: string;
  trusted?: boolean;
}

/** The settings and tools of a turn, fixed when its message was accepted. */
export interface TurnConfig {
  /** The session's effective settings. */
  settings: Settings;
  tools: string[];
  deferred: string[];
}

export interface TurnStart {
  turnId: string;
  config: TurnConfig;
  tools: Tool[];
  deferred: Tool[];
  /** Call `web_search` before the model answers. */
  mustSearch: boolean;
  /** The `n` of the turn's first source. Earlier attachments keep the lower ones. */
  firstNumber?: number;
  /** The attachments as numbered sources, for the model to read. */
  attached?: string;
  /** With attachments: a query with their private parts removed. */
  query?: string;
}

export interface UpdateSessionParams {
  /** Chosen by the client. A random value is best. */
  sessionId: string;
  set?: Settings;
  unset?: SettingName[];
  /** Unless the session is at this revision, nothing is done: the error is `conflict`. */
  ifRevision?: number;
  title?: string;
}

/** Present only while the embedder goes through a folder's passages. `total` is 0 until it has begun. */
export interface Vectors {
  done: number;
  total: number;
}

export interface VendorInfo {
  kind: Kind;
  vendor?: string;
  label: string;
  needs: ("baseUrl" | "basicAuth" | "caFile" | "exclude" | "key" | "path" | "vendor")[];
  helpUrl?: string;
}

export interface WorkspaceFolder {
  uri: string;
}
