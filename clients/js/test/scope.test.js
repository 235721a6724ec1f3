import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { afterEach, test } from "node:test";

import { SessionScope } from "../src/index.js";
import { boundScope, connect, replace, until, untilState } from "./support.js";

const CONFIG = `${process.env.SIDECAR_HOME}/config.toml`;
const POLICY = process.env.SIDECAR_ORG_POLICY;

afterEach(() => {
  replace(CONFIG, "");
  replace(POLICY, "");
});

test("a choice is pending, and not shown, until it is confirmed", async (t) => {
  const { line, scope, shown } = await boundScope(t);
  const [reply] = await line.intercept(1, () => scope.update({ search: "on" }));
  assert.deepEqual([shown, scope.pending], [[], { search: "on" }]);
  await line.deliver(reply);
  assert.deepEqual([shown, scope.pending], [["on"], {}]);
  await scope.update({ search: null });
  assert.deepEqual(scope.session.settings, {});
});

test("of two opposite writes the second wins, though its reply comes first", async (t) => {
  const { client, line, scope, id, shown } = await boundScope(t);
  const [on, off] = await line.intercept(2, () => {
    scope.update({ search: "on" });
    scope.update({ search: "off" });
  });
  assert.deepEqual(scope.pending, { search: "off" });
  await line.deliver(off);
  assert.deepEqual(scope.pending, {}, "the older choice is no longer what is being waited for");
  await line.deliver(on);
  assert.deepEqual(shown, ["off"]);
  assert.equal((await client.request("session/get", { sessionId: id })).settings.search, "off");
});

test("a stale read does not undo a write", async (t) => {
  const { line, scope, id, shown } = await boundScope(t);
  await scope.update({ search: "off" });
  const [stale] = await line.intercept(1, () => scope.bind(id));
  await scope.update({ search: "on" });
  await line.deliver(stale);
  assert.deepEqual(shown, ["off", "on"]);
});

test("of two reads of one revision, the later wins", async (t) => {
  const { line, scope, id, shown } = await boundScope(t);
  const [stale] = await line.intercept(1, () => scope.bind(id));
  replace(CONFIG, '[defaults]\nsearch = "off"');
  await until(scope, () => scope.session.effective.search === "off");
  await line.deliver(stale);
  assert.deepEqual(shown, ["off"]);
});

test("a late reply for the previous session does not reach the next", async (t) => {
  const { line, scope, id, shown } = await boundScope(t);
  await scope.update({ tools: false }); // Its next revision is higher than the other session's.
  const { signal } = scope;
  const [late] = await line.intercept(1, () => scope.update({ search: "on" }));
  const next = randomUUID();
  await scope.bind(next);
  assert.deepEqual([signal.aborted, scope.pending], [true, {}]);
  await scope.update({ search: "off" });
  await line.deliver(late);
  assert.deepEqual([scope.session.sessionId, shown], [next, ["off"]]);
  await scope.bind(id);
  assert.deepEqual(scope.session.settings, { search: "on", tools: false });
});

test("a late failure for the previous session is not the next one's error", async (t) => {
  const { line, scope } = await boundScope(t);
  const [failure] = await line.intercept(1, () => scope.update({ search: "perhaps" }));
  assert.ok(failure.error);
  await scope.bind(randomUUID());
  await line.deliver(failure);
  assert.equal(scope.error, undefined);
});

test("a provisional session's defaults do not replace a choice made before they came", async (t) => {
  const { line, scope, shown } = await boundScope(t);
  replace(CONFIG, '[defaults]\nsearch = "off"');
  const [defaults] = await line.intercept(1, () => scope.bind(randomUUID()));
  const { provisional, revision, effective } = defaults.result;
  assert.deepEqual([provisional, revision, effective.search], [true, 0, "off"]);
  await scope.update({ search: "on" });
  await line.deliver(defaults);
  assert.deepEqual(shown, ["on"]);
});

