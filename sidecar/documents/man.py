"""Reading a manual page, in the `man` or `mdoc` macros, by way of HTML. No macro definition is run."""

import re
from html import escape

from sidecar.documents.document import Document
from sidecar.documents.draft import DocumentDraft
from sidecar.documents.html import add_fragment
from sidecar.documents.plain import read_text
from sidecar.text import clean_text

_IS_ROFF = re.compile(r"^\.(?:TH|SH|Dd|Sh)\b", re.MULTILINE)
_NO_TEXT = re.compile(r"^\.(?:de1?|ig)\b(?s:.*?)(?:^\.\.$|\Z)|^[.']?\\\".*\n?|\\\".*|\\\n", re.MULTILINE)
_REQUEST = re.compile(r"[.'] *(\S*) *(.*)")
_ARGUMENT = re.compile(r'"((?:[^"]|"")*)"?|((?:\\.|\S)+)')
_ESCAPE = re.compile(r"\\(?:([fFmnk*]?)(?:\((..)|\[([^]\n]*)\])|[fFnk*].|s[-+]?\d|[hvw]'[^'\n]*'|(.))")
_CHARACTERS = {
    "-": "-", "e": "\\", "\\": "\\", " ": " ", "~": " ", "0": " ", "'": "'", "`": "`", ".": ".", "rs": "\\",
    "aq": "'", "Aq": "'", "dq": '"', "lq": "“", "rq": "”", 'L"': "“", 'R"': "”", "oq": "‘", "cq": "’",
    "em": "—", "en": "–", "hy": "-", "mi": "-", "bu": "•", "co": "©", "rg": "®", "ti": "~", "ha": "^",
    "ga": "`", "ba": "|", "bv": "|", "mu": "×", "<=": "≤", ">=": "≥", "!=": "≠", "+-": "±", "->": "→",
    "de": "°", "la": "<", "ra": ">", "ul": "_", "sl": "/", "u": "^",
}  # fmt: skip
_TAGS = {
    "PP": "</dl><p>", "P": "</dl><p>", "LP": "</dl><p>", "Pp": "<p>", "sp": "<p>", "br": "<br>",
    "nf": "<pre>", "EX": "<pre>", "Bd": "<pre>", "fi": "</pre>", "EE": "</pre>", "Ed": "</pre>",
    "TS": "<pre>", "TE": "</pre>", "RS": "<section>", "RE": "</section>", "El": "</dl>",
}  # fmt: skip
_HEADINGS = {"SH": "h2", "Sh": "h2", "SS": "h3", "Ss": "h3"}
_ALTERNATING_FONTS = frozenset({"BI", "BR", "IB", "IR", "RB", "RI"})
_NOT_SHOWN = frozenset({"Dd", "Os", "Bl", "Bk", "Ek", "Sm", "PD", "DT", "UC", "IX", "Vb", "Ve", "HP"})
_INLINE_MACRO = re.compile(
    r"\b(?:Ar|Cm|Dq|Dv|Em|Ev|Fa|Fn|Ic|Li|Nm|No|Ns|Oc|Oo|Op|Pa|Pq|Ql|Sq|Sy|Va|Xc|Xo|Xr)\b ?"
)


def read_man(source: str) -> Document:
    """A file that only has such a name, as a rotated log may, is plain text."""
    if not _IS_ROFF.search(source := clean_text(source)):
        return read_text(source)
    html, title, end_of_line = [], "", ""
    for line in _NO_TEXT.sub("", source).split("\n"):
        request = _REQUEST.match(line)
        name = request[1] if request else ""
        words = [_text(quoted or bare) for quoted, bare in _ARGUMENT.findall(request[2])] if request else []
        if name in ("TH", "Dt") and words:
            title = f"{words[0]}({''.join(words[1:2])})"
        elif name in _HEADINGS:
            html.append(f"</pre></dl><{_HEADINGS[name]}>{' '.join(words)}</{_HEADINGS[name]}>")
        elif name in ("TP", "TQ"):
            html.append("</dl><dl><dt>")
            end_of_line = "<dd>"
        elif name in ("IP", "It"):
            term = _mdoc(" ".join(words)) if name == "It" else "".join(words[:1])
            html.append(f"</dl><dl><dt>{term}<dd>" if any(map(str.isalpha, term)) else f"<p>{term} ")
        elif name in _TAGS:
            html.append(_TAGS[name])
        elif not request or (name[:1].isupper() and name not in _NOT_SHOWN):
            text = ("" if name in _ALTERNATING_FONTS else " ").join(words) if request else _text(line)
            if name == "Nd":
                text = f"- {text}"
            elif name == "Nm":
                text = text or title.partition("(")[0].lower()
            is_mdoc = name.istitle() and len(name) == 2
            html.append(
                f"{_mdoc(f'Fl {text}' if name == 'Fl' else text) if is_mdoc else text}\n{end_of_line}"
            )
            end_of_line = ""
    draft = DocumentDraft()
    add_fragment("".join(html), draft)
    return draft.finish(title)


def _text(markup: str) -> str:
    def plain(found: re.Match[str]) -> str:
        name = found[2] or found[3] or found[4] or ""
        if found[1] not in (None, "", "*"):
            return ""
        return chr(int(name[1:], 16)) if re.fullmatch(r"u[0-9A-F]{4}", name) else _CHARACTERS.get(name, "")

    return escape(_ESCAPE.sub(plain, markup), quote=False)


def _mdoc(text: str) -> str:
    return re.sub(r"\bFl ?", "-", _INLINE_MACRO.sub("", text))
