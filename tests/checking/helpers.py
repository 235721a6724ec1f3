"""The check as a pure function, for tests with many cases."""

from sidecar.checking.review import WrittenAnswer, claims_of, review
from sidecar.protocol.chat import Source
from sidecar.protocol.search import SourcePassage

URL = "https://example.org/page"


def sources_of(*texts, url=URL):
    return [
        Source(
            n=n, title="Page", url=url, snippet="", passages=[SourcePassage(text=text, url=url)], providers=[]
        )
        for n, text in enumerate(texts, 1)
    ]


def check(text, *sources, question="", url=URL, **facts):
    answer = WrittenAnswer(
        text=text, question=question, sources=sources_of(*sources, url=url), searched=True, **facts
    )
    return claims_of(text, review(answer).findings)


def missing(text, *sources, **options):
    return [word for claim in check(text, *sources, **options) for word in claim.missing or ()]


def from_place(text, start):
    return text.encode("utf-16-le")[2 * start :].decode("utf-16-le")
