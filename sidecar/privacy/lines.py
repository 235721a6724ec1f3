"""Telling a line that a person wrote from one of code, config or a program's output."""

import re

from sidecar.privacy.errors import LOG_LINE, is_error_line
from sidecar.privacy.public import is_public_name
from sidecar.privacy.shapes import QUOTED, full_names_in

_STUDIED_CHARS = 400
# These are pasted even as a whole message.
_ALWAYS_PASTED = re.compile(
    r"""  Traceback\ \(most | File\ "[^"]++",\ line\ \d | at\ \S++\ ?\(\S+:\d++(?::\d++)?\)$
        | (?:\(\S++\)\ )?\[?[\w.-]++@[\w.-]++[:\ ]\S*?\ ?[$\#%](?:\ |$) | (?:PS\ )?[A-Z]:\\[^>]*+> | >>>[ ]
        | (?:(?:export|set|ENV)\ )?(?:[A-Za-z_][\w.-]++=(?:"[^"]*+"|'[^']*+'|[^\s"']++)(?:[\ ;]++|$))++$
        | (?:await\ )?[^\W_]++[._][\w$.]++\((?=.*["',])[^?]*\);?$
        | [{\[]\s*+[{\["'].*: | (?:SELECT\ .+\ FROM|INSERT\ INTO|UPDATE\ \S++\ SET|DELETE\ FROM)\ .*[=;(]
        | select\ .+\ from\ \S++\ where\ [^?]*=[^?]*$""",
    re.VERBOSE,
)
# Among other lines, these are too. Alone, each could be a terse question.
_PASTED_AMONG_LINES = re.compile(
    r"""  [$%❯➜>]\ | [{}\[\]<)|@/\\] | \#[!a-z] | --\ | ([-=_*+"'~^])\1\1 | diff\ -- | [+-]\t
        | (?:[\w$*&:<>,\[\]]++\ ){0,3}[\w$.\[\]"'-]++\ ?(?:[-+*/|:]?=(?!=)|<-)
        | (?:-\ )?["']?[a-z_][\w.-]*+["']?:(?:\ ++\S++(?:\ \S++){0,2})?$ | [A-Z][A-Z_]++:[ ]
        | (?:ERROR|FATAL|WARN(?:ING)?|INFO|DEBUG)[ ]
        | (?:git|npm|pip|docker|kubectl|cargo|sudo|ssh|cd)
            (?:\ (?!(?:vs|or|and|to|in|is|the|for|with)\ )\S++){1,5}$
        | (?:import|package|using|use)\ [\w.:{*]++(?:\ as\ \w++|,.*|\ .*["'])?;?$ | from\ \S++\ import[ ]
        | (?:\w++\ ){0,3}[\w$.:>!-]++\(.*[(),:]$ | (?:class|def|module)\ [\w:.]++(?::|\ <.*)?$
        | (?:if|elif|for|while|with|else|try|except)\b.*[.(\[=<>_].*:$ | (?:else|try|finally):$ | end$
        | (?:SELECT|FROM|WHERE|INSERT|UPDATE|CREATE|ALTER|JOIN|RUN|COPY|WORKDIR|GET|POST|Host(?:Name)?)[ ]
        | (?i:select\ .+\ from\ \S++(?:$|\ where\ )) | from\ \w++;?$
        | [a-z][\w.-]*+(?:\ \S++){0,3}?\ (?:--?[a-zA-Z]|\S*[/@]\w) | \S++:\d++[:)] | \S*[/\\_]\S*$
        | .*(?:[{};\\]$|\t|\S\ {3,}\S|\ \|\ |\S,[^\s,][^,]*+,\S)""",
    re.VERBOSE,
)
_LINK = re.compile(r"https?://\S++")
_LABELLED = re.compile(r"(?:[A-Z][\w-]*+(?: \w++)?): ++\S")
_LIST_ITEM = re.compile(r"\s*+(?:[-*•]|\d{1,2}[.)]) ")
_STATEMENT = re.compile(
    r"""  (?:[a-z][\w<>*&]*+\ ){0,2}[\w$.\[\]"']++(?::\ \w++)?\ [-+*/:]?=\ \S
        | (?:async\ )?(?:def|class|for|if|while|with|function|fn|func|public|private)\ .*[(.].*[:;{})]$
        | (?:def|for|if|while)\ [^:]*+:\ .*[(.] | (?:SELECT|INSERT|UPDATE|DELETE)\ .*\ (?:WHERE|VALUES)[ ]
        | .*[(=].*[;{]$ | (?:[A-Z_]++=\S++\ ){1,20}[A-Z_]++=\S++$""",
    re.VERBOSE,
)
_CALL = re.compile(r"(?:await )?[\w$.:]++\(.*\)$")
_PLAIN_WORDS = re.compile(r"(?<!\S)(?:[^\W\d_][^\W\d_]*+(?:['’][a-z]++)?,? ){3}[^\W\d_]++(?![^\s.?!,:])")
_COMMENT = re.compile(r" (?:#|//|--) .*")
# Such as "sort this by date".
_COMMAND = re.compile(r"[A-Za-z]++ (?:this|these|it|the above)(?: [A-Za-z]++){0,6}")
_ADDRESSES_THE_READER = re.compile(
    r"(?i)(?:why|what|how|where|when|which|who|is|are|does|do|can|could|should|would|any|please|help|explain"
    r"|fix|tell|review|summari[sz]e|translate|search|thanks|hi|hello|i|my|we|our|here|got|getting|but)\b(?![-_.=(:])"
)


