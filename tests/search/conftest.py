import pytest

from tests.support.vendors import FakeSearxng, pages


@pytest.fixture
def engines(run, home):
    """`a, b = engines("a", "b", strategy="race")`: each finds pages of its own, on the site `NAME.test`."""

    def start(*names, **search):
        fakes = [run(FakeSearxng(pages(site=f"{name}.test"))) for name in names]
        settings = "\n".join(f"{key} = {value!r}" for key, value in ({"deadline": 3600} | search).items())
        home.configure(f"[search]\n{settings}", *map(FakeSearxng.toml, fakes, names))
        return fakes

    return start
