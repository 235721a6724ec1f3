"""Checking an answer while it is written, for a caller that cannot take back what it has shown."""

import asyncio
from collections.abc import Callable
from pathlib import Path

import anyio
from msgspec.structs import replace

from sidecar.chat.finishing import answer_of
from sidecar.checking.check import check_answer
from sidecar.checking.checker import Checker
from sidecar.checking.records import CheckedAnswer
from sidecar.privacy.asked import split_pasted
from sidecar.sessions.turn import Turn

_SECONDS_BETWEEN_LOOKS = 0.05


class RunningCheck:
    """Each sentence is judged once, so the receipt describes exactly the text that `on_text` was given."""

    def __init__(
        self, turn: Turn, checker: Checker, folder: Path | None, on_text: Callable[[str], None]
    ) -> None:
        self._turn = turn
        self._question = split_pasted(turn.question.text).prose
        self._checker = checker
        self._folder = folder
        self._on_text = on_text
        self._written = ""  # The model's own text for what has been sent.
        self._sent = CheckedAnswer("")
        self._is_over = asyncio.Event()

    async def follow(self) -> None:
        """Returns soon after `stop`."""
        seen = ""
        while not self._is_over.is_set():
            if seen != (seen := self._turn.text):
                await self._advance(seen.lstrip(), is_unfinished=True)
            with anyio.move_on_after(_SECONDS_BETWEEN_LOOKS):
                await self._is_over.wait()

    def stop(self) -> None:
        self._is_over.set()

    async def finish(self, text: str) -> CheckedAnswer:
        await self._advance(text, is_unfinished=False)
        return self._sent

    async def _advance(self, text: str, *, is_unfinished: bool) -> None:
        sent = self._sent
        # A late closing tag can show that the start was thinking. It has been sent, so the answer follows it.
        is_continued = text.startswith(self._written.rstrip())
        new = text[len(self._written) :] if is_continued else f"\n\n{text}"
        if is_unfinished and not self._turn.sources:
            step = CheckedAnswer(sent.text + new)
        else:
            answer = answer_of(self._turn, self._question, sent.text + new)
            answer = replace(answer, settled=len(sent.text), is_unfinished=is_unfinished)
            step = await check_answer(answer, self._checker, self._folder)
        if any(warning.code == "checker_failed" for warning in step.warnings):
            self._folder = None  # Or every sentence would wait for it again.
        self._written = text.removesuffix(step.rest)
        self._sent = CheckedAnswer(
            step.text,
            [*sent.claims, *step.claims],
            sorted({*sent.cited, *step.cited}),
            list(dict.fromkeys([*sent.unsupported, *step.unsupported])),
            list(dict.fromkeys([*sent.warnings, *step.warnings])),
            "words" if sent.checked_by == "words" else step.checked_by or sent.checked_by,
        )
        if piece := step.text[len(sent.text) :]:
            self._on_text(piece)
