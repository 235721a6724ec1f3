"""Fitting a turn into a model's context. The answer's room comes first, then results, then earlier turns."""

import zlib
from collections.abc import Awaitable, Callable, Sequence

from sidecar.chat.history import Exchange
from sidecar.chat.instructions import question_with_attachments, system_entry
from sidecar.models.base import Entry, Prompt
from sidecar.models.failures import prompt_too_long
from sidecar.protocol.tools import DEFAULT_MAX_CHARS, Tool

MOST_CHARS_A_TOKEN = 6

_MOST_RESERVED = 512
_MOST_KEPT_FROM_HISTORY = 8192
_SHORT_ANSWER = 96
_LEAST_ANSWER = 32
_TURNS_BETWEEN_CUTS = 3
_MOST_RESULT_CHARS = 24_000
_LEAST_PART_CHARS = 2000


class Budget:
    def __init__(
        self,
        count: Callable[[Prompt], Awaitable[int]],
        context: int,
        tools: Sequence[Tool],
        history: Sequence[Exchange],
        instructions: str = "",
    ) -> None:
        self._count = count
        self.context = context
        self._limit = context - min(context // 4, _MOST_RESERVED)
        # Old turns give way sooner than results do, since a long program or some thinking needs the room.
        self._history_limit = context - min(context // 4, _MOST_KEPT_FROM_HISTORY)
        self._tools = tools
        self._history = [exchange for exchange in history if not exchange.is_left_out]
        self._system = system_entry(instructions, with_tools=bool(tools))

    async def room(self, turn: Sequence[Entry]) -> int:
        """The tokens that `turn` leaves free with no history. Below zero, it does not fit."""
        return self._limit - await self._count(self._prompt((), turn))

    @property
    def spare_answer_tokens(self) -> int:
        """What is freed by settling for a short answer."""
        return self.context - self._limit - _SHORT_ANSWER

    @property
    def most_result_chars(self) -> int:
        """However large the context, more than this is mostly weak matches, and slows the answer."""
        return min(max(self.context * 2, DEFAULT_MAX_CHARS), _MOST_RESULT_CHARS)

    @property
    def page_part_chars(self) -> int:
        """About a third of the context, so that a turn has room for a search and a page, or for two parts."""
        return min(max(self.context, _LEAST_PART_CHARS), _MOST_RESULT_CHARS)

    async def prompt(self, turn: Sequence[Entry]) -> Prompt:
        """`turn`, after as much of the history as fits."""
        self._history = await self._latest_that_fit(turn)
        prompt = self._prompt(self._history, turn)
        if self.context - await self._count(prompt) < _LEAST_ANSWER:
            raise prompt_too_long()
        return prompt

    def next_prompt(self, ended: Exchange) -> Prompt:
        return self._prompt([*self._history, ended], [Entry("user", "")])

    async def _latest_that_fit(self, turn: Sequence[Entry]) -> list[Exchange]:
        history = self._history
        low, high, first = 0, len(history), 0
        while low < high:
            if await self._count(self._prompt(history[first:], turn)) <= self._history_limit:
                high = first
            else:
                low = first + 1
            first = (low + high) // 2
        return history[_steady_cut(history, low) if low else 0 :]

    def _prompt(self, history: Sequence[Exchange], turn: Sequence[Entry]) -> Prompt:
        earlier = [
            entry
            for each in history
            for entry in (
                Entry("user", question_with_attachments(each.question, each.attached)),
                Entry("assistant", each.answer),
            )
            if entry.text
        ]
        entries = [self._system]
        for entry in (*earlier, *turn):
            if entry.role == entries[-1].role == "user":  # Many templates insist that the roles alternate.
                entries[-1] = Entry("user", f"{entries[-1].text}\n\n{entry.text}")
            else:
                entries.append(entry)
        return Prompt(entries, tools=self._tools)


def _steady_cut(history: Sequence[Exchange], earliest: int) -> int:
    """Dropping one more turn each time would change the prompt's start, and defeat the prompt cache.

    So the cut goes before a turn that is chosen by the hash of its question, and rarely moves.
    """
    for at in range(earliest, (earliest + len(history)) // 2):
        if zlib.crc32(history[at].question.encode()) % _TURNS_BETWEEN_CUTS == 0:
            return at
    return earliest
