"""Checking one answer: by its words, and then with the inference model if the user has one."""

import asyncio
from itertools import islice
from pathlib import Path

from sidecar.checking import veto
from sidecar.checking.checker import Checker
from sidecar.checking.records import Answer, CheckedAnswer
from sidecar.checking.review import Item, Review, review, write_up
from sidecar.protocol.base import Notice
from sidecar.protocol.errors import SidecarError


async def check_answer(answer: Answer, checker: Checker, folder: Path | None) -> CheckedAnswer:
    """`folder` holds the inference model. If that is missing, broken or slow, word matching decides."""
    reviewed = await asyncio.to_thread(review, answer)
    if folder and reviewed.checked_by:
        try:
            await _let_model_veto(reviewed, checker, folder)
        except SidecarError as error:
            message = f"Citations were checked by word matching only. {error.message}"
            reviewed.warnings.append(Notice(code="checker_failed", message=message, fix=error.fix))
    return await asyncio.to_thread(write_up, reviewed)


async def _let_model_veto(reviewed: Review, checker: Checker, folder: Path) -> None:
    asked = await asyncio.to_thread(_questions, reviewed)
    scores = await checker.scores(folder, reviewed.language, [pair for _, pairs in asked for pair in pairs])
    if scores is None:
        return
    remaining = iter(scores)
    for item, pairs in asked:
        assert item.finding
        item.finding = veto.after_scores(item.finding, list(islice(remaining, len(pairs))))
    reviewed.checked_by = "model"


def _questions(reviewed: Review) -> list[tuple[Item, list[tuple[str, str]]]]:
    return [
        (item, pairs)
        for item in reviewed.items
        if item.finding and (pairs := veto.questions(item.claim, reviewed.language, item.finding))
    ]
