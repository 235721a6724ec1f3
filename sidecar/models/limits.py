"""How many tokens to ask a server for, and what its refusals teach about that.

Hosted servers count the limit that a request asks for, not the answer that it gets: against the model's
maximum, the plan's tokens a minute and the account's credit. So it is modest, and lowered if refused.
"""

import re

from sidecar.models.base import Reply

_USUAL_ANSWER = 4096
_ANSWER_WITH_THINKING = 16_384
_SHORT_ANSWER = 512
_LEAST_ANSWER = 128

_LIMIT_FIELD = re.compile(r"(?i)max_?(?:completion_?|new_?|output_?)?tokens")
_TOO_MANY = re.compile(r"(?i)too (?:large|high|big|many)|exceed|fewer|less than|at most|maximum|range|<=|>")
_TOO_LARGE_IN_ALL = re.compile(r"(?i)request too large|messages or completion")
_TOTAL = re.compile(
    r"(?i)(?:context (?:length|size|window|limit)(?: is| of)?(?: only)? \(?|request too large.*\blimit:? "
    r"|tokens > |(?:inputs|prompt).{0,40}must be <= )(\d[\d,]{2,11})"
)
# Not one that is part of a name, such as `qwen3-235b-2507`.
_NUMBER = re.compile(r"(?<![\w./-])(?:\d{1,3}(?:,\d{3}){1,2}|\d{2,9})(?![\w-]|\.\d)")


class TokenLimits:
    """What one server has shown that it takes. `total` is for a prompt and its answer together."""

    def __init__(self) -> None:
        self.total: int | None = None
        self._ceiling: int | None = None
        self._usual = _USUAL_ANSWER

    def usual(self, room: int) -> int:
        return min(self._usual, room)

    def allowed(self, wanted: int, prompt_tokens: int) -> int:
        left = self.total and max(self.total - prompt_tokens, _LEAST_ANSWER)
        return min(filter(None, (wanted, self._ceiling, left)))

    def lowered(self, sent: int, prompt_tokens: int, status: int, words: str) -> int | None:
        """The limit to try after this refusal, or None if a lower one would not help."""
        if not is_about_size(status, words):
            return None
        if total := total_in(words):
            self.total = total
            stated = [self.allowed(sent, prompt_tokens)]
        else:
            stated = _numbers_in(words) if _LIMIT_FIELD.search(words) else []
        halved = sent // 2 if sent // 2 >= _LEAST_ANSWER else None
        return max((each for each in stated if 0 < each < sent), default=halved)

    def is_cramped(self, prompt_tokens: int) -> bool:
        """Whether so long a prompt leaves too little for an answer."""
        return bool(self.total and self.total - prompt_tokens < min(self.total // 4, _SHORT_ANSWER))

    def note_accepted(self, lowered: int, prompt_tokens: int) -> None:
        """A limit that the total explains says nothing about the next prompt."""
        if self.total is None or lowered < self.total - prompt_tokens:
            self._ceiling = lowered

    def note_reply(self, reply: Reply, limit: int) -> None:
        if reply.stop != "length":
            return
        if limit == self._ceiling:  # It may have come from a lack of credit, which has since been added.
            self._ceiling = None
        elif limit == self._usual and (reply.has_thought or not reply.text):
            self._usual = _ANSWER_WITH_THINKING


def is_about_size(status: int | None, words: str) -> bool:
    names_the_limit = _LIMIT_FIELD.search(words) and _TOO_MANY.search(words)
    return status == 413 or bool(names_the_limit or _TOO_LARGE_IN_ALL.search(words) or total_in(words))


def total_in(words: str) -> int | None:
    """The most tokens that a request may have in all, if the refusal says."""
    return int(found[1].replace(",", "")) if (found := _TOTAL.search(words)) else None


def _numbers_in(words: str) -> list[int]:
    return [int(number.replace(",", "")) for number in _NUMBER.findall(words)]
