"""What a search of a folder finds, and how it shows it."""

import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.pdfs import pdf_of, typed

MANUAL = """\
# Kettle

## Filling

Fill it with water to the mark. What you do not need, do not boil. How is that? It is the way of it.

## Descaling

Boil vinegar and water, then rinse twice.

## Warranty

Two years. Damage from descaling with bleach is not covered, nor is damage from water in the base.
"""


def summary(hits):
    return [(hit["title"], hit["url"].rpartition("/")[2], hit["snippet"]) for hit in hits]


@pytest.mark.parametrize(
    ("question", "sections"),
    [
        ("How do I descale it?", ["descaling"]),
        ("what's the warranty on water damage", ["warranty"]),
        ('"vinegar and water"', ["descaling"]),
        ("What is the capital of France?", []),
        ("how is that", ["filling"]),
    ],
)
def test_a_plain_question_leads_to_the_section_that_answers_it(library, question, sections):
    library.write("kettle.md", MANUAL)
    assert library.find(question) == [f"kettle.md#{section}" for section in sections]


def test_words_that_stand_together_rank_above_the_same_words_apart(library):
    library.write("a.md", "The rate is high and the limit is low.")
    library.write("b.md", "The rate limit is high and the sun is low.")
    assert library.find("rate limit") == ["b.md", "a.md"]


@pytest.mark.parametrize(
    ("query", "text", "decoy"),
    [
        ("std::vector", "Use `std::vector<int>` here.", "A vector is not std."),
        ("int", "Use std::vector<int> here.", "Print it."),
        ("std::vector::push_back", "A std::vector has push_back.", "Push a vector."),
        ("C++", "Written in C++17.", "Written in C and C#."),
        ("c#", "Written in C#.", "Written in C and C++."),
        ("cache_seconds", "Set cache_seconds.", "The cache lasts seconds."),
        ("=>", "Write `x => y`.", "Write x = y."),
        ("天気", "今日の東京の天気は晴れです。", "天井の電気"),
        ("东京的天气怎么样", "今天东京的天气很好。", "北方很冷。"),
        ("猫", "我喜欢猫", "我喜欢狗"),
        ("python", "我用Python写代码", "我用Rust写代码"),
        ("검색", "문서를 검색합니다", "문서를 읽습니다"),
        ("ภาษา", "ฉันเรียนภาษาไทย", "ฉันกินข้าว"),
        ("किताब", "यह किताब है", "यह कुतुब है"),
        ("CAFE strasse", "Das Café in der Straße.", "Das Haus."),
        ("ПОИСК", "Быстрый поиск.", "Быстрый ответ."),
    ],
)
def test_code_and_every_script_are_found(library, query, text, decoy):
    library.write("wanted.md", text)
    library.write("decoy.md", decoy)
    assert library.find(query) == ["wanted.md"]


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*"\"*():^+-'\0 猫\u0301", "AND", "NOT", "NEAR", "body"]) | st.text()))
def test_nothing_in_a_query_is_syntax(library, pieces):
    library.write("a.md", "needle")
    assert library.find("needle " + "".join(pieces)) == ["a.md"]


def test_markdown_gives_sections_with_their_anchors(library):
    library.write(
        "a b.md",
        "---\ntitle: 'Guide'\n---\nA **bold** [apple](https://x.test).\n\n## Set `up`!\n\n"
        "```sh\n# lemon\n```\n\n## Set up\n\n| k | v |\n|-|-|\n| pear | 2 |\n\n"
        "Own {#mine}\n---\n\n<p>An HTML plum<!-- hidden --></p>\n",
    )
    assert [summary(library.search(word)) for word in ("apple", "plum", "pear", "lemon")] == [
        [("Guide", "a%20b.md", "A bold apple.")],
        [("Guide › Own", "a%20b.md#mine", "An HTML plum")],
        [("Guide › Set up", "a%20b.md#set-up-1", "k | v; pear | 2;")],
        [("Guide › Set up!", "a%20b.md#set-up", "# lemon")],
    ]


def test_html_gives_its_content_and_only_anchors_that_it_has(library):
    library.write(
        "a.HTML",
        "<title>Guide</title><nav>needle<svg></svg></nav><script>needle</script>"
        '<section id="outer"><h1>One<a class="headerlink" href="#outer">¶</a></h1>'
        "<p>An <b>ap</b>ple &amp;</p><p>more</p>"
        '<h2 id="OWN-ID">Two</h2>lemon<h2><a name="old"></a>Three</h2>pear</section>',
    )
    library.write("b.html", "<h1>No id</h1>plum")
    assert [summary(library.search(word)) for word in ("needle", "apple", "lemon", "pear", "plum")] == [
        [],
        [("Guide › One", "a.HTML#outer", "An apple & more")],
        [("Guide › Two", "a.HTML#OWN-ID", "lemon")],
        [("Guide › Three", "a.HTML#old", "pear")],
        [("No id", "b.html", "plum")],
    ]


