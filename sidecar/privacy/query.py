"""The query that an experienced developer would type: the language or tool, and the error's general part."""

import re
from collections.abc import Iterator, Sequence

from sidecar.documents.words import is_filler
from sidecar.privacy.errors import language_of, read_output
from sidecar.privacy.general import GeneralError, general_errors
from sidecar.privacy.marks import is_qualified_name
from sidecar.privacy.public import Provenance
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


def error_in(attachments: Sequence[Attachment], provenance: Provenance | None = None) -> str | None:
    """The language or tool, and the general part of the first error."""
    for tool, error in _errors_in(attachments, provenance):
        return f"{tool} {error.text}" if tool else error.text
    return None


def library_error_in(attachments: Sequence[Attachment], provenance: Provenance) -> GeneralError | None:
    """The first error, if it is about an installed library."""
    return next((error if error.library else None for _, error in _errors_in(attachments, provenance)), None)


def _errors_in(
    attachments: Sequence[Attachment], provenance: Provenance | None
) -> Iterator[tuple[str | None, GeneralError]]:
    """Each with its language or tool. A diagnostic comes first."""
    for attachment in sorted(attachments, key=lambda each: each.kind != "diagnostic"):
        output, language = read_output(attachment), language_of(attachment)
        for error in general_errors(output, provenance, language):
            if error.text:
                yield language or output.tool or _language_among(attachments), error


def query_about(
    question: str, attachments: Sequence[Attachment], provenance: Provenance | None = None
) -> str:
    """`question` has nothing pasted in it. A guard must still scrub the result."""
    typed = " ".join(word for word in clean_line(question).split() if len(word) <= _MOST_WORD_CHARS)
    asked = without(typed, list(sensitive_in(typed))).split()  # While "my password is" still shows one.
    if error := error_in(attachments, provenance):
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
