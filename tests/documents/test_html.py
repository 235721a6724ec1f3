"""A web page as Markdown: its content, exact code, tables and real anchors."""

import pytest

from sidecar.documents.formats import Refresh, read_document
from sidecar.documents.markup import parse_html

PROSE = "A paragraph that is long enough to be taken for what the page is about. " * 4
CODE = "def say_after(arg):\n    return arg * 2"


def read(page, address=""):
    return read_document(page.encode(), "text/html; charset=utf-8", address)


CODE_SHAPES = {
    "bare": f"<pre>{CODE}</pre>",
    "in a list item": f"<ol><li>Run this:<pre><code>{CODE}</code></pre></li></ol>",
    "in a table": f"<table><tr><td>Example<td><pre>{CODE}</pre></table>",
    "in a closed tab": f"<div hidden><pre>{CODE}</pre></div>",
    "highlighted": "<pre><b>def</b><span> </span><a href=x>say_after</a>(arg):\n    return arg * 2</pre>",
    "a div a line": "<pre><div>def say_after(arg):</div><div>    return arg * 2</div></pre>",
    "a div and a newline": "<pre><div>def say_after(arg):</div>\n<div>    return arg * 2</div>\n</pre>",
    "a div and a br": "<pre><div>def say_after(arg):<br></div><div>    return arg * 2<br></div></pre>",
    "a span a line": "<pre><span class=line>def say_after(arg):</span>"
    "<span class=line>    <i>return</i> arg * 2</span></pre>",
    "without pre": "<div class=fragment><div class=line>def say_after(arg):</div>\n"
    "<div class=line>    <span>return</span> arg * 2</div></div>",
    "code with br": "<code>def say_after(arg):<br>&nbsp;&nbsp;&nbsp;&nbsp;return arg * 2</code>",
    "a copy button": f"<pre><button>Copy</button>{CODE}</pre>",
    "named numbers": "<pre><span class=linenos> 9</span>def say_after(arg):\n"
    "<span class=linenos>10</span>    return arg * 2</pre>",
    "unnamed numbers": "<pre><div><span>1</span><div>def say_after(arg):</div></div>"
    "<div><span>2</span><div>    return arg * 2</div></div></pre>",
    "a column of numbers": f"<table><tr><td class=linenos><pre>1\n2</pre><td><pre>{CODE}</pre></table>",
}


@pytest.mark.parametrize("shape", CODE_SHAPES)
def test_code_is_exact_and_fenced(shape):
    text = read(f"<p>Before</p>{CODE_SHAPES[shape]}<p>After</p>").text
    assert text.endswith(f"\n```\n{CODE}\n```\n\nAfter")
    assert text.count("```") == 2
    assert "1\n2" not in text


@pytest.mark.parametrize(
    ("page", "markdown"),
    [
        ("<pre><span>1</span>\n<span>2</span>\n<span>3</span></pre>", "```\n1\n2\n3\n```"),
        ("<pre><code class=language-md>```\na\n```</code></pre>", "````md\n```\na\n```\n````"),
        ("<p>Call <code>say_after(*a)</code>,\n <b>not</b> a_b.", "Call `say_after(*a)`, not a_b."),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<dl><dt>--force<dd>Overwrites.</dl>", "--force\n: Overwrites."),
        ("<blockquote>Said.</blockquote>Reply.", "> Said.\n\nReply."),
        ("<p>2<sup>31</sup> is <math alttext='x^2'><mi>x</mi></math>", "2^31 is x^2"),
        ("<p>a\x1b[31mb&#x202e;c<pre>d&#27;[2Je</pre>", "abc\n\n```\nde\n```"),
        (
            "<table><tr><th>Name<th>Use<tr><td><div><a href=/f><code>fold</code></a></div><td><p>Sums",
            "| Name | Use |\n|---|---|\n| `fold` | Sums |",
        ),
        (
            "<table><tr><td rowspan=2>a<td>b<td>c<tr><td colspan=2>d<tr><td colspan=2>f<td>g</table>",
            "| a | b | c |\n|---|---|---|\n| a | d | d |\n| f |  | g |",
        ),
    ],
)
def test_structure_becomes_markdown(page, markdown):
    assert read(page).text == markdown


@pytest.mark.parametrize(
    "heading",
    [
        "<h2 id=LOCKING-TABLES>Locks</h2>",
        "<h2><a name=LOCKING-TABLES></a>Locks</h2>",
        "<a name=LOCKING-TABLES></a><h2>Locks</h2>",
        "<section id=LOCKING-TABLES><span id=old></span><h2>Locks<a href=#LOCKING-TABLES>¶</a></h2>",
        "<div id=LOCKING-TABLES><div><div><h2>Locks</h2></div></div>",
        "<h2>Locks</h2><a id=user-content-LOCKING-TABLES aria-hidden=true href=#LOCKING-TABLES></a>",
    ],
)
def test_a_heading_has_its_real_anchor(heading):
    document = read(f"<h1>Manual</h1><p>Start.</p>{heading}<p>Text.")
    assert document.text == "# Manual\n\nStart.\n\n## Locks\n\nText."
    assert [each.anchor for each in document.headings] == ["", "LOCKING-TABLES"]
    assert document.headings[1].start == document.text.index("## Locks")


