"""Markdown and reStructuredText: headings with the anchors that their renderers give, and exact code."""

from sidecar.documents.formats import read_document

MARKDOWN = """---
title: "The guide"
---
# Set `up` & run

See **the [manual](https://a.test/x_(y))**, `[a](b)` and say\\_after.

- One
- Two:

  ```sh
  # no heading
    indented
  ```

Set `up` & run
--------------

## Own {#mine}

<h3 id="raw">In HTML</h3>
"""

REST = """=====
Guide
=====

.. _first steps:

Set up
------

Call ``run_it`` or :func:`~go`, like this::

    def run_it():

        pass

.. code-block:: sh
   :linenos:

   make *.o

Done.
"""


def outline(document):
    return [(each.level, each.text, each.anchor) for each in document.headings]


def test_markdown():
    document = read_document(MARKDOWN.encode(), "text/plain", "https://a.test/README.md")
    assert document.title == "The guide"
    assert outline(document) == [
        (1, "Set up & run", "set-up--run"),
        (2, "Set up & run", "set-up--run-1"),
        (2, "Own", "mine"),
        (3, "In HTML", "raw"),
    ]
    assert "See the manual, `[a](b)` and say_after.\n\n- One\n- Two:" in document.text
    assert "```sh\n# no heading\n  indented\n```" in document.text


def test_rest():
    document = read_document(REST.encode(), "", "guide.rst")
    assert document.title == "Guide"
    assert outline(document) == [(1, "Guide", "guide"), (2, "Set up", "set-up")]
    assert {each.name: each.start for each in document.anchors}["first-steps"] == document.headings[1].start
    assert document.text.endswith(
        "Call run_it or go, like this:\n\n```\ndef run_it():\n\n    pass\n```\n\n```\nmake *.o\n```\n\nDone."
    )


def test_anchors_of_headings_beyond_ascii():
    assert outline(read_document("#\xa0हिन्दी Tür!".encode(), "", "a.md")) == [(1, "हिन्दी Tür!", "हिन्दी-tür")]
    assert outline(read_document("2. Tür\n======".encode(), "", "a.rst")) == [(1, "2. Tür", "tur")]


def test_a_markdown_table_of_a_megabyte_is_kept_whole():
    table = "| a | b |\n|---|---|" + f"\n| one | {'word ' * 18}|" * 10_000
    assert read_document(table.encode(), "text/markdown").text == table


def test_an_index_in_markdown_keeps_its_addresses():
    source = "- [Fares](fares.md): see [below](x.md)\n- [Top](#top)"
    document = read_document(source.encode(), "text/markdown", "https://a.test/docs/")
    assert document.text == "- [Fares](https://a.test/docs/fares.md): see below\n- Top"


def test_a_power_in_rest_stays_apart_from_its_base():
    assert read_document(rb"Up to 2\ :sup:`16` keys.", "", "a.rst").text == "Up to 2^16 keys."
