"""Messages in the shapes that Open WebUI and Continue give them."""

import pytest

from tests.support.fake_model import says

pytestmark = pytest.mark.usefixtures("allowed")

QUESTION = "Is a merger notifiable?"
MINUTES = "".join(
    f"Item {n}: Ingrid Zebrafin moves db{n}.corp.internal before the sale.\n" for n in range(180)
)
TASK = "### Task:\nAnswer from the <source> tags.\n\n### Output:\nBe brief.\n\n"
CONTEXT = (
    f'<context>\n<source id="1" name="minutes.txt" resource-type="file">{MINUTES}</source>\n'
    '<source id="2" name="price.md">Zebrafin costs 12 million.</source>\n'
    '<source id="1" name="minutes.txt">The board agreed.</source>\n</context>\n'
)
FILE_LIST = '<attached_files>\n<file type="file" id="7" name="zebrafin.txt"/>\n</attached_files>\n\n'
FILE = "```docs/zebrafin.md\nDeploy zebrafin\n```sh\nmake zebrafin\n```\nWho rings the zebrafin desk?\n```\n"
TERMINAL = "Current terminal contents:\n\n$ ssh zebrafin\nWelcome to zebrafin\nWhere is the zebrafin plan?\n"


def user(text):
    return {"role": "user", "content": text}


def ask(api, *messages, model="sidecar-search", **options):
    return api.chat.completions.create(model=model, messages=messages, **options)


@pytest.mark.parametrize(
    "messages",
    [
        [user(f"{TASK}{CONTEXT}\n{FILE_LIST}{QUESTION}")],
        [user(f"Use these papers of ours.\n{CONTEXT}\n{QUESTION}")],
        [{"role": "system", "content": TASK + CONTEXT}, user(FILE_LIST + QUESTION)],
        [user(f"{FILE_LIST}Hello"), {"role": "assistant", "content": "Hi"}, user(TASK + CONTEXT + QUESTION)],
    ],
    ids=["default", "another template", "in the system message", "in a later turn"],
)
async def test_documents_are_cut_to_fit_and_keep_the_apps_numbers(api, model, searx, messages):
    model.script(says("Zebrafin costs 12 million [2]."))
    reply = await ask(api, *messages)
    titles = [source["title"] for source in reply.sidecar["sources"]]
    assert (searx.queries, reply.sidecar["cited"]) == ([QUESTION], [2])
    assert titles == ["minutes.txt", "price.md", "Fares", "The [new] ferry"]
    assert "> minutes.txt is too long" in reply.choices[0].message.content


async def test_pages_continue_the_apps_list_of_documents(api, model):
    asked = user(TASK + CONTEXT + QUESTION)
    message = (await ask(api, asked)).choices[0].message
    links = [each.url_citation for each in message.annotations]
    assert [(message.content[each.start_index : each.end_index], each.title) for each in links] == [
        ("[3]", "Fares"),
        ("[4]", "The [new] ferry"),
    ]
    deltas = [chunk.choices[0].delta.to_dict() async for chunk in await ask(api, asked, stream=True)]
    assert [each for delta in deltas for each in delta.get("annotations", ())] == message.to_dict()[
        "annotations"
    ]


async def test_no_page_is_given_a_place_in_that_list_that_is_not_its_number(api, model):
    reply = await ask(api, user(f"{TASK}{CONTEXT}{QUESTION}\n```\nx = 1\n```"))
    assert (len(reply.sidecar["sources"]), reply.choices[0].message.annotations) == (5, None)


@pytest.mark.parametrize(
    ("text", "model_name"),
    [
        ("Reply with a title for the chat in 3-4 words.\n\n```py\nzebrafin()\n```", "sidecar-search"),
        (f"### Task:\nSuggest tags.\n<chat_history>\nUSER: {CONTEXT}\n</chat_history>", "sidecar-search"),
        ("Given the following... please reply with a summary.\n\nZebrafin is late", "sidecar-search"),
        ("Name this.\n<chat_history>\nUSER: Zebrafin is late.\n</chat_history>", "sidecar-plain"),
    ],
)
async def test_a_chore_gets_the_bare_reply_and_no_search(api, model, searx, text, model_name):
    model.script(says("Late sale"))
    reply = await ask(api, user(text), model=model_name)
    assert (reply.choices[0].message.content, searx.requests) == ("Late sale", [])


@pytest.mark.parametrize("was_searched", [True, False])
async def test_a_follow_up_falls_back_only_on_a_question_that_was_searched(api, model, searx, was_searched):
    first = await ask(api, user(QUESTION), model="sidecar-search" if was_searched else "sidecar-plain")
    answer = {"role": "assistant", "content": first.choices[0].message.content}
    reply = await ask(api, user(QUESTION), answer, user("tell me more"))
    assert reply.sidecar["calls"][0]["query"] == (QUESTION if was_searched else "tell me more")


async def test_an_earlier_question_is_searched_again_without_what_is_private(api, model, searx):
    asked = user("why is the password Tr0ub4dor&3 refused by db1.corp.internal over ssh")
    answer = {"role": "assistant", "content": (await ask(api, asked)).choices[0].message.content}
    reply = await ask(api, asked, answer, user("tell me more"))
    assert reply.sidecar["calls"][0]["query"] == searx.queries[0]
    assert ("ssh" in searx.queries[0], "Tr0ub" in str(searx.queries), "corp" in str(searx.queries)) == (
        True,
        False,
        False,
    )


async def test_a_callers_limit_may_be_above_the_usual_one(api, home, model):
    home.configure(home.config.read_text().replace("4096", "128000"))
    for options in ({}, {"max_tokens": 9000}):
        await ask(api, user(QUESTION), **options)
    assert [body["max_tokens"] for body in model.bodies] == [4096, 9000]


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize("items", [[FILE], [TERMINAL], [FILE, TERMINAL], [TERMINAL, FILE], [FILE, FILE]])
async def test_continues_files_and_terminal_reach_the_model_alone(api, model, searx, items, is_joined):
    texts = [*items, QUESTION]
    await ask(api, user("".join(texts) if is_joined else [{"type": "text", "text": each} for each in texts]))
    assert [query.removeprefix("markdown ") for query in searx.queries] == [QUESTION]
    assert "zebrafin" in model.bodies[-1]["messages"][-1]["content"]
