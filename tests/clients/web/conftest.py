from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import ALLOW_SEARCH, WIDE, Site, SiteInItsOwnProcess, composer
from tests.support.browser import chromium
from tests.support.fake_model import FakeModel

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    """A new browser profile. An uncaught error or a breach of the page's policy fails the test."""
    faults = []
    with browser.new_context(viewport=WIDE) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        yield context
    assert faults == []


@pytest.fixture
def site(request, home, at_home):
    kind = SiteInItsOwnProcess if request.node.get_closest_marker("own_process") else Site
    with closing(kind(home)) as site:
        yield site


@pytest.fixture
def visit(site, context):
    """Starts the daemon, and opens its page in a tab."""

    def visit():
        page = context.new_page()
        page.goto(site.start())
        return page

    return visit


@pytest.fixture
def model(run, home, searx):
    fake = run(FakeModel())
    home.add(fake.toml())
    return fake


@pytest.fixture
def page(model, visit):
    """A new chat, with a provider and a model. Searches ask for permission."""
    page = visit()
    expect(composer(page)).to_be_focused()
    return page


@pytest.fixture
def allowed(home, model):
    home.add(ALLOW_SEARCH)
