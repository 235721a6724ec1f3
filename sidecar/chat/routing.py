"""Deciding whether a message needs a search, for a model that cannot call tools."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence

from anyio.lowlevel import checkpoint

from sidecar.chat.history import Exchange
from sidecar.chat.queries import Scrub, write_safe_query
from sidecar.models.base import Entry, Model, Prompt
from sidecar.privacy.asked import Asked
from sidecar.privacy.public import Provenance
from sidecar.privacy.query import error_in
from sidecar.text import clean_line

# Small models choose between "Google" and "Textbook" better than between yes and no.
_SEARCH, _NO_SEARCH = " Google", " Textbook"
_INSTRUCTION = (
    "Say where each message is best answered: Google, for news, prices, places and anything recent, "
    "or a Textbook, for general knowledge, writing and chat."
)
_EXAMPLES = (
    ("What did the council vote on last night?", _SEARCH),
    ("Why do leaves change colour?", _NO_SEARCH),
    ("Write a toast for my sister's wedding", _NO_SEARCH),
    ("How much is an iPad Air?", _SEARCH),
    ("Is the aquarium open on Tuesday?", _SEARCH),
    ("How do I sort a dict by value?", _NO_SEARCH),
    ("Is Ubuntu 26.04 out yet?", _SEARCH),
    ("Who built the Taj Mahal?", _NO_SEARCH),
    ("hey, what's up", _NO_SEARCH),
    ("Will it be windy in Cork?", _SEARCH),
    ("What is 12% of 80?", _NO_SEARCH),
    ("Who runs Nintendo?", _SEARCH),
    ("Which air fryer gets the best reviews?", _SEARCH),
    ("How do I keep basil alive?", _NO_SEARCH),
    ("What does 'terse' mean?", _NO_SEARCH),
    ("Did Ajax win?", _SEARCH),
    ("Are buses running to the airport?", _SEARCH),
    ("When did the Roman Empire end?", _NO_SEARCH),
    ("a decent plumber in Ghent", _SEARCH),
    ("Who invented the telescope?", _NO_SEARCH),
    ("Who is the mayor of Toronto?", _SEARCH),
    ("What is the longest river in Asia?", _NO_SEARCH),
)
# Where the user has said what to do, the model is not asked.
_POLITELY = r"(?i)\W*(?:(?:please|can you|could you) )*"
_ASKS_FOR_A_SEARCH = re.compile(_POLITELY + r"(?:search (?:for|the web|online)|look up|google)\b")
_BRINGS_ITS_OWN_TEXT = re.compile(_POLITELY + r"(?:translate|proofread|rewrite|rephrase|summari[sz]e this)\b")
_MAX_CHARS = 240
_TOKENS_AN_EXAMPLE = 20
_TOKENS_FOR_THE_REST = 500


def routing_prompt(message: str, context: int) -> Prompt:
    shown = clean_line(message, _MAX_CHARS)
    fitting = _EXAMPLES[: max(context - _TOKENS_FOR_THE_REST, 0) // _TOKENS_AN_EXAMPLE]
    examples = "".join(f"Message: {example}\nSource:{label}\n\n" for example, label in fitting)
    return Prompt(
        [Entry("user", _INSTRUCTION)], "route", opening=f"{examples}Message: {shown}\nSource:", max_tokens=12
    )


class Router:
    """Decides whether one message is searched for, and with what query. The query is written at most once."""

    def __init__(
        self,
        model: Model,
        asked: Asked,
        history: Sequence[Exchange],
        scrub: Scrub,
        check_model: Callable[[], Awaitable[None]] = checkpoint,
        provenance: Provenance | None = None,
    ) -> None:
        self._model = model
        self._asked = asked
        self._message = asked.prose
        self._scrub = scrub
        self._provenance = provenance
        self._history = history
        self._check_model = check_model
        self._query: str | None = None

    async def query(self) -> str:
        if self._query is None:
            await self._check_model()
            self._query = await write_safe_query(
                self._model, self._asked, self._history, self._scrub, self._provenance
            )
        return self._query

    async def needs_search(self) -> bool:
        if _ASKS_FOR_A_SEARCH.match(self._message[:_MAX_CHARS]):
            return True
        if _BRINGS_ITS_OWN_TEXT.match(self._message[:_MAX_CHARS]):
            return False
        if await asyncio.to_thread(error_in, self._asked.attachments):
            return True
        if not self._message:
            return False
        # After a search, "and in winter?" needs one too, which only the full question shows.
        follows_a_search = any(each.topic or each.was_to_be_searched for each in self._history[-2:])
        question = await self.query() if follows_a_search else self._message
        if question == self._last_answered_query():  # "Thanks" and "shorter" need no more results.
            question = self._message
        prompt = routing_prompt(question, (await self._model.traits()).context)
        await self._check_model()
        search, no_search = await self._model.weigh(prompt, (_SEARCH, _NO_SEARCH))
        return search > no_search

    def _last_answered_query(self) -> str | None:
        return next((each.topic for each in self._history[::-1] if each.topic and each.answer), None)
