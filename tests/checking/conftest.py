import pytest

from tests.support.chats import ALLOW_SEARCH
from tests.support.vendors import Page

PAGES = [
    Page("Cup final report", "https://example.org/a", "Pavel Lindqvist scored twice as Dravik won 3-1."),
    Page(
        "Fares",
        "https://example.org/b",
        "The price of a ferry ticket to the island rose sharply last summer.",
    ),
]


@pytest.fixture
def answered(home, searx, chat):
    """Ends a turn that searched with a host's text, and gives the message."""
    searx.results = PAGES
    home.add(ALLOW_SEARCH)

    async def answered(text):
        await chat.begin("What happened?")
        await chat.call()
        return await chat.end(text)

    return answered
