"""A scripted OpenAI-compatible endpoint.

with FakeModel() as model:
    home.add(model.toml())
    model.script(calls("web_search", query="tides"), says("High tide ", "is at six."))
    gate = threading.Event()
    model.script(says("This comes at once, ", gate, "and this after gate.set()."))
    model.script(says("Half an ans", DIES), json_reply({"error": "Overloaded"}, 503))
    ...
    assert model.bodies[0]["messages"][-1]["role"] == "user"

Unscripted, it repeats the first search result that it was given, or else says HELLO. It is a LoopbackServer,
so it can also be held. Only requests for an answer are scripted, held and kept in `requests`. The others go
to `asides`: a query is written as `query`, and routing (with `calls_tools=False`) follows `wants_search`.
"""

import json
import re
import threading

from tests.support.http_server import PATIENCE, LoopbackServer, Reply, json_reply, stream

HELLO = "Hello from the model."
DIES = object()  # Among the pieces of a reply: the connection breaks here.


def event(delta, finish_reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice]})}\n\n"


def says(*pieces, finish_reason="stop"):
    """Each piece is a delta's text, a threading.Event to wait for, or DIES."""

    def events():
        for piece in pieces:
            if piece is DIES:
                raise ConnectionResetError
            if isinstance(piece, threading.Event):
                yield from _keep_alive_until(piece)
            else:
                yield event({"content": piece})
        yield event({}, finish_reason) + "data: [DONE]\n\n"

    return lambda request: stream(events())


def calls(tool, **arguments):
    """One tool call, with its arguments split over two events, as servers send them."""
    written = json.dumps(arguments)
    opening = {"index": 0, "id": "call_1", "function": {"name": tool, "arguments": written[:5]}}
    rest = {"index": 0, "function": {"arguments": written[5:]}}
    events = [event({"tool_calls": [opening]}), event({"tool_calls": [rest]}), event({}, "tool_calls")]
    return stream([*events, "data: [DONE]\n\n"])


def _keep_alive_until(gate, pause=0.05):
    """Writing is how the server learns that its client has left."""
    for _ in range(int(PATIENCE / pause)):
        if gate.wait(pause):
            return
        yield ": waiting\n\n"


class FakeModel(LoopbackServer):
    name = "fake-model"

    def __init__(self, *, key=None, calls_tools=True):
        super().__init__()
        self.key = key
        self.calls_tools = calls_tools
        self.query = ""
        self.wants_search = True
        self.asides = []

    @property
    def base_url(self):
        return f"{self.url}/v1"

    @property
    def bodies(self):
        return [request.json for request in self.requests]

    def toml(self, context=4096):
        """The config file's [model] table."""
        return f'[model]\nbase_url = "{self.base_url}"\nname = "{self.name}"\ncontext = {context}\n'

    def respond(self, request):
        result = re.search(
            r"^\[\d+\] .*\n.*\n(?!</)(.+)", request.json["messages"][-1]["content"], re.MULTILINE
        )
        return says(*re.findall(r"\S+ ?", result[1] if result else HELLO))(request)

    def _reply_to(self, request, connection):
        if aside := self._aside(request):
            self.asides.append(request)
            return aside
        return super()._reply_to(request, connection)

    def _aside(self, request):
        if self.key and request.headers.get("authorization") != f"Bearer {self.key}":
            return json_reply({"error": {"message": "Incorrect API key provided."}}, 401)
        if request.path == "/v1/models":
            return json_reply({"data": [{"id": self.name}]})
        if request.path == "/props" and not self.calls_tools:
            return json_reply({"chat_template_caps": {"supports_tools": False}})
        if request.path != "/v1/chat/completions":
            return Reply(404)
        if request.json.get("model") != self.name:
            return json_reply({"error": {"message": "The model was not found."}}, 404)
        asked = request.json["messages"][-1]["content"]
        if asked.endswith("\nFull question:"):
            return says(self.query)(request)
        if asked.endswith("\nSource:"):
            return says("Google" if self.wants_search else "Textbook")(request)
        return None
