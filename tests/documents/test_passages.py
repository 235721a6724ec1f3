"""Cutting a document into passages, and choosing among them."""

from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from sidecar.documents.document import Document
from sidecar.documents.passages import split, text_of, texts_of
from sidecar.documents.ranking import prepare, rank

HAY = "Plain hay lies here in the sun. " * 12
PIECES = ["\n", "\n\n", "```\n", "\n: ", "| a |\n|-|\n", "Label", HAY, "x" * 900, "天気。" * 200]


def markdown(text):
    return prepare(text.encode(), "text/markdown")


def html(text):
    return prepare(text.encode(), "text/html")


def shown(page):
    return [text_of(page.document, passage.start, passage.end) for passage in page.passages]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_passages_are_short_and_cover_the_text_in_order(text):
    parts = [text[passage.start : passage.end] for passage in split(Document("", text))]
    assert "".join(parts) == text
    assert all(0 < len(part) <= 1500 for part in parts)


def test_a_passage_has_the_headings_above_it_and_ends_with_its_section():
    page = markdown("# Guide\n\n## One\n\nApple.\n\n## Two\n\nLemon.\n")
    assert [(passage.headings, passage.anchor) for passage in page.passages] == [
        (("Guide", "One"), "one"),
        (("Guide", "Two"), "two"),
    ]
    assert shown(page)[1] == "## Two\n\nLemon."


def test_each_part_of_a_long_code_block_is_fenced_and_no_line_changes():
    lines = [f"    value_{n} = {n}" for n in range(300)]
    parts = [part.split("\n") for part in shown(markdown("\n".join(["```py", *lines, "```"])))]
    assert len(parts) > 1
    assert {(part[0], part[-1]) for part in parts} == {("```py", "```")}
    assert [line for part in parts for line in part[1:-1]] == lines


def test_each_part_of_a_long_table_has_its_header():
    head = "| Name | Size |\n|---|---|\n"
    parts = shown(markdown(head + "".join(f"| row {n} | {n} |\n" for n in range(300))))
    assert len(parts) > 1
    assert all(part.startswith(head) and part.count("Name") == 1 for part in parts)


def test_an_entry_starts_a_passage_and_its_later_parts_are_named_after_it():
    page = html(
        f"<h1>Options</h1><dl><dt>--quiet<dd>{HAY}"
        f"<dt id=jobs>-j<dt><code>--jobs</code><dd><p>{HAY}<p>{HAY}</dl>"
    )
    assert shown(page)[1].startswith("-j\n`--jobs`\n: Plain")
    assert [(passage.headings, passage.anchor) for passage in page.passages[1:]] == [
        (("Options",), "jobs"),
        (("Options", "-j, --jobs"), "jobs"),
    ]


REFERENCE = f"""<h1>Boats</h1><p>{HAY}<dl><dt id=port.Ferry>class Ferry(name)<dd><p>{HAY}
<dl><dt>Returns:<dd>A boat.</dl><dl><dt id=port.Ferry.sail>sail()<dd>Leaves.<dt id=port.Ferry.moor>moor()
<dd>Arrives.</dl><p>A ferry can sink.</dl><p>See port.Ferry.sail, and port.Ferry.sail again."""


def test_no_passage_holds_the_end_of_one_entry_and_the_start_of_the_next():
    page = html(REFERENCE)
    assert [(each.anchor, text[-9:]) for each, text in zip(page.passages, shown(page), strict=True)][1:] == [
        ("port.Ferry", ": A boat."),
        ("port.Ferry.sail", ": Leaves."),
        ("port.Ferry.moor", " Arrives."),
        ("port.Ferry", "can sink."),
        ("", "il again."),
    ]


def test_a_name_gets_its_definition_first_and_a_later_part_follows_its_opening():
    page = html(REFERENCE)
    assert rank("when is port.Ferry.sail called again?", [page])[0] == (0, 2)
    assert rank("sink", [page]) == [(0, 1), (0, 4)]


@given(
    st.lists(
        st.sampled_from(["<dl>", "</dl>", "<dt id=a>a()", "<dt>-x", "<dd>", "<h2>H</h2>", "<p>b", HAY]),
        max_size=30,
    )
)
def test_passages_cover_the_text_however_entries_nest(pieces):
    page = html("<p>a" + "".join(pieces))
    parts = [page.document.text[each.start : each.end] for each in page.passages]
    assert "".join(parts) == page.document.text and all(parts)


def test_a_rare_word_outweighs_a_common_one_and_no_match_is_left_out():
    texts = ["Water on water.", "Rinse twice.", "Hot water.", "Cold water.", "Nothing here."]
    page = markdown("".join(f"# Part {n}\n\n{text}\n\n" for n, text in enumerate(texts)))
    assert [index for _, index in rank("rinsing with water", [page])] == [1, 0, 2, 3]


def test_the_engine_decides_between_equals_by_its_order_and_its_anchor():
    first, second = markdown("# One\n\nA needle."), markdown("# Two\n\nA needle.")
    assert rank("needle", [first, second]) == [(0, 0), (1, 0)]
    assert rank("needle", [first, second], ["", "two"]) == [(1, 0), (0, 0)]


def test_a_passage_that_two_pages_share_is_given_once():
    assert rank("needle", [markdown("A needle."), markdown("A needle.\n")]) == [(0, 0)]


@given(st.lists(st.sampled_from(["```py", "```", "~~~", "code", "", "Some text."]), max_size=30), st.data())
def test_many_spans_at_once_read_as_each_does_alone(lines, data):
    document = Document("", "\n".join(lines) + "\n")
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
    edges = sorted(data.draw(st.sets(st.sampled_from(line_starts))))
    spans = list(pairwise(edges))[:: data.draw(st.integers(1, 2))]
    assert list(texts_of(document, spans)) == [text_of(document, *span) for span in spans]
