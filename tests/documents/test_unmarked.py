import pytest

from sidecar.documents.unmarked import without_markdown


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("### Levels\n\nThe **default** is *always* `WARNING`.", "Levels\n\nThe default is always WARNING."),
        ("See [`os.path`](https://a.test/b_(c)).", "See os.path."),
        ("--soft\n: Keeps the index.", "--soft\nKeeps the index."),
        ("| Name | Use |\n|---|---|\n| `force` | Resets |", "Name | Use\nforce | Resets"),
        ("Run:\n\n```sh\n# `date` *now*\n```\n\n> Done", "Run:\n\n# `date` *now*\n\nDone"),
        ("`**a**` and ``a`b``", "**a** and a`b"),
    ],
)
def test_markup_is_removed(markdown, plain):
    assert without_markdown(markdown) == plain


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 or 2 * 3 * 4",
        "__init__(*args, **kwargs)",
        "f(*a) or g(*b)",
        "calls[0](x)",
        ">>> a | b",
        "~~no~~",
    ],
)
def test_signs_that_mean_something_stay(text):
    assert without_markdown(text) == text
