// Writes src/protocol.d.ts from the daemon's schema. With --check, only says whether it is current.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const TARGET = new URL("../src/protocol.d.ts", import.meta.url);
const CHECKOUT = new URL("../../../", import.meta.url);
const CHECKOUT_PYTHON = fileURLToPath(new URL(".venv/bin/python", CHECKOUT));

// The schema writes each enumeration out in place. These get a name, after the field that defines them.
const NAMED = {
  Action: "Question.action",
  Choice: "Answer.choice",
  KeyStore: "KeyStoreStatus.store",
  Kind: "Draft.kind",
  Mode: "Settings.mode",
  Reason: "ErrorData.reason",
  Recency: "Filters.recency",
  SettingName: "ConfigInfo.pinned",
  Strategy: "Settings.strategy",
};

const python = existsSync(CHECKOUT_PYTHON) ? CHECKOUT_PYTHON : "python3";
const schema = JSON.parse(
  execFileSync(python, ["-m", "sidecar.protocol.schema"], { cwd: CHECKOUT, encoding: "utf8" }),
);

const namesByUnion = new Map(
  Object.entries(NAMED).map(([name, path]) => {
    const [owner, field] = path.split(".");
    const node = schema.$defs[owner].properties[field];
    return [union((node.items ?? node).enum), name];
  }),
);

/** @param {unknown[]} values */
function union(values) {
  return values.map((value) => JSON.stringify(value)).join(" | ");
}

/**
 * @param {any} node
 * @returns {string}
 */
function typeOf(node) {
  if (node.$ref) return node.$ref.split("/").at(-1);
  if (node.enum) return namesByUnion.get(union(node.enum)) ?? union(node.enum);
  if (node.anyOf) return node.anyOf.map(typeOf).join(" | ");
  if (node.type === "array") return typeOf(node.items).replace(/.*\|.*/, "($&)") + "[]";
  if (node.type === "object") return "Record<string, unknown>";
  if (node.type === "integer") return "number";
  if (["string", "number", "boolean", "null"].includes(node.type)) return node.type;
  if (!node.type) return "unknown";
  throw new Error(`No TypeScript type for ${JSON.stringify(node)}`);
}

/**
 * @param {string | undefined} text
 * @param {string} indent
 */
function comment(text, indent) {
  return text ? `${indent}/** ${text.replace(/\s+/g, " ")} */\n` : "";
}

/**
 * @param {string} name
 * @param {string | undefined} description
 * @param {[member: string, description?: string][]} members
 */
function declaration(name, description, members) {
  const body = members.map(([member, about]) => `${comment(about, "  ")}  ${member};\n`).join("");
  const type = body ? `interface ${name} {\n${body}}` : `type ${name} = Record<string, never>;`;
  return `${comment(description, "")}export ${type}\n`;
}

/** @param {[string, any]} definition */
function struct([name, { description, properties, required }]) {
  return declaration(
    name,
    description,
    Object.entries(properties).map(([field, node]) => [
      `${field}${required.includes(field) ? "" : "?"}: ${typeOf(node)}`,
      node.description,
    ]),
  );
}

/**
 * @param {string} name
 * @param {Record<string, any>} methods
 * @param {string} sender
 */
function methodTable(name, methods, sender) {
  const sent = Object.entries(methods).filter(([, method]) => method.sender === sender);
  return declaration(
    name,
    undefined,
    sent.map(([method, { params, result, summary }]) => [
      `"${method}": ${result ? `{ params: ${typeOf(params)}; result: ${typeOf(result)} }` : typeOf(params)}`,
      summary,
    ]),
  );
}

const text = [
  "// Generated from `sidecar schema` by `npm run types`. A later daemon may add fields, and values to any union.\n",
  methodTable("Requests", schema.requests, "client"),
  methodTable("ClientNotifications", schema.notifications, "client"),
  methodTable("DaemonNotifications", schema.notifications, "daemon"),
  ...[...namesByUnion].map(([values, name]) => `export type ${name} = ${values};\n`),
  ...Object.entries(schema.$defs).map(struct),
].join("\n");

if (!process.argv.includes("--check")) {
  writeFileSync(TARGET, text);
} else if (readFileSync(TARGET, "utf8") !== text) {
  console.error("js/src/protocol.d.ts is out of date. Run `npm run types` in clients/.");
  process.exitCode = 1;
}