def test_html_is_read_in_the_charset_that_it_declares(library):
    library.write("a.html", '<meta charset="gbk"><p>今天的天气很好'.encode("gbk"))
    assert library.search("天气")[0]["snippet"] == "今天的天气很好"


def test_a_pdf_is_found_at_its_page(library):
    library.write("a.pdf", pdf_of(typed(*["Only hay lies on the first page."] * 20), typed("A needle.")))
    assert library.find("needle") == ["a.pdf#page=2"]


def test_a_file_that_is_named_after_a_word_of_the_query_comes_first(library):
    for name in ("stash-notes.md", "tool-stash.md"):
        library.write(name, "A stash has a name.")
    assert library.find("name a stash") == ["tool-stash.md", "stash-notes.md"]


def test_a_word_at_the_end_of_a_large_file_is_found(library):
    library.write("a.txt", ("-" * 1000 + " hay\n\n") * 4500 + "needle")
    assert len(library.find("needle")) == 1


@pytest.mark.parametrize("source", ["guide.txt", "guide.md", "_sources/guide.rst.txt"])
def test_a_page_stands_for_the_source_that_it_was_built_from(library, source):
    library.write(source, "A *needle* in some hay.")
    library.write("guide.html", "<p>A needle in some hay.")
    library.write("other/guide.txt", "A needle in a great deal of very dry old hay.")
    assert library.find("needle") == ["guide.html", "other/guide.txt#L1"]


@pytest.mark.parametrize(
    "page",
    [
        "The budget for the garden party is still open.",
        "The budget of the northern office was approved by the board in April.",
    ],
    ids=["unrelated", "built from an older draft"],
)
def test_a_page_hides_no_file_that_only_shares_its_name(library, page):
    library.write("report.md", "The budget of the northern office was approved by the board in March.")
    library.write("report.html", f"<p>{page}")
    assert library.find("budget March")[0] == "report.md"
    assert ("report.md" in library.find("budget")) == ("garden" in page)


def test_filters_are_reported_as_ignored(library):
    library.write("a.md", "needle")
    assert library.ask("needle", filters={"recency": "day"})["outcomes"][0]["ignoredFilters"] == ["recency"]


def test_rest_gives_sections_without_its_markup(library):
    library.write(
        "a.rst",
        "=====\nGuide\n=====\n\n.. _label:\n\nSet up, fast\n============\n"
        "Call :func:`needle` with ``x``.\n\n----\n\n.. note:: See `the site <https://x.test>`_.\n",
    )
    assert summary(library.search("needle")) == [
        ("Guide › Set up, fast", "a.rst#set-up-fast", "Call needle with x. See the site.")
    ]


def test_plain_text_is_anchored_by_line(library):
    library.write("a.txt", "hay " * 300 + "\n\n\nA needle\nhere.\n")
    assert summary(library.search("needle")) == [("a.txt", "a.txt#L4", "A needle here.")]


@pytest.mark.parametrize(
    ("hay", "query", "match"),
    [
        ("Plain hay lies here. ", "rinsing", "Rinse twice."),
        ("ほし草", "天気", "天気"),
        ("hay ", "=>", "x => y"),
    ],
)
def test_a_long_section_is_one_result_whose_snippet_shows_the_match(library, hay, query, match):
    library.write("a.md", f"# Long\n\n{hay * 700} {match} {hay * 700} {match} {hay * 700}")
    (hit,) = library.search(query)
    assert match in hit["snippet"]
    assert len(hit["snippet"]) <= 400


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
    ],
    ids=["byte-order mark", "UTF-16", "CRLF", "CR"],
)
def test_a_file_reads_the_same_however_it_was_saved(library, save):
    library.write("a.md", save("# Menu\n\nThe café’s open.\n"))
    assert summary(library.search("café")) == [("Menu", "a.md#menu", "The café’s open.")]


def test_a_file_in_the_legacy_encoding_of_windows_is_read(library):
    library.write("a.md", "The café is open.".encode("cp1252"))
    assert library.search("open")[0]["snippet"] == "The café is open."


def test_an_accent_matches_whether_or_not_it_is_composed(library):
    library.write("a.md", unicodedata.normalize("NFD", "ガイド"))
    assert library.find("ガイ") == ["a.md"]


def test_a_long_document_is_one_result_and_crowds_out_no_other(library):
    library.write("long.md", "".join(f"# Needle {n}\n\nneedle\n\n" for n in range(1000)))
    for n in range(25):
        library.write(f"{n}.md", "A needle in some hay.")
    found = [url.partition("#")[0] for url in library.find("needle", count=20)]
    assert len(set(found)) == len(found) == 20
