"""The embedder, in set-up and in Settings."""

import pytest
from playwright.sync_api import expect

from sidecar.models.hub import EMBEDDER
from tests.clients.web.driver import button, choose
from tests.support.embedder import FakeHub, real_embedder


@pytest.fixture
def hub(run, home, monkeypatch):
    hub = run(FakeHub(EMBEDDER, real_embedder()))
    for name, value in hub.env_for(home).items():
        monkeypatch.setenv(name, value)
    return hub


def test_set_up_downloads_it_and_settings_show_its_progress(hub, visit, home, tmp_path):
    (tmp_path / "log.md").write_text("".join(f"# Day {n}\n\nThe wind blew.\n\n" for n in range(9000)))
    page = visit()
    choose(page, "Folder")
    page.get_by_role("textbox", name="Folder").fill(str(tmp_path))
    button(page, "Save and continue").click()
    expect(page.get_by_text("from huggingface.co")).to_be_visible()
    assert hub.requests == []
    button(page, "Download and continue").click()
    button(page, "Go on without a model").click()
    button(page, "Settings").click()
    expect(page.get_by_text("Preparing for search by meaning:")).to_be_visible()
    section = page.get_by_role("region", name="Search by meaning")
    button(section, "Turn off").click()
    expect(page.get_by_text("Preparing for search by meaning")).to_be_hidden()
    assert "embedder" not in home.config.read_text().replace(str(tmp_path), "")
    button(section, "Download and turn on").click()
    expect(section.get_by_text("On", exact=True)).to_be_visible()
