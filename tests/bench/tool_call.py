"""A real model's own tool call, through a real Ollama, to a cited answer. See docs/testing.md.

python -m tests.bench.tool_call MODEL.gguf

SmolLM2-1.7B was trained to call tools, but the template in its file leaves them out. So it is given this one.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.chat.helpers import ALLOW
from tests.support.daemon import Home, spawned
from tests.support.model_servers import ollama
from tests.support.vendors import FakeSearxng, Page

TEMPLATE = """\
<|im_start|>system
{{ .System }}{{ if .Tools }}

You have access to the following tools:
<tools>{{ .Tools }}</tools>

To call one, reply in exactly this form, with no other text:
<tool_call>[{"name": "tool_name", "arguments": {"argument": "value"}}]</tool_call>{{ end }}<|im_end|>
{{ range .Messages }}{{ if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
{{ .Content }}

Now answer my question in one sentence, from these results.<|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}{{ if .ToolCalls }}<tool_call>[{{ range .ToolCalls }}\
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}\
]</tool_call>{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
"""
QUESTION = "How many seats does the new ferry MV Sorrel have?"
PAGES = [  # Invented, so that no model can know the answer.
    Page("Fares", "https://example.org/fares", "Bicycles are carried at no charge."),
    Page("New ferry", "https://example.org/ship", "The MV Sorrel has 240 seats."),
]


async def ask(home):
    async with spawned(home) as wire:
        request = wire.send("chat/send", sessionId="s", text=QUESTION)
        while not any(each.get("id") == request for each in wire.received):  # Slower than a test may be.
            await asyncio.sleep(0.5)
        return await wire.result(request)


def main():
    modelfile = f'FROM {Path(sys.argv[1]).absolute()}\nTEMPLATE """{TEMPLATE}"""\nPARAMETER temperature 0'
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeSearxng(lambda query: PAGES) as searx,
        ollama(Path(folder), smol=modelfile) as url,
    ):
        home = Home(Path(folder))
        model = f'[model]\nbase_url = "{url}"\nname = "smol"\ntemperature = 0\nmax_tokens = 100\n'
        home.configure(searx.toml("home"), ALLOW, model)
        answer = asyncio.run(ask(home))
    receipt = answer["receipt"]
    was_routed = any(warning["code"] == "no_tool_calling" for warning in receipt["warnings"])
    print(f"calls: {[(call['tool'], call.get('query')) for call in receipt['calls']]}, routed: {was_routed}")
    quoted = {quote["n"] for claim in receipt["claims"] for quote in claim["quotes"]}
    print(f"{answer['status']}: {answer['text']}\nquoted: {sorted(quoted)}")
    sys.exit(was_routed or quoted != {2})


if __name__ == "__main__":
    main()
