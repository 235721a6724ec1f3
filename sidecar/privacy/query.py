"""The query that an experienced developer would type: the language or tool, and the error's general part."""

import re
from collections.abc import Sequence

from sidecar.documents.words import is_filler
from sidecar.privacy.errors import language_of, read_output
from sidecar.privacy.general import general_errors
from sidecar.privacy.marks import is_qualified_name
from sidecar.privacy.sensitive import sensitive_in, without
from sidecar.protocol.attachments import Attachment
from sidecar.text import clean_line

_MOST_WORDS = 32
# A longer "word" is data, and the rules for secrets take quadratic time on it.
_MOST_WORD_CHARS = 500
# With an error in the query, words that only ask about it add nothing.
_ASKS_ABOUT_IT = re.compile(
    r"(?i)\W*(?:explain|fix|mean|means|wrong|error|fail|fails|raise|raises|happen|here|get|what['’]s)\W*"
)


def error_in(attachments: Sequence[Attachment]) -> str | None:
    """The language or tool, and the general part of the first error. A diagnostic comes first."""
    for attachment in sorted(attachments, key=lambda each: each.kind != "diagnostic"):
        output = read_output(attachment)
        if general := next((each.text for each in general_errors(output) if each.text), None):
            tool = language_of(attachment) or output.tool or _language_among(attachments)
            return f"{tool} {general}" if tool else general
    return None


def query_about(question: str, attachments: Sequence[Attachment]) -> str:
    """`question` has nothing pasted in it. A guard must still scrub the result."""
    typed = " ".join(word for word in clean_line(question).split() if len(word) <= _MOST_WORD_CHARS)
    asked = without(typed, list(sensitive_in(typed))).split()  # While "my password is" still shows one.
    if error := error_in(attachments):
        words = error.split() + [
            word for word in asked if not (is_filler(word) or _ASKS_ABOUT_IT.fullmatch(word))
        ]
    else:
        language = _language_among(attachments)
        words = [language] if language and language not in question.lower().split() else []
        words += [*(each.text.strip() for each in attachments if is_qualified_name(each)), *asked]
    return clean_line(" ".join(words[:_MOST_WORDS]))


def _language_among(attachments: Sequence[Attachment]) -> str | None:
    return next(filter(None, map(language_of, attachments)), None)
