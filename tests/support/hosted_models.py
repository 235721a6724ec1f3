"""Fakes of servers with thinking models. Each refuses what its vendor is documented or reported to.

All run one model. It thinks for THINKING_TOKENS unless told not to, calls the first tool that it is offered,
repeats the first result that it is given, and completes a follow-up's query as `query`.
"""

import json
import re

from tests.support.fake_model import HELLO, event
from tests.support.http_server import LoopbackServer, Reply, json_reply, stream

THOUGHT = "Let me think this over."
THINKING_TOKENS = 1500
SIGNATURE = "c2lnbmVk" * 1000
STANDARD_FIELDS = {"model", "messages", "stream", "temperature", "max_tokens", "tools", "tool_choice"}


def error(message, status=400):
    return json_reply({"error": {"message": message}}, status)


def own_messages(body):
    return [message for message in body["messages"] if message["role"] == "assistant"]


class Thinker(LoopbackServer):
    """As Ollama and LM Studio serve one: thinking is a field of its own, and can be turned off."""

    query = ""
    thinking_tokens = THINKING_TOKENS

    def toml(self):
        return f'[model]\nbase_url = "{self.url}/v1"\nname = "thinker"\ncontext = 8192\n'

    @property
    def bodies(self):
        return [request.json for request in self.requests if request.path == "/v1/chat/completions"]

    def respond(self, request):
        if request.path != "/v1/chat/completions":
            return Reply(404)
        return self.refusal(request.json) or stream([*self._events(request.json), "data: [DONE]\n\n"])

    def refusal(self, body):
        return None

    def thinks(self, body):
        return body.get("reasoning_effort") != "none"

    def thinking(self):
        return [{"reasoning": THOUGHT[:7]}, {"reasoning": THOUGHT[7:]}]

    def end_of_thinking(self):
        return []

    def call_fields(self):
        return {}

    def _events(self, body):
        if self.thinks(body):
            yield from map(event, self.thinking())
            if body.get("max_tokens", body.get("max_completion_tokens", 10**6)) < self.thinking_tokens:
                yield event({}, "length")
                return
            yield from map(event, self.end_of_thinking())
        last = body["messages"][-1]
        if body.get("tools") and last["role"] == "user":
            tool = body["tools"][0]["function"]
            arguments = json.dumps(dict.fromkeys(tool["parameters"]["required"], "tides"))
            call = {"index": 0, "id": "call_1", "function": {"name": tool["name"], "arguments": arguments}}
            yield event({"tool_calls": [call | self.call_fields()]}, "tool_calls")
        elif last["content"].endswith("\nFull question:"):
            yield event({"content": self.query}, "stop")
        else:
            result = re.search(r"^\[\d+\] .*\n.*\n(.+)", last["content"], re.MULTILINE)
            yield event({"content": result[1] if result else HELLO}, "stop")


class DeepSeek(Thinker):
    """With tools, each earlier message of the model needs its thinking, which for a call must be whole."""

    def thinks(self, body):
        return True

    def thinking(self):
        return [{"content": None, "reasoning_content": piece} for piece in (THOUGHT[:7], THOUGHT[7:])]

    def refusal(self, body):
        if body.get("reasoning_effort") == "none":
            return error("reasoning_effort: unknown variant `none`")
        for message in own_messages(body) if "tools" in body else ():
            sent = message.get("reasoning_content")
            if sent is None or ("tool_calls" in message and sent != THOUGHT):
                return error("The `reasoning_content` in the thinking mode must be passed back to the API.")
        return None


