"""Several clients act on a few sessions, and must see what a dictionary would show them."""

import asyncio
import itertools

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

CLIENTS = st.integers(0, 2)
SESSIONS = st.sampled_from("ab")
VALUES = {"search": ["on", "off"], "tools": [True, False], "mode": ["chat", "search", "tone"]}
CHANGES = st.fixed_dictionaries(
    {}, optional={name: st.sampled_from([*VALUES[name], None]) for name in VALUES}
)
STEPS = st.lists(st.tuples(st.sampled_from(["get", "update", "delete"]), CHANGES, st.booleans()), max_size=5)


def view(session):
    return session["revision"], None if session.get("deleted") else session["settings"]


class Sessions(RuleBasedStateMachine):
    def __init__(self, daemon, loop, prefix):
        super().__init__()
        self.daemon, self.loop, self.prefix = daemon, loop, prefix
        self.model = {name: (0, {}) for name in "ab"}
        self.states = {name: [] for name in "ab"}
        self.wires = [self.run(daemon.connect()) for _ in range(3)]

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def expect(self, name, verb, changes):
        revision, stored = self.model[name]
        if verb != "get":
            merged = {key: value for key, value in ((stored or {}) | changes).items() if value is not None}
            self.model[name] = (revision + 1, merged if verb == "update" else None)
            self.states[name].append(self.model[name])
        return self.model[name]

    def send(self, wire, name, verb, changes, **params):
        if verb == "update":
            params |= {"set": changes, "unset": [key for key, value in changes.items() if value is None]}
        return wire.send(f"session/{verb}", sessionId=self.prefix + name, **params)

    @rule(client=CLIENTS, name=SESSIONS, steps=STEPS)
    def send_without_waiting(self, client, name, steps):
        async def burst(wire):
            sent = []
            for verb, changes, cancel in steps:
                request = self.send(wire, name, verb, changes)
                if cancel:
                    wire.cancel(request)
                sent.append((request, self.expect(name, verb, changes), cancel and verb == "get"))
            for request, expected, may_be_cancelled in sent:
                reply = await wire.reply(request)
                if "error" in reply:
                    assert may_be_cancelled and reply["error"]["code"] == -32800
                else:
                    assert view(reply["result"]) == expected

        self.run(burst(self.wires[client]))

    @rule(name=SESSIONS, changes=st.lists(CHANGES, min_size=3, max_size=3))
    def race_on_one_revision(self, name, changes):
        async def race():
            requests = [
                self.send(wire, name, "update", change, ifRevision=self.model[name][0])
                for wire, change in zip(self.wires, changes, strict=True)
            ]
            return [await wire.reply(request) for wire, request in zip(self.wires, requests, strict=True)]

        replies = self.run(race())
        (winner,) = [index for index, reply in enumerate(replies) if "result" in reply]
        expected = self.expect(name, "update", changes[winner])
        for reply in replies:
            assert view(reply.get("result") or reply["error"]["data"]["session"]) == expected

    @rule(client=CLIENTS, name=SESSIONS, changes=CHANGES)
    def write_and_vanish(self, client, name, changes):
        async def vanish(wire):
            self.send(wire, name, "update", changes)
            wire.writer.write_eof()
            await wire.closed()
            return await self.daemon.connect()

        self.expect(name, "update", changes)
        self.check_notifications(self.wires[client])
        self.wires[client] = self.run(vanish(self.wires[client]))

    def check_notifications(self, wire):
        for name in "ab":
            heard = [
                view(each)
                for each in wire.seen("session/didChange")
                if each["sessionId"] == self.prefix + name
            ]
            assert all(state in self.states[name] for state in heard)
            assert all(older[0] < newer[0] for older, newer in itertools.pairwise(heard))

    def teardown(self):
        for wire in self.wires:
            for name, expected in self.model.items():
                assert view(self.run(wire.call("session/get", sessionId=self.prefix + name))) == expected
            self.check_notifications(wire)
            self.run(wire.aclose())


async def test_the_daemon_agrees_with_a_simple_model(daemon):
    loop, runs = asyncio.get_running_loop(), itertools.count()
    await asyncio.to_thread(
        run_state_machine_as_test,
        lambda: Sessions(daemon, loop, f"{next(runs)}-"),
        settings=settings(max_examples=30, stateful_step_count=20),
    )