def is_pasted(line: str, *, among_lines: bool) -> bool:
    is_indented = line.startswith(("  ", "\t")) and not _LIST_ITEM.match(line)
    line = line.strip()[:_STUDIED_CHARS]
    if _ALWAYS_PASTED.match(line) or is_log(line) or is_error_line(line) or is_statement(line):
        return True
    if not among_lines or not line or _LINK.fullmatch(line):
        return False
    return is_indented or (bool(_PASTED_AMONG_LINES.match(line)) and not _is_a_question(line))


def is_log(line: str) -> bool:
    return bool(LOG_LINE.match(line))


def is_statement(text: str) -> bool:
    """Code with enough of its own names to say something about its author, unlike `x = y + 1`."""
    text = text[:_STUDIED_CHARS]
    if _CALL.match(text) and full_names_in(text):
        return True
    if not _STATEMENT.match(text) or _PLAIN_WORDS.search(_COMMENT.sub("", QUOTED.sub('""', text))):
        return False
    names = set(re.findall(r"[^\W\d]\w{2,}", text))
    return sum(not is_public_name(name) for name in names) >= 3 and not _is_a_question(text)


def is_a_record(*lines: str) -> bool:
    """Labelled lines about someone, such as a form's fields or a letter's headers."""
    starts = [line[:_STUDIED_CHARS] for line in lines]
    is_labelled = all(_LABELLED.match(line) and not _is_a_question(line) for line in starts)
    return is_labelled and any(full_names_in(line) or "@" in line for line in starts)


def is_list_item(line: str) -> bool:
    return bool(_LIST_ITEM.match(line))


def speaks(line: str) -> bool:
    """Beside pasted text, a line is the user's only if it asks, or addresses the reader."""
    line = line.rstrip()
    is_addressed = (
        line.endswith(("?", "？")) or _ADDRESSES_THE_READER.match(line.lstrip()) or _COMMAND.fullmatch(line)
    )
    return bool(is_addressed) and not is_pasted(line, among_lines=True)


def introduces(line: str) -> bool:
    return line.rstrip().endswith((":", "：")) and not is_pasted(line, among_lines=True)


def _is_a_question(line: str) -> bool:
    is_a_sentence = _ADDRESSES_THE_READER.match(line) and re.match(r"[^\W_]++(?:['’]\w++)?,? [^\s=:(]", line)
    return bool(is_a_sentence or (re.search(r"[\w`)\"'][?？]$", line) and not line.startswith(("/", "#"))))
