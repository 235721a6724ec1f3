"""The HTML reader may drop clutter, but never changes what a page says."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.documents.formats import read_document
from sidecar.protocol.errors import SidecarError

PROSE = "<p>" + "The ferry leaves the harbour at the top of every hour. " * 8 + "</p>"
SCRIPT = "<script src=/main.js></script>"


def read(page):
    return read_document(page.encode(), "text/html; charset=utf-8")


def text_of(fragment):
    """What it becomes on a page that has other content."""
    return read(f"{PROSE}{fragment}").text.partition("\n\n")[2]


WORDS = ["Tickets", "are", "not", "refunded", "after", "30", "days", "or", "2", "trips"]
INLINE = [
    "b", "em", "code", "abbr title=x", "span", "span id=x", "span aria-hidden=true", "span role=button",
    "span role=tooltip", "span class=sr-only", "span style='display:inline-block'", "a href=#x",
    "a href=/x class=popup", "a href=/x class='btn share'", "a href=/x role=button", "button", "label", "del",
    "ins", "mark", "small", "sup", "sub", "q", "kbd", "time", "my-term class=menu",
]  # fmt: skip


@st.composite
def marked_up(draw, words, depth=0):
    """The space between two words may fall inside the markup or outside it."""
    if len(words) > 1 and (depth < 2 or draw(st.booleans())):
        cut = draw(st.integers(1, len(words) - 1))
        left, right = words[:cut], words[cut:]
        joint = draw(st.sampled_from([" ", "\n", "<span> </span>", "<b> </b>", " <!-- x -->"]))
        return draw(marked_up(left, depth + 1)) + joint + draw(marked_up(right, depth + 1))
    text = " ".join(words)
    for tag in draw(st.lists(st.sampled_from(INLINE), max_size=2, unique_by=lambda tag: tag.split()[0])):
        text = f"<{tag}>{text}{draw(st.sampled_from(['', ' ']))}</{tag.split()[0]}>"
    return text


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(marked_up(WORDS), st.sampled_from(["<p>", "<div>", "<ul><li>", "<table><tr><td>", "<h2>", "<dl><dd>"]))
def test_no_word_of_a_sentence_is_lost_or_fused(sentence, block):
    text = text_of(f"{block}{sentence}.").replace("[note ", "")
    assert re.findall(r"[^\W_]+", text) == WORDS


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("Now <s>12</s><b>9</b> euros", "Now ~~12~~ 9 euros"),
        ("Was <span class=line-through>12</span>9", "Was ~~12~~ 9"),
        ("<del><p>Open on Sundays.</p><p>Free.</p></del>", "~~Open on Sundays.~~\n\n~~Free.~~"),
        ("10<sup>-3</sup> m<sup>2</sup>, 2<sup>n+1</sup>4", "10^-3 m^2, 2^(n+1) 4"),
        ("2<sup><i>k</i></sup> and 3<span style='vertical-align: super'>4</span>", "2^k and 3^4"),
        ("CO<sub>2</sub>, 777<sub>8</sub>, x<sub>max</sub>", "CO₂, 777_8, x_max"),
        ("the 21<sup>st</sup> Ferry<sup>®</sup>", "the 21st Ferry®"),
        ("seats 80<a href=#n2><sup>2</sup></a>.", "seats 80 [note 2]."),
        ("<span class=euros>19</span><span class=cents>99</span>", "19 99"),
        ("<div class=flex><span>adult</span><span>child</span></div>", "adult child"),
        ("<b>time</b><i>table</i> <span>20</span><span>31</span>", "timetable 2031"),
        ("A <span>pier<span role=tooltip>a jetty</span></span> is near", "A pier (a jetty) is near"),
        ("Deck <span hidden>0004</span>4", "Deck 4"),
        ("Fare <span class='hidden md:inline'>not</span> included", "Fare not included"),
        ("<math><mfrac><mrow><mi>a</mi><mo>-</mo><mn>1</mn></mrow><mn>4</mn></mfrac></math>", "(a-1)/4"),
        ("<math><msqrt><msup><mi>v</mi><mn>2</mn></msup></msqrt></math>", "√(v^2)"),
        (
            "Use <mjx-container><mjx-math aria-hidden=true>38</mjx-math><mjx-assistive-mml>"
            "<math><msup><mn>3</mn><mn>8</mn></msup></math></mjx-assistive-mml></mjx-container> bits",
            "Use 3^8 bits",
        ),
        (
            "Use <span style='display: none'><math alttext='v^2'></math></span>"
            "<img aria-hidden=true alt='v^2'> here",
            "Use v^2 here",
        ),
        ("Use <script type='math/tex; mode=display'>v^2</script> here", "Use v^2 here"),
        ("<p>Press <img alt=Enter src=k.png> to book", "Press Enter to book"),
        ("<ul><li><svg aria-label='Not included'></svg>Meals</ul>", "- Not included Meals"),
        (
            "<ul><li><input type=checkbox checked> Pay<li><input type=checkbox> Board</ul>",
            "- [x] Pay\n- [ ] Board",
        ),
        ("<ol><li value=7>Board<li>Sit</ol>", "7. Board\n8. Sit"),
        ("<p><a class=btn href=/a>Book</a> <a class=btn href=/b>Share</a></p>", ""),
    ],
)
def test_inline_markup_keeps_its_meaning(fragment, text):
    assert text_of(fragment) == text


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<img src=a.png alt=Included>", "Included"),
        ("<div><svg><title>Included</title><path/></svg></div>", "Included"),
        ("<i class='fa fa-circle' title=Included></i>", "Included"),
        ("<span role=img aria-label=Included></span>", "Included"),
        ("<i class='fa fa-check'></i>", "✓"),
        ("<svg class='lucide lucide-x'></svg>", "✗"),
        ("<span aria-hidden=true>✓</span>", "✓"),
    ],
)
def test_a_picture_in_a_cell_says_what_it_means(cell, text):
    assert text_of(f"<table><tr><th>Extra<th>Cabin<tr><td>Meals<td>{cell}</table>").endswith(
        f"| Meals | {text} |"
    )


TABS = {
    "by id": "<nav><button role=tab aria-controls=b>Winter</button><button role=tab aria-controls=a>Summer"
    "</button></nav><div id=a>Hourly.</div><div id=b hidden>Daily.</div>",
    "by link": "<ul class='nav nav-tabs'><li><a data-toggle=tab href=#a>Summer</a><li>"
    "<a data-toggle=tab href=#b>"
    "Winter</a></ul><div><div id=a>Hourly.</div><div id=b style='display:none'>Daily.</div></div>",
    "by order": "<div><div><span role=tab>Summer</span><span role=tab>Winter</span></div></div>"
    "<section role=tabpanel>Hourly.</section><section role=tabpanel hidden>Daily.</section>",
    "by labels": "<div class=tabs><input id=a><label for=a>Summer</label><input id=b>"
    "<label for=b>Winter</label>"
    "</div><div><div>Hourly.</div><div>Daily.</div></div>",
    "by buttons": "<div><div class=tab><button>Summer</button><button>Winter</button></div>"
    "<div>Hourly.</div><div class=hidden>Daily.</div></div>",
    "folded": "<button aria-expanded=false>Summer</button><div hidden>Hourly.</div>"
    "<button aria-controls=b>Winter</button><div id=b hidden>Daily.</div>",
}


@pytest.mark.parametrize("shape", TABS)
def test_a_panel_is_read_under_its_own_label(shape):
    assert text_of(TABS[shape]) == "Summer:\n\nHourly.\n\nWinter:\n\nDaily."


def test_a_label_between_panels_stays_where_it_is():
    page = (
        "<div class=tab-set><label for=a>Summer</label><div>Hourly.</div>"
        "<label for=b>Winter</label><div>Daily.</div></div>"
    )
    assert text_of(f"{page}<div><div>One.</div><div>Two.</div></div>").startswith(
        "Summer\n\nHourly.\n\nWinter\n\nDaily."
    )


@pytest.mark.parametrize("number", ["<span>{:3}</span>", "<span style='user-select: none'>{}: </span>"])
def test_line_numbers_are_no_part_of_the_code(number):
    lines = [f"stop_{n} = {n}" for n in range(8, 13)]
    code = "".join(f"{number.format(n)}<span>{line}\n</span>" for n, line in enumerate(lines, 8))
    assert text_of(f"<pre>{code}</pre>") == "\n".join(["```", *lines, "```"])


def test_an_article_that_opens_in_a_dialog_is_read():
    assert "The ferry leaves" in read(f"<dialog open>{PROSE}</dialog><div>Harbour Lines</div>").text


def test_an_empty_element_of_xhtml_swallows_nothing():
    assert (
        read("<?xml version='1.0'?><html><head><title/><script src='a'/></head><p>Board.</p>").text
        == "Board."
    )


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        ("<meta property=article:published_time content=2021-06-30T23:00:00-05:00>", "2021-06-30"),
        (
            '<script type=application/ld+json>{"@graph": [{"datePublished": "2021-06-30"}]}</script>',
            "2021-06-30",
        ),
        ("<article><time datetime=2021-06-30>Wednesday</time></article>", "2021-06-30"),
        ("<article><p>We close on <time datetime=2021-06-30>Wednesday</time>.</article>", ""),
        ("<meta name=date content=soon>", ""),
    ],
)
def test_a_page_has_the_date_that_it_gives_itself(markup, day):
    assert (read(markup + PROSE).published or "")[:10] == day


STAND_INS = [
    (
        "bots",
        "<title>Just a moment...</title><h1>ferry.test</h1>"
        "<p>Verifying you are human. This may take a few seconds.<script>window._cf_chl_opt={}</script>",
    ),
    (
        "bots",
        "<title>Access Denied</title><h1>Access Denied</h1>You may not open this address.<p>Reference #18.5f",
    ),
    ("bots", "<p>Bitte bestätigen Sie die Anfrage.<form><div class=h-captcha data-sitekey=k></div></form>"),
    ("bots", "<iframe src='https://geo.captcha.test/x'></iframe>"),
    (
        "cookies",
        "<h1>Bevor Sie fortfahren</h1><p>Wir verwenden Cookies, um Werbung zu messen.<form>"
        "<input type=submit value='Alle akzeptieren'></form>",
    ),
    (
        "cookies",
        "<div>Harbour Lines</div><div role=dialog><p>We use cookies to count visits.</p><div>"
        "<button>I agree</button></div></div>",
    ),
    ("signing in", "<h1>Sign in</h1><form><label>Name</label><input><input type=password></form>"),
    ("JavaScript", f"<h1>Harbour Lines</h1><app-root></app-root>{SCRIPT}"),
    ("JavaScript", f"<div>Wird geladen…</div>{SCRIPT}"),
    ("JavaScript", f"<p>Sorry, this app does not work without JavaScript.</p>{SCRIPT}"),
    ("JavaScript", f"<nav><a href=/>Home</a></nav><div id=x></div><footer>© 2031</footer>{SCRIPT}"),
]


@pytest.mark.parametrize(("cause", "page"), STAND_INS)
def test_what_stands_in_for_a_page_is_refused(cause, page):
    with pytest.raises(SidecarError, match=cause):
        read(page)


@pytest.mark.parametrize(
    "page",
    [
        f"<p>OK</p>{SCRIPT}",
        f"<h1>Status</h1><p>All boats run today.</p><div id=chat-root></div>{SCRIPT}",
        "<title>Access denied</title><h1>Access denied</h1>"
        f"<p>This error means that your pass has expired.{SCRIPT}",
        f"<h1>Are you a robot?</h1>{PROSE * 3}{SCRIPT}",
        f"<h1>Contact</h1>{PROSE}<form><div class=g-recaptcha data-sitekey=k></div></form>",
        "<p>Boats leave at nine.</p><div class=notice><p>We use cookies.</p><button>Accept</button></div>",
        f"<h1>Cookies</h1><p>Cookies are baked on board.</p>{PROSE}<div>"
        "<a class=x href=/t>Accepted cards</a></div>",
        f"{PROSE}<form><input type=password></form>",
    ],
)
def test_a_short_page_or_one_about_such_things_is_read(page):
    assert read(page).text
