// The public surface. Node's stdio transport is in `node.js`, and the wire types are in `protocol.d.ts`.

export { Client } from "./client.js";
export { SidecarError } from "./errors.js";
export { SessionScope } from "./scope.js";
export { webSocketTransport } from "./transport.js";

/** @typedef {import("./client.js").Ask} Ask */
/** @typedef {import("./client.js").ClientOptions} ClientOptions */
/** @typedef {import("./scope.js").Changes} Changes */
/** @typedef {import("./transport.js").Transport} Transport */
