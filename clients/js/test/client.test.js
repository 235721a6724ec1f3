import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";

import { Client, SidecarError } from "../src/index.js";
import { processTransport } from "../src/node.js";
import { connect } from "./support.js";

function search(client, options) {
  const params = { sessionId: randomUUID(), name: "web_search", arguments: { query: "tides" } };
  return client.request("tools/call", params, options);
}

test("an error has a reason and a fix", async (t) => {
  const { client } = await connect(t);
  const error = await client.request("no/such", {}).catch((error) => error);
  assert.ok(error instanceof SidecarError);
  assert.equal(error.reason, "unknown_method");
  assert.match(error.fix, /initialize/);
});

test("a long message in any script arrives whole", async (t) => {
  const { client } = await connect(t);
  const [sessionId, text] = [randomUUID(), "žluť🐎".repeat(50_000)];
  await client.request("turn/begin", { sessionId, text });
  assert.equal((await client.request("session/history", { sessionId })).messages[0].text, text);
});

test("each turn gets its own events", async (t) => {
  const { client } = await connect(t, { ask: async () => "once" });
  const turn = async (mode) => {
    const [sessionId, events] = [randomUUID(), []];
    await client.request("session/update", { sessionId, set: { mode } });
    const onEvent = (event) => events.push(event);
    const answer = await client.request("chat/send", { sessionId, text: "Tides" }, { onEvent });
    assert.deepEqual(new Set(events.map((event) => event.sessionId)), new Set([sessionId]));
    return [answer.receipt.searched, [...new Set(events.map(({ type }) => type))]];
  };
  assert.deepEqual(await Promise.all([turn("search"), turn("brainstorm")]), [
    [true, ["accepted", "call", "sources", "delta"]],
    [false, ["accepted", "delta"]],
  ]);
});

for (const [name, ask] of [
  ["is missing", undefined],
  ["is dismissed", async () => undefined],
  ["fails", () => Promise.reject(new Error("No window."))],
]) {
  test(`a prompt that ${name} allows nothing`, async (t) => {
    const { client } = await connect(t, { ask });
    assert.equal((await search(client)).reason, "not_permitted");
  });
}

for (const reason of ["cancelled", "disconnected"]) {
  test(`a question is withdrawn when its request is ${reason}`, async (t) => {
    const stop = new AbortController();
    let withdrawal;
    const ask = (question, withdrawn) => {
      withdrawal = once(withdrawn, "abort");
      if (reason === "cancelled") stop.abort();
      else line.cut();
      return withdrawal.then(() => "always");
    };
    const { client, line } = await connect(t, { ask });
    await assert.rejects(search(client, { signal: stop.signal }), { reason });
    await withdrawal;
    await client.connect();
    assert.deepEqual((await client.request("permission/list", {})).grants, []);
  });
}

test("a missing command is named, with the fix", async () => {
  const client = new Client({ transport: processTransport("./no-such-sidecar"), reconnect: false });
  await assert.rejects(client.connect(), {
    reason: "disconnected",
    message: /no-such-sidecar/,
    fix: /Install/,
  });
  assert.equal(client.state, "lost");
});

test("a process that dies is quoted", async () => {
  const client = new Client({ transport: processTransport("sidecar", ["--nonsense"]), reconnect: false });
  await assert.rejects(client.connect(), { message: /exit status 2.*--nonsense/s });
});

test("a closed client refuses requests, and can be opened again", async (t) => {
  const { client } = await connect(t);
  const inFlight = client.request("daemon/status", {});
  client.close();
  await assert.rejects(inFlight, { reason: "disconnected" });
  await assert.rejects(client.request("daemon/status", {}), { reason: "disconnected" });
  assert.equal((await client.connect()).serverInfo.name, "sidecar");
});
