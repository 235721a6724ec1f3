"""Formulas as one line of text: their own TeX where a page has it, and else their MathML spelt out."""

import re

from selectolax.lexbor import LexborNode

_FORMS = {
    "mfrac": "{}/{}", "msup": "{}^{}", "mover": "{}^{}", "msub": "{}_{}", "munder": "{}_{}",
    "msubsup": "{}_{}^{}", "munderover": "{}_{}^{}", "mroot": "{}^(1/{})",
}  # fmt: skip
_LISTS = {
    "msqrt": ("√(", "", ")"),
    "mfenced": ("(", ", ", ")"),
    "mtable": ("[", "; ", "]"),
    "mtr": ("", ", ", ""),
}
_ONE_VALUE = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|.|\([^()]*\)")
_MAX_DEPTH = 40


def formula_of(math: LexborNode) -> str:
    tex = math.css_first("annotation[encoding*=tex i]")
    return math.attributes.get("alttext") or (tex and tex.text()) or _spelt(math, 0)


def _spelt(node: LexborNode, depth: int) -> str:
    children = [child for child in node.iter() if child.is_element_node]
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > _MAX_DEPTH:
        return f" {node.text()} " if node.tag == "mtext" else node.text().strip()
    parts = [_spelt(child, depth + 1) for child in children]
    if (form := _FORMS.get(node.tag or "")) and form.count("{}") == len(parts):
        # The spaces keep 1½ from reading as 11/2.
        return f" {form.format(*map(_grouped, parts))} "
    opening, between, closing = _LISTS.get(node.tag or "", ("", "", ""))
    return opening + between.join(parts).strip() + closing


def _grouped(part: str) -> str:
    return part.strip() if _ONE_VALUE.fullmatch(part.strip()) else f"({part.strip()})"
