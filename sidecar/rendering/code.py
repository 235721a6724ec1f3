"""A block of code, highlighted by Pygments. Its text is never changed."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from sidecar.protocol.markdown import Node
from sidecar.rendering.places import Places

_MAX_HIGHLIGHTED_CHARS = 20_000
_MAX_LANGUAGE_CHARS = 30
# The first that a token belongs to gives its class.
_CLASSES = {
    Token.Comment.Preproc: "keyword",
    Token.Comment: "comment",
    Token.Generic.Prompt: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Tag: "keyword",
    Token.String: "string",
    Token.Number: "number",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
    Token.Name.Builtin: "name",
    Token.Name.Decorator: "name",
    Token.Name.Attribute: "name",
    Token.Generic.Inserted: "inserted",
    Token.Generic.Deleted: "deleted",
}


def code_block(code: str, info: str, places: Places) -> Node:
    """`info` is what follows the opening fence."""
    code = code.removesuffix("\n")
    language = "".join(info.split()[:1])[:_MAX_LANGUAGE_CHARS]
    children: list[Node] = []
    for name, text in _pieces(code, language):
        # Line by line, because a list or a quote puts its own prefix before each line of the source.
        runs = tuple(map(places.run, text.splitlines(keepends=True)))
        children += [Node(tag="span", attributes={"class": name}, children=runs)] if name else runs
    return Node(
        tag="pre",
        attributes={"data-language": language} if language else None,
        children=(Node(tag="code", children=tuple(children)),),
    )


def _pieces(code: str, language: str) -> Iterator[tuple[str, str]]:
    """Stretches of the code, each with its class or with none."""
    lexer = _lexer(language) if len(code) <= _MAX_HIGHLIGHTED_CHARS else None
    tokens = list(lexer.get_tokens(f"{code}\n")) if lexer else []
    if "".join(text for _, text in tokens) != f"{code}\n":  # Some lexers drop or rewrite text.
        tokens = [(Token.Text, code)]
    left = len(code)
    for name, group in groupby(tokens, key=lambda token: _class_of(token[0])):
        if text := "".join(text for _, text in group)[:left]:
            left -= len(text)
            yield name, text


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _class_of(kind: _TokenType) -> str:
    return next((name for family, name in _CLASSES.items() if kind[: len(family)] == family), "")