def test_any_id_leads_to_its_own_block():
    document = read("<p>Start.<dl><dt id=os.walk>walk()<dd>Walks.</dl><table><tr id=row><td>a<td>b</table>")
    leads_to = {each.name: document.text[each.start :][:6] for each in document.anchors}
    assert leads_to == {"os.walk": "walk()", "row": "| a | "}


def test_menus_and_dialogs_go():
    page = f"""<title>Locks</title><nav><a href=/>Home</a></nav><ul class=siteSidebar><li>Other</ul>
    <div role=dialog><p>{"We value your privacy. " * 50}</div><p>{PROSE}<span aria-hidden=true>icon</span></p>
    <div style="display: none">Saved!</div><script>run()</script><footer>Imprint</footer>"""
    document = read(page)
    assert (document.title, document.text) == ("Locks", PROSE.strip())


@pytest.mark.parametrize(
    "wrapper",
    ["aside", "footer", "div class=sidebar", "section class=cookies", "div hidden", "div class=has-nav"],
)
def test_prose_stays_whatever_its_element_is_called(wrapper):
    assert f"Note: {PROSE.strip()}" in read(f"<p>{PROSE * 5}</p><{wrapper}><p>Note: {PROSE}").text


def test_a_short_command_in_a_closed_tab_stays():
    assert read(f"<p>{PROSE}</p><div class=hidden><code>yarn add x</code></div>").text.endswith(
        "`yarn add x`"
    )


def in_order(text, parts):
    return sorted(parts, key=text.index) == parts


def test_a_question_keeps_every_answer_and_comment():
    def post(kind, name, words):
        return f"""<div class="{kind}" id={name}><div class=votecell><button>Up</button></div>
        <div class="s-prose js-post-body"><p>{words}</div><div class=js-post-menu><a href=/s>Share</a></div>
        <ul class=comments-list><li class=comment><span>Remark on {name}.</span></ul></div>"""

    posts = post("question", "q", "Why?") + post("answer accepted-answer", "a1", "Because.")
    page = f"<h1>A title</h1><div id=mainbar role=main>{posts}{post('answer', 'a2', PROSE * 9)}</div>"
    text = read(page).text
    assert in_order(text, ["Why?", "Remark on q.", "Because.", "Remark on a1.", PROSE, "Remark on a2."])
    assert "Share" not in text


def test_a_thread_in_noscript_keeps_every_post():
    words = ["How do I start?", f"With JavaScript. {PROSE}", "Thanks!"]
    posts = "".join(f"<div class='topic-body crawler-post'><div class=post><p>{w}</div></div>" for w in words)
    page = f"""<body><section id=main></section><noscript><div role=main><h1>Help</h1>{posts}</div></noscript>
    <noscript>Best viewed with JavaScript enabled</noscript>"""
    assert read(page).text == "\n\n".join(["# Help", *map(str.strip, words)])


@pytest.mark.parametrize("content", ["0; url=../new/", "0;URL='../new/'", "3, url = ../new/", "0.5; ../new/"])
def test_a_meta_refresh_is_a_redirect(content):
    assert read(f'<meta http-equiv="Refresh" content="{content}"><p>Redirecting...') == Refresh("../new/")


@pytest.mark.parametrize(
    "head",
    [
        "<meta http-equiv=refresh content=30>",
        "<meta http-equiv=refresh content='0; url=/page#top'>",
        "<meta http-equiv=refresh content='5; url=/ad'>",
        "<noscript><meta http-equiv=refresh content='0; url=/no-script'></noscript>",
    ],
)
def test_a_page_with_content_is_read_though_it_reloads_or_leaves_later(head):
    assert read(f"{head}<p>{PROSE * 5}", "https://a.test/page").text == (PROSE * 5).strip()


@pytest.mark.parametrize("tag", ["div", "b", "a href=#x", "ul><li", "blockquote", "table><tr><td", "h2"])
def test_thousands_of_unclosed_tags_lose_no_text_and_add_little(tag):
    text = read(f"<{tag}>word " * 5000).text
    assert text.count("word") == 5000
    assert len(text) < 40 * 5000


def test_unclosed_tags_make_a_shallow_tree_of_proportional_size():
    fonts = "".join(f"<p><font size={size}>a" for size in range(500))
    assert len(parse_html(fonts).css("*")) < 1100
    for tags in ("<div>" * 5000, "".join(f"<user{n}@host>" for n in range(5000))):
        node, depth = parse_html(f"{tags}<pre>").css_first("pre"), 0
        while node := node.parent:
            depth += 1
        assert depth < 600
