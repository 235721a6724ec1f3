"""Reading a Jupyter notebook as the Markdown that its cells make."""

import re

import msgspec
from msgspec import Struct

from sidecar.documents.document import Document
from sidecar.documents.plain import read_markdown
from sidecar.protocol.errors import SidecarError

_Lines = str | list[str]


class _Data(Struct):
    """Pictures are not named here, and so are never decoded."""

    plain: _Lines = msgspec.field(default="", name="text/plain")
    markdown: _Lines = msgspec.field(default="", name="text/markdown")


class _Output(Struct):
    text: _Lines = ""
    data: _Data = msgspec.field(default_factory=_Data)
    ename: str = ""
    evalue: str = ""


class _Cell(Struct):
    cell_type: str
    source: _Lines = ""
    outputs: list[_Output] = []


class _Language(Struct):
    name: str = ""


class _Metadata(Struct):
    language_info: _Language = msgspec.field(default_factory=_Language)


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_notebook(source: str) -> Document:
    try:
        notebook = msgspec.json.decode(source, type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        message = "The notebook is broken, or older than format 4."
        raise SidecarError("bad_reply", message, "Save it again in Jupyter.") from error
    blocks = []
    for cell in notebook.cells:
        text = "".join(cell.source)
        blocks.append(
            _fenced(text, notebook.metadata.language_info.name) if cell.cell_type == "code" else text
        )
        for output in cell.outputs:
            failure = output.ename and f"{output.ename}: {output.evalue}"
            if shown := "".join(output.data.markdown) or _fenced(
                "".join(output.text or output.data.plain or failure)
            ):
                blocks.append(f"Output:\n\n{shown}")
    return read_markdown("\n\n".join(blocks))


def _fenced(code: str, language: str = "") -> str:
    fence = max(re.findall("```+", code), key=len, default="``") + "`"
    return f"{fence}{language}\n{code}\n{fence}" if code.strip() else ""
