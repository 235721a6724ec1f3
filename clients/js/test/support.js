// These tests need a `sidecar` on PATH and a home of their own: `pytest tests/clients/js` provides both.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";

import { Client, SessionScope } from "../src/index.js";
import { processTransport } from "../src/node.js";

assert.ok(
  process.env.SIDECAR_HOME,
  "Run these through pytest, which keeps them away from your own settings.",
);

/** A line to the real daemon whose messages can be held back, and then delivered in any order. */
export class Line {
  sent = [];
  #held = [];
  #holds = () => false;
  #receiver;
  #channel;
  #arrived = () => {};

  transport = async (receiver) => {
    this.#receiver = receiver;
    const message = (message) => {
      if (!this.#holds(message)) return receiver.message(message);
      this.#held.push(message);
      this.#arrived();
    };
    const channel = (this.#channel = await processTransport()({ ...receiver, message }));
    const send = (message) => {
      this.sent.push(message);
      channel.send(message);
    };
    return { ...channel, send };
  };

  /** Holds back every message that `action` causes, and resolves to the replies once `count` have come. */
  async intercept(count, action) {
    this.#holds = () => true;
    action();
    const replies = () => this.#held.filter(({ method }) => !method);
    while (replies().length < count) await new Promise((resolve) => (this.#arrived = resolve));
    const caught = replies().sort((a, b) => a.id - b.id);
    this.#holds = () => false;
    this.#held = [];
    return caught;
  }

  async deliver(message) {
    this.#receiver.message(message);
    await new Promise(setImmediate);
  }

  cut() {
    this.#channel.close();
    this.#receiver.closed();
  }
}

export async function connect(t, options = {}) {
  const line = new Line();
  const client = new Client({ transport: line.transport, ...options });
  t.after(() => client.close());
  await client.connect();
  return { client, line };
}

/** A scope on a new session, with every value of `search` that it has shown since. */
export async function boundScope(t, options) {
  const { client, line } = await connect(t, options);
  const scope = new SessionScope(client);
  const id = randomUUID();
  await scope.bind(id);
  const shown = [];
  scope.onChange(() => {
    const search = scope.session?.effective.search;
    if (search !== shown.at(-1)) shown.push(search);
  });
  return { client, line, scope, id, shown };
}

export function until(scope, isDone) {
  return new Promise((resolve) => {
    const look = () => isDone() && resolve();
    scope.onChange(look);
    look();
  });
}

export function untilState(client, state) {
  return new Promise((resolve) => client.on("state", (now) => now === state && resolve()));
}

/** Replaces a file in one step, as an editor does. */
export function replace(path, text) {
  writeFileSync(`${path}.draft`, text);
  renameSync(`${path}.draft`, path);
}
