"""An editor's side of LSP, in plain JSON over a Wire."""

from pathlib import Path
from urllib.parse import unquote

URI = "file:///home/ada/shop/app.py"
LITERALS = {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": [""]}}}}
EVERYTHING = {"workDoneProgress": True, "showMessage": {}, "showDocument": {"support": True}}


def span(line, start, last_line, end):
    return {"start": {"line": line, "character": start}, "end": {"line": last_line, "character": end}}


def diagnostic(message, line=0, **fields):
    return {"range": span(line, 0, line, 1), "message": message, **fields}


class Editor:
    def __init__(self, wire):
        self.wire = wire

    async def initialize(self, window=None, encodings=None, text_document=LITERALS, **params):
        general = {"positionEncodings": encodings}
        capabilities = {"window": window, "general": general, "textDocument": text_document}
        self.server = (await self.wire.call("initialize", capabilities=capabilities, **params))[
            "capabilities"
        ]
        return self

    def open(self, text, language="python", uri=URI):
        item = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.wire.notify("textDocument/didOpen", textDocument=item)

    def change(self, *changes, uri=URI):
        document = {"uri": uri, "version": 2}
        self.wire.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    async def actions(self, selected=None, *diagnostics, uri=URI, **context):
        return await self.wire.call(
            "textDocument/codeAction",
            textDocument={"uri": uri},
            range=selected or span(0, 0, 0, 0),
            context={"diagnostics": diagnostics, **context},
        )

    async def titles(self, *place, **options):
        return [action["title"] for action in await self.actions(*place, **options)]

    def choose(self, action, **params):
        command = action["command"]
        return self.wire.send(
            "workspace/executeCommand", command=command["command"], arguments=command["arguments"], **params
        )

    async def asked(self, method, result=None, error=None):
        """Answers the daemon's next request of this kind, and gives its params."""
        request = await self.wire._take(method)
        self.wire.write(
            {"jsonrpc": "2.0", "id": request["id"], **({"error": error} if error else {"result": result})}
        )
        return request["params"]

    async def shown_file(self):
        uri = (await self.asked("window/showDocument", {"success": True}))["uri"]
        return Path(unquote(uri.removeprefix("file://")))

    async def told(self, start):
        """The rest of the next message that starts so."""
        while not (said := (await self.wire.next("window/showMessage"))["message"]).startswith(
            f"Sidecar: {start}"
        ):
            pass
        return said.removeprefix(f"Sidecar: {start}")

    async def told_file(self):
        return Path(await self.told("The result is in "))

    async def progress_ended(self):
        while (await self.wire.next("$/progress"))["value"]["kind"] != "end":
            pass
        return [(each["value"]["kind"], each["value"]["message"]) for each in self.wire.seen("$/progress")]
