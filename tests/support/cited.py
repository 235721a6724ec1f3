"""One answer with a citation of every standing, and the same in the form of an earlier release.

Clients are tested on these, so that their tests need no inference model and outlive changes to the check.
"""

import sqlite3
from contextlib import closing

import msgspec
from msgspec.structs import replace

from sidecar.paths import Paths
from sidecar.protocol.base import Notice
from sidecar.protocol.chat import Call, Message, Receipt, Source
from sidecar.protocol.claims import Claim, Mark, Quote
from sidecar.protocol.search import Outcome
from sidecar.protocol.tools import OpenedPage

FERRY, FARES, QUAY, NEWS = (f"https://example.org/{name}" for name in ("ferry", "fares", "quay", "news"))
NOON = Quote(n=1, text="The ferry leaves at **noon**.", url=f"{FERRY}#times:~:text=The%20ferry")
DOGS = Quote(n=1, text="Dogs are not allowed on the <b>deck</b>.", url=f"{FERRY}#:~:text=Dogs")
BOOK = Quote(n=2, text="Run `book --seats N`, for up to 3.5 hours.", url=f"{FARES}#:~:text=Run")
BIKES = Quote(n=2, text="Bicycles go free.", url=f"{FARES}#:~:text=Bicycles")
CAFE = Quote(n=3, text="A café stands on the quay.", url=f"{QUAY}#:~:text=A%20caf")

_SENTENCES = [
    ("🌊 The ferry leaves at noon [1].", "supported", [NOON], None),
    ("Book with `argv[4]` as the count [2].", "unchecked", [BOOK], None),
    ("You can get **coffee nearby.**", "unchecked", [CAFE], None),
    ("Bikes cost nothing [1].", "unchecked", [BIKES], None),
    ("The view is lovely [2].", "unchecked", [], None),
    ("Add `--lunar` for 5 seats and 3.5 hours [2].", "unsupported", [BOOK], ["--lunar", "5"]),
    ("Dogs are welcome [1].", "contradicted", [DOGS], None),
    ("Enjoy the trip!", "unchecked", [], None),
]
TEXT = " ".join(sentence for sentence, *_ in _SENTENCES)
WARNING = Notice(code="of_a_later_release", message="Only a part was searched.", fix="Ask again later.")


def _start(text):
    return len(text.encode("utf-16-le")) // 2


def _claim(text, verdict, quotes, missing):
    start = _start(TEXT.partition(text)[0])
    marks = [
        Mark(text=f"[{n}]", start=start + _start(text.partition(f" [{n}]")[0]) + 1, numbers=[n])
        for n in (1, 2)
        if f" [{n}]" in text
    ]
    return Claim(text=text, start=start, verdict=verdict, quotes=quotes, missing=missing, marks=marks)


RECEIPT = Receipt(
    searched=True,
    via=["home"],
    calls=[
        Call(
            tool="web_search",
            query="ferry",
            outcomes=[Outcome(provider="home", status="ok", sent=True, cached=False)],
            pages=[
                OpenedPage(url=url, status="skipped", reason="not_permitted", message="Reading is denied.")
                for url in (FERRY, FARES)
            ],
        ),
        Call(
            tool="web_search",
            query="dogs",
            reason="not_permitted",
            message="Permission for a search was refused.",
        ),
        Call(tool="fetch_url", url=NEWS, reason="http_error", message="It answered with status 404."),
    ],
    sources=[
        Source(n=n, title=title, url=url, snippet="", providers=["home"])
        for n, (title, url) in enumerate(
            [("Ferry", FERRY), ("Fares", FARES), ("Quay", QUAY), ("News", NEWS)], 1
        )
    ],
    cited=[1, 2],
    unsupported=[text for text, verdict, *_ in _SENTENCES if verdict in ("unsupported", "contradicted")],
    warnings=[WARNING],
    claims=[_claim(*each) for each in _SENTENCES],
    checked_by="model",
)
ANSWER = Message(id="2", role="assistant", created="", text=TEXT, status="answered", receipt=RECEIPT)

TWICE_QUOTED = replace(
    ANSWER, receipt=replace(RECEIPT, claims=[replace(RECEIPT.claims[0], quotes=[NOON, DOGS])])
)

EARLIER_ANSWER = replace(
    ANSWER,
    text="Use times[1] for noon [1]. It has 9 decks.",
    receipt=replace(
        RECEIPT,
        calls=RECEIPT.calls[:1],
        cited=[1],
        unsupported=["It has 9 decks."],
        claims=[
            Claim(text="Use times[1] for noon [1].", start=0, verdict="supported", quotes=[NOON]),
            Claim(text="It has 9 decks.", start=27, verdict="unsupported", quotes=[]),
        ],
    ),
)


def put_in_place_of_the_last_answer(home, answer):
    with closing(sqlite3.connect(Paths.under(home.path).database)) as db, db:
        position, body = db.execute("SELECT position, body FROM messages ORDER BY position DESC").fetchone()
        stored = replace(msgspec.json.decode(body, type=Message), text=answer.text, receipt=answer.receipt)
        db.execute(
            "UPDATE messages SET body = ? WHERE position = ?",
            (msgspec.json.encode(stored).decode(), position),
        )