class Gemini(Thinker):
    """It thinks unseen, signs its calls, and wraps an error in a list."""

    def thinks(self, body):
        return True

    def thinking(self):
        return []

    def call_fields(self):
        return {"extra_content": {"google": {"thought_signature": SIGNATURE}}}

    def refusal(self, body):
        calls = [call for message in own_messages(body) for call in message.get("tool_calls", ())]
        if unknown := body.keys() - STANDARD_FIELDS - {"reasoning_effort"}:
            return self.error(f'Invalid JSON payload received. Unknown name "{min(unknown)}".')
        if body.get("reasoning_effort") == "none":
            return self.error("Budget 0 is invalid. This model only works in thinking mode.")
        if any(call.get("extra_content") != self.call_fields()["extra_content"] for call in calls):
            return self.error("Function call is missing a thought_signature in functionCall parts.")
        return None

    @staticmethod
    def error(message):
        return json_reply([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)


class OpenAi(Thinker):
    def thinking(self):
        return []

    def refusal(self, body):
        if "max_tokens" in body:
            return error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if unknown := body.keys() - STANDARD_FIELDS - {"reasoning_effort", "max_completion_tokens"}:
            return error(f"Unknown parameter: '{min(unknown)}'.")
        if body.get("temperature", 1) != 1:
            return error("Unsupported value: 'temperature' does not support that with this model.")
        if "tools" in body and self.thinks(body):
            return error(
                "Function tools with reasoning_effort are not supported in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
        return None


class Mistral(Thinker):
    """Its content is a list of parts, and it refuses unknown fields as Pydantic does."""

    def thinks(self, body):
        return True

    def thinking(self):
        return [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]}]

    def refusal(self, body):
        unknown = body.keys() - STANDARD_FIELDS
        detail = [{"loc": ["body", name], "msg": "Extra inputs are not permitted"} for name in unknown]
        return json_reply({"object": "error", "message": {"detail": detail}}, 422) if unknown else None


class OpenRouter(Thinker):
    """Its signed thinking comes as a list, in pieces."""

    def thinking(self):
        block = {"type": "reasoning.text", "index": 0, "format": "v1"}
        return [
            {"reasoning": THOUGHT[:7], "reasoning_details": [block | {"text": THOUGHT[:7]}]},
            {"reasoning": THOUGHT[7:], "reasoning_details": [block | {"text": THOUGHT[7:]}]},
            {"reasoning_details": [block | {"signature": SIGNATURE}]},
        ]

    def refusal(self, body):
        whole = {
            "type": "reasoning.text",
            "index": 0,
            "format": "v1",
            "text": THOUGHT,
            "signature": SIGNATURE,
        }
        callers = [message for message in own_messages(body) if "tool_calls" in message]
        is_intact = all(message.get("reasoning_details") == [whole] for message in callers)
        return None if is_intact else error("Provider returned error")


class Groq(Thinker):
    """It refuses a field in a message, even one that it sent itself."""

    def thinking(self):
        return [{"reasoning": THOUGHT, "channel": "analysis"}]

    def refusal(self, body):
        if any("channel" in message for message in own_messages(body)):
            return error("'messages.2' : for 'role:assistant' property 'channel' is unsupported")
        return None


class Tagged(Thinker):
    """A server that leaves the thinking in the text."""

    opening, closing = "<think>", "</think>"

    def thinks(self, body):
        return True

    def thinking(self):
        return [{"content": self.opening}, {"content": THOUGHT}]

    def end_of_thinking(self):
        return [{"content": self.closing[:4]}, {"content": self.closing[4:] + "\n\n"}]


class Bracketed(Tagged):
    opening, closing = "[THINK]", "[/THINK]"


class OpenedByTemplate(Tagged):
    opening = ""


class Metered(Thinker):
    """A hosted model that does not think. It counts the limit that is asked for, and `refuses` too much."""

    most_in_an_answer = most_in_all = 10**9
    refuses = (400, "")

    def __init__(self):
        super().__init__()
        self.listed = {}

    def toml(self):
        return super().toml().replace("context = 8192\n", "")

    def respond(self, request):
        if request.path in self.listed:
            return json_reply({"data": [{"id": "another"}, {"id": "thinker", **self.listed[request.path]}]})
        return super().respond(request)

    def thinks(self, body):
        return False

    def refusal(self, body):
        asked, prompt = body.get("max_tokens", 10**6), len(json.dumps(body["messages"])) // 4
        if asked <= self.most_in_an_answer and asked + prompt <= self.most_in_all:
            return None
        status, words = self.refuses
        most = min(self.most_in_an_answer, self.most_in_all)
        return error(words.format(asked=asked, most=most, total=asked + prompt, prompt=prompt), status)


THINKERS = [Thinker, DeepSeek, Gemini, OpenAi, Mistral, OpenRouter, Groq, Tagged, Bracketed, OpenedByTemplate]
