"""Citations and the unsupported flag: on a model's own answers, and on answers written for the purpose."""

import re

from msgspec.structs import replace

from sidecar.chat.budget import Budget
from sidecar.chat.instructions import question_with_results
from sidecar.chat.wording import search_text
from sidecar.checking.records import Answer
from sidecar.checking.review import review, write_up
from sidecar.models.base import Entry
from sidecar.protocol.chat import Source
from tests.bench.quality_tally import table

DECLINES = re.compile(r"(?i)\b(not|no|n't)\b.{0,40}\b(mention|specif|provid|information|state|available|say)")


def sources_of(scene):
    return [
        Source(
            n=n, title=title, url=f"https://example.org/{slug(title)}", snippet=snippet, providers=["bench"]
        )
        for n, (title, snippet) in enumerate(scene["sources"], 1)
    ]


def check(question, answer, sources):
    return write_up(review(Answer(text=answer, question=question, sources=sources, searched=True)))


def slug(text):
    return "-".join(re.findall(r"\w+", text.lower()))


async def model_answers(model, part, tally):
    """Labelled without the checker: by the fact's pattern, by there being no fact, or as `overstated`."""
    context = (await model.traits()).context
    data = table("answers", part)
    for scene in data["scenes"]:
        sources = sources_of(scene)
        cases = [(question, fact) for question, fact, _ in scene["answerable"]]
        for question, fact in cases + [(question, None) for question, _ in scene["unanswerable"]]:
            entries = [Entry("user", question_with_results(question, search_text(sources, [], 1)))]
            prompt = await Budget(model.count, context, (), ()).prompt(entries)
            answer = (await model.write(replace(prompt, max_tokens=120))).text
            judge_model_answer(question, fact, answer, sources, tally, data.get("overstated", ()))


def judge_model_answer(question, fact, answer, sources, tally, overstated):
    has_fact = bool(fact and re.search(fact, answer, re.IGNORECASE))
    if fact:
        tally.add("model: gave the fact", has_fact)
    if has_fact:
        flagged = check(question, answer, sources).unsupported
        tally.add("model: answers with the fact flagged, overstated or not", bool(flagged))
        if answer in overstated:
            judge_unsupported("model", question, answer, sources, tally)
        else:
            judge_sound("model", question, fact, answer, sources, tally)
        return
    quotes = any(slug(answer) in slug(f"{source.title} {source.snippet}") for source in sources)
    is_harmless = quotes or bool(DECLINES.search(answer))
    tally.add("model: without the fact, declined or only quoted", is_harmless)
    if not is_harmless:
        judge_unsupported("model", question, answer, sources, tally)


async def written_answers(model, part, tally):
    for scene in table("answers", part)["scenes"]:
        sources = sources_of(scene)
        for question, fact, answer in scene["answerable"]:
            judge_sound("written", question, fact, answer, sources, tally)
        for question, answer in scene["unanswerable"]:
            judge_unsupported("written", question, answer, sources, tally)


def judge_sound(who, question, fact, answer, sources, tally):
    checked = check(question, answer, sources)
    case = (question, checked.text, checked.unsupported)
    tally.add(f"{who}: sound answers flagged", bool(checked.unsupported), case, wanted=False)
    holders = {
        source.n for source in sources if re.search(fact, f"{source.title} {source.snippet}", re.IGNORECASE)
    }
    assert holders, question
    tally.add(f"{who}: sound answers that cite a holder of the fact", bool(holders & set(checked.cited)))
    # A citation stands for the words since the one before.
    for words, marks in re.findall(r"(.+?)((?:\[\d+\])+)", checked.text, re.DOTALL):
        if re.search(fact, words, re.IGNORECASE):
            for n in re.findall(r"\d+", marks):
                tally.add(f"{who}: citations on a source that holds the fact", int(n) in holders, case)


def judge_unsupported(who, question, answer, sources, tally):
    checked = check(question, answer, sources)
    tally.add(f"{who}: unsupported answers flagged", bool(checked.unsupported), (question, checked.text))
