"""`markdown/render`. Each tree is written out as markup here, to be easy to read."""

import pytest

from sidecar.checking.markdown import OPAQUE, blocks
from sidecar.protocol.markdown import MAX_RENDERED_CHARS
from sidecar.rendering.tree import render


def markup(nodes):
    return "".join(
        f"<{' '.join([node.tag, *(node.attributes or {}).values()])}>{markup(node.children)}</>"
        if node.tag
        else node.text
        for node in nodes
    )


def descendants(nodes):
    for node in nodes:
        yield node
        yield from descendants(node.children)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**use `a * b` and `*p`**", "<p><strong>use <code>a * b</> and <code>*p</></></>"),
        ("3. a\n\t- b", "<ol 3><li>a<ul><li>b</></></></>"),
        ("    a *b*", "<pre><code>a *b*</></>"),
        ("[a][1] [1][2]\n\n[1]: http://a.test\n[2]: http://b.test", "<p><a http://a.test>a</> [1][2]</>"),
        ("|a\\|b|\n|-:|", "<table><thead><tr><th text-align:right>a|b</></></></>"),
        ("See https://a.test/b_(c).", "<p>See <a https://a.test/b_(c)>https://a.test/b_(c)</>.</>"),
        ("![a](https://a.test/b.png)", "<p><a https://a.test/b.png>a</></>"),
        ("[![a](http://a.test)](http://b.test)", "<p><a http://b.test>a</></>"),
        ("<img src=x> [a](javascript:b) [c](ftp://d)", "<p><img src=x> [a](javascript:b) c</>"),
        ("$5 and $10, \\[1\\]", "<p>$5 and $10, [1]</>"),
        ("|b<br>c<BR />`<br>`|\n|-|", "<table><thead><tr><th>b<br></>c<br></><code><br></></></></></>"),
        ("- [ ] a\n- [x] **b**\n\n[x] c", "<ul><li task>☐ a</><li task>☑ <strong>b</></></><p>[x] c</>"),
        ("\\begin{matrix}x\\end{matrix}", "<p><math block><mtable false 0><mtr><mtd><mi>x</></></></></></>"),
        ("$$x \\tag{A}$$", "<p><math block><mi>x</><mspace 2em></><mtext>(A)</></></>"),
        ("$\\nonsense{x}$", "<p><code>\\nonsense{x}</></>"),
        ("$\\color{white}x$", "<p><math><mrow><mi>x</></></></>"),
        ("```python\nif a # b\n```", "<pre python><code><span keyword>if</> a <span comment># b</></></>"),
        ("```nothing-known\n\n\ta\n\n```", "<pre nothing-known><code>\n\ta\n</></>"),
    ],
)  # fmt: skip
def test_markdown_is_set(source, expected):
    assert markup(render(source).blocks) == expected


@pytest.mark.parametrize(
    "maths",
    ["$x_1 * z_2$", "$$x_1 * z_2$$", r"\(x_1 * z_2\)", r"\[ x_1 * z_2 \]", "\n\\[\nx_1\n=\n- z_2\n\\]\n"],
)
def test_checking_and_display_agree_about_maths(maths):
    source = f"Thus {maths} holds, unlike `\\(y\\)`."
    assert [node.tag for node in descendants(render(source).blocks)].count("math") == 1
    prose = "".join(block.masked for block in blocks(source, lambda _: False))
    assert prose.replace(OPAQUE, "").split()[:3] == ["Thus", "holds,", "unlike"]


@pytest.mark.parametrize(
    ("piece", "tag"),
    [("f(a+", "code"), ("[", "code"), (r"\{", "code"), ("⟨", "code"), ("f(a)", "math"), ("[0,1)", "math")],
)
def test_a_formula_with_many_unclosed_brackets_is_shown_as_written(piece, tag):
    assert render(f"${piece * 12}$").blocks[0].children[0].tag == tag


def test_text_and_blocks_say_where_they_start_in_utf_16():
    rendered = render("🌊 a\r\n\r\n> - a &amp; **a**\n>   ```\n>   a\n>   ```").blocks
    assert [block.start for block in rendered] == [0, 8]
    runs = [(node.text, node.start) for node in descendants(rendered) if node.text]
    assert runs == [("🌊 a", 0), ("a ", 12), ("&", None), (" ", 19), ("a", 22), ("a", 38)]


async def test_hostile_text_is_bounded_and_the_next_is_rendered(client):
    assert (await client.call("markdown/render", text="*" * 3000 + "a" + "*" * 3000))["blocks"]
    assert (await client.call("markdown/render", text="$" + "\\sqrt{" * 500 + "}" * 500 + "$"))["blocks"]
    wide_table = "|a" * 300 + "\n" + "|-" * 300 + "\n" + "b\n" * 300
    assert (await client.fails("markdown/render", text=wide_table)).reason == "too_large"
    too_long = "a" * (MAX_RENDERED_CHARS + 1)
    assert (await client.fails("markdown/render", text=too_long)).reason == "invalid_params"
    assert await client.call("markdown/render", text="a") == {
        "blocks": [{"tag": "p", "children": [{"text": "a", "start": 0}], "start": 0}]
    }
