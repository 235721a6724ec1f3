"""A name leads to its definition, and a table of contents to nothing."""

import pytest

from tests.support.pdfs import pdf_of, typed

DEFINITIONS = {
    "only in the anchor": (
        "port.Ferry.sail",
        "a.html#port.Ferry.sail",
        "<dl><dt id=port.Ferry.moor>moor()<dd>In.<dt id=port.Ferry.sail>classmethod sail()<dd>Out.</dl>",
    ),
    "by its end": (
        "Ferry.sail()",
        "a.html#port.Ferry.sail",
        "<dl><dt id=port.Ferry.sail>sail()<dd>Leaves.</dl>",
    ),
    "a setting": (
        "max_load",
        "a.html#s2",
        "<dl><dt id=s2><code>max_load</code> (integer)<dd>In tonnes.</dl>",
    ),
    "a flag": ("--no-cars", "a.html#c", "<dl><dt id=c>-c, --[no-]cars=&lt;n&gt;<dd>Takes them along.</dl>"),
    "a heading": (
        "port.open",
        "a.md#portopenname",
        "# API\n\nAll of it.\n\n## `port.open(name)`\n\nOpens it.",
    ),
    "a heading's anchor": ("port.Pier", "a.html#port.Pier", "<p>All.<h3 id=port.Pier>Pier</h3><p>A jetty."),
    "a row": ("tide_at", "a.md", "| Function | Gives |\n|---|---|\n| `tide_at(t)` | A height |"),
    "a directive": (
        "port.Ferry.sail",
        "a.rst#port.Ferry.sail",
        ".. module:: port\n\n.. class:: Ferry\n\n   A boat.\n\n   .. method:: sail()\n\n      Leaves.\n",
    ),
    "a manual page": ("--cars", "ferry.1", ".TH FERRY 1\n.TP\n\\fB\\-\\-cars\\fR\nTakes them along.\n"),
}


@pytest.mark.parametrize("shape", DEFINITIONS)
@pytest.mark.parametrize("query", ["{}", "what is new in {}?"])
def test_a_definition_comes_before_a_page_that_mentions_the_name_more(library, shape, query):
    name, place, source = DEFINITIONS[shape]
    library.write(place.partition("#")[0], source)
    library.write("news.md", f"# What is new\n\nNow {name} is faster. So use {name}, as {name} is new.")
    assert library.find(query.format(name)) == [place, "news.md#what-is-new"]


def test_the_rest_of_the_query_chooses_among_definitions(library):
    for command in ("board", "sail", "moor"):
        library.write(f"{command}.html", f"<title>{command}</title><dl><dt>--force<dd>At once.</dl>")
    assert library.find("sail --force")[0] == "sail.html"


def test_the_case_of_a_name_tells_two_apart(library):
    library.write("a.html", "<dl><dt id=port.Tide>Tide<dd>A class.<dt id=port.tide>tide()<dd>A tide.</dl>")
    assert [library.find(name) for name in ("port.Tide", "port.tide")] == [
        ["a.html#port.Tide"],
        ["a.html#port.tide"],
    ]


def test_a_name_leads_to_its_own_anchor_and_not_to_an_entry_that_only_lists_it(library):
    library.write("a.html", "<dl><dt>port.moor()<dt>port.sail()<dd>See port.moor and port.sail.</dl>")
    library.write("b.html", "<dl><dt id=port.moor>moor()<dt id=port.sail>sail()<dd>They move it.</dl>")
    assert library.find("port.sail")[0] == "b.html#port.sail"


def test_a_deleted_definition_is_forgotten(library):
    library.write("a.html", "<dl><dt>--force<dd>At once.</dl>")
    assert library.find("--force") == ["a.html"]
    library.write("a.html", "<p>Use no force.")
    library.write("b.md", "Pass --force, or force it.")
    assert library.find("--force") == ["b.md", "a.html"]


CHAPTERS = ["Night ferries", "Night fares", "Harbours"]
CONTENTS = {
    "a.html": "<ul>" + "".join(f"<li><a href=x>{each}</a>" for each in CHAPTERS),
    "index.html": "<dl>" + "".join(f"<dt>{each}, <a href=x>The chapter on {each}</a>" for each in CHAPTERS),
    "a.md": "".join(f"- [{each}](x.md)\n" for each in CHAPTERS),
    "a.pdf": pdf_of(typed(*(f"{each} . . . . . . . . 12" for each in CHAPTERS))),
}


@pytest.mark.parametrize("name", CONTENTS)
def test_a_table_of_contents_is_a_result_only_if_nothing_else_is(library, name):
    library.write(name, CONTENTS[name])
    library.write("text.md", "A ferry also sails at night, though rarely.")
    assert library.find("night ferries") == ["text.md"]
    assert [url.partition("#")[0] for url in library.find("harbours")] == [name]


def test_a_snippet_shows_where_the_lines_of_code_end(library):
    library.write("a.md", "Run this:\n\n```sh\nferry board  # first\nferry sail\n```\n")
    assert library.search("sail")[0]["snippet"] == "Run this: ferry board # first ⏎ ferry sail"


def test_a_document_that_is_named_after_the_subject_comes_first(library):
    library.write("tickets.md", "# Tickets\n\nA ticket is valid for a day.\n\n## Refunds\n\nShow the ticket.")
    library.write("crew.md", "# Crew\n\nThey work in shifts, and check each ticket.")
    library.write("engines.md", "# Engines\n\nThey work on diesel.")
    assert library.find("how do tickets work?")[0].startswith("tickets.md")
