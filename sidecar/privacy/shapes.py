"""Patterns for the parts of code and errors that belong to one user: values, paths and hosts."""

import re

# An apostrophe after a letter opens no quotation, unless that letter is a string's prefix, as in f'...'.
QUOTED = re.compile(
    r"""
      (?<!\w) [rbfuRBFU]{0,2} '(?P<single>(?:[^'\\\n]|\\.){0,500}+)'
    | "(?P<double>(?:[^"\\\n]|\\.){0,500}+)"
    | `(?P<backticks>[^`'\n]{0,500}+)[`']
    | [‘“«„](?P<curly>[^’”»“\n]{0,500}+)[’”»“]
    """,
    re.VERBOSE,
)
_SEGMENT = r"[^\s/\\:'\"`‘’“”<>|,;()\[\]]{1,100}+"
HOME_PATH = re.compile(
    rf"(?i)(?<![\w.])(?:/(?:home|users)/|[a-z]:\\+users\\+)(?P<user>{_SEGMENT})(?:[/\\]++{_SEGMENT})*+"
)
PATH = re.compile(
    rf"""(?<![\w./\\:-]) (?:
          (?:~|\.\.?|[A-Za-z]:)? (?:[/\\]{{1,2}}+{_SEGMENT})++
        | {_SEGMENT} (?:[/\\]{_SEGMENT})++ (?<![/\\][A-Z]) (?<!and/or)
    ) /?""",
    re.VERBOSE,
)
URL = re.compile(r"\b[a-z][a-z0-9+.-]{1,20}+://[^\s'\"`<>)]++", re.IGNORECASE)
_LABELS = r"(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,8}"
HOST = re.compile(
    rf"""(?<![\w.-]) (?:
          \d{{1,3}}(?:\.\d{{1,3}}){{3}}
        | (?=[0-9a-f:]{{0,39}}::|(?:[0-9a-f]{{1,4}}:){{7}}) (?=[a-f:]{{0,39}}\d)
              [0-9a-f]{{1,4}} (?::[0-9a-f]{{0,4}}){{2,7}}
        | {_LABELS} (?:com|net|org|io|dev|cloud|gov|edu|ai|co
              |eu|uk|de|fr|nl|ch|se|dk|fi|es|cz|ru|jp|cn|kr|au|nz|br|ca|us
              |local|localdomain|internal|intranet|corp|lan|home|arpa|svc|test)
        | (?:(?<=://)|(?<=\w@)|(?<=ENOTFOUND\ )) [a-z0-9][a-z0-9.-]{{2,253}}+ (?!:[^\s/@]*+@)
    ) (?![\w(-]|\.\w)""",
    re.VERBOSE | re.IGNORECASE,
)
# In .env, YAML and shell, a value needs no quotation marks.
NAMED_VALUE = re.compile(
    r"""(?: (?:pass|pwd|secret|token|key|credential|auth|host|server|user)\w{0,30}+
              ["']?+ [ \t]*+ [:=] [ \t]*+
          | --(?:password|token|secret|user|host)[ \t]++ | \b(?:bearer|basic)[ \t]++ | ://[^\s:/@]{1,100}+: )
        (?!Connection\ (?:refused|timed|reset)) (?P<value>[^\s'"`,;()\[\]@]{4,200}+) (?![(\[])""",
    re.VERBOSE | re.IGNORECASE,
)


def inside(quotation: re.Match[str]) -> str:
    return quotation[quotation.lastgroup or 0]