test("a failed write is reported, and leaves the confirmed value", async (t) => {
  const { scope } = await boundScope(t);
  replace(POLICY, "[policy]\nsandbox = true");
  await scope.update({ search: "on" });
  assert.equal(await scope.update({ search: "off", sandbox: false }), false);
  assert.equal(scope.error.reason, "forbidden_by_org");
  assert.deepEqual([scope.session.settings, scope.pending], [{ search: "on" }, {}]);
  assert.equal(await scope.update({ search: "off" }), true);
  assert.equal(scope.error, undefined);
});

test("an older write's failure does not taint a newer choice of the same setting", async (t) => {
  const { scope, shown } = await boundScope(t);
  const outcomes = await Promise.all([scope.update({ search: "perhaps" }), scope.update({ search: "on" })]);
  assert.deepEqual([outcomes, shown, scope.error], [[false, true], ["on"], undefined]);
});

test("a choice made while disconnected fails, and is not sent later", async (t) => {
  const { client, line, scope, id, shown } = await boundScope(t);
  await scope.update({ search: "on" });
  line.cut();
  assert.equal(await scope.update({ search: "off" }), false);
  assert.deepEqual([scope.error.reason, scope.pending], ["disconnected", {}]);
  await untilState(client, "open");
  await scope.bind(id);
  assert.deepEqual([shown, scope.error], [["on"], undefined]);
});

test("a write whose reply was lost is not repeated over a newer one", async (t) => {
  const { client, line, scope, id, shown } = await boundScope(t, { reconnect: false });
  await line.intercept(1, () => scope.update({ search: "on" }));
  line.cut();
  const other = await connect(t);
  await other.client.request("session/update", { sessionId: id, set: { search: "off" } });
  await client.connect();
  await until(scope, () => scope.session.revision === 2);
  assert.deepEqual(shown, ["off"]);
  assert.equal(line.sent.filter(({ method }) => method === "session/update").length, 1);
});

test("a scope hears of other clients' writes, even after its twin has left", async (t) => {
  const { client, scope, id, shown } = await boundScope(t);
  const twin = new SessionScope(client);
  await twin.bind(id);
  twin.unbind();
  await client.request("daemon/status", {});
  const other = await connect(t);
  await other.client.request("session/update", { sessionId: id, set: { search: "on" } });
  await until(scope, () => shown.length);
  assert.deepEqual([shown, twin.session], [["on"], undefined]);
});

test("the selection outlives the daemon", async (t) => {
  const { client, scope, id, shown } = await boundScope(t);
  await scope.update({ search: "on" });
  const { pid } = await client.request("daemon/status", {});
  process.kill(pid, "SIGKILL");
  await untilState(client, "lost");
  assert.equal(scope.error.reason, "disconnected");
  await untilState(client, "open");
  await scope.bind(id);
  assert.notEqual((await client.request("daemon/status", {})).pid, pid);
  assert.deepEqual([shown, scope.error], [["on"], undefined]);
});

test("with unlessDeleted, a write passes over changes that it missed, but not over a deletion", async (t) => {
  const { client, line, scope, id } = await boundScope(t);
  await line.intercept(1, () =>
    client.request("session/update", { sessionId: id, title: "T" }).catch(() => {}),
  );
  const writes = ["on", "off"].map((search) => scope.update({ search }, { unlessDeleted: true }));
  assert.deepEqual(await Promise.all(writes), [true, true]);
  assert.deepEqual(scope.session.settings, { search: "off" });

  await line.intercept(1, () => client.request("session/delete", { sessionId: id }).catch(() => {}));
  for (const isKnown of [undefined, true]) {
    assert.equal(scope.session.deleted, isKnown);
    assert.equal(await scope.update({ mode: "search" }, { unlessDeleted: true }), false);
  }
  assert.equal((await client.request("session/get", { sessionId: id })).deleted, true);
});
