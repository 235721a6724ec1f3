import json
import re

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.clients.web.driver import button, choose, picker
from tests.support.daemon import FILE_KEYS
from tests.support.fake_model import FakeModel
from tests.support.vendors import FakeBrave, FakeSearxng


@pytest.fixture
def spare(run, home, model):
    fake = run(FakeSearxng())
    home.add(fake.toml("spare"), '[search]\ndefault = "home"\n')
    return fake


def card(page, name):
    return page.get_by_role("listitem", name=name)


def expect_default(page, name):
    badged = page.get_by_role("listitem").filter(has=page.get_by_text("Default", exact=True))
    expect(badged).to_have_accessible_name(name)


def test_a_mistyped_key_is_mended_without_leaving_settings(page, run):
    brave = run(FakeBrave())
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    choose(page, "Brave")
    page.get_by_label("API key").fill("mistyped")
    page.get_by_text("More options").click()
    page.get_by_label("Address").fill(brave.url)
    button(page, "Save").click()
    button(page, "Keep keys in a private file").click()  # The test's home has no keyring.
    expect(page.get_by_role("radio", name="Private file")).to_be_checked()
    button(page, "Save").click()

    saved = card(page, "brave")
    button(saved, "Test connection").click()
    expect(saved.get_by_role("alert")).to_contain_text("Brave refused the key.")
    button(saved, "Change provider or key").click()
    expect(page.get_by_label("API key")).to_have_value("")
    page.get_by_label("API key").fill(brave.key)
    assert brave.key not in page.content()
    button(saved, "Save").click()
    expect(button(saved, "Change provider or key")).to_be_focused()
    button(saved, "Test connection").click()
    expect(saved).to_contain_text("It works.")
    assert brave.key not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_key_typed_for_one_vendor_is_not_kept_for_the_next(page):
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    choose(page, "Brave")
    page.get_by_label("API key").fill("for-brave")
    choose(page, "Tavily")
    expect(page.get_by_label("API key")).to_have_value("")


def test_a_provider_can_become_another_vendors_and_be_removed(home, run, model, site, visit):
    brave, searx = run(FakeBrave()), run(FakeSearxng())
    home.add(FILE_KEYS, brave.toml("work"))
    page = visit()
    button(page, "Settings").click()
    work = card(page, "work")
    expect(work).to_contain_text("Unavailable")
    button(work, "Change provider or key").click()
    choose(work, "SearXNG")
    work.get_by_label("Address").fill(searx.url)
    button(work, "Save").click()
    expect(work).to_contain_text(f"SearXNG · {searx.url}")
    button(work, "Remove").click()
    button(work, "Remove work").click()
    expect(work).to_be_hidden()
    assert [provider["name"] for provider in site.call("provider/list")["providers"]] == ["home"]


def test_a_failed_save_keeps_the_old_default(spare, page, home, site):
    button(page, "Settings").click()
    home.config.chmod(0o400)
    button(card(page, "spare"), "Make default").click()
    expect(card(page, "spare").get_by_role("alert")).to_contain_text("read-only")
    expect_default(page, "home")
    page.get_by_role("radio", name="Race").click()
    expect(page.get_by_role("region", name="Strategy").get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("radio", name="Single")).to_be_checked()
    assert site.call("provider/list")["default"] == "home"

    home.config.chmod(0o600)
    button(card(page, "spare"), "Make default").click()
    expect_default(page, "spare")


def test_a_default_shows_only_once_it_is_saved(spare, page, home):
    button(page, "Settings").click()
    make_default = button(card(page, "spare"), "Make default")
    with FileLock(home.path / ".config.toml.lock"):  # As if another process were saving.
        make_default.click()
        expect(make_default).to_be_disabled()
        expect_default(page, "home")
    expect_default(page, "spare")


def test_the_strategy_and_its_order_are_saved(spare, page, site):
    button(page, "Settings").click()
    choose(page, "Fallback")
    button(page, "Move spare up").click()
    expect(page.get_by_role("list", name="Who takes part").get_by_role("listitem")).to_have_text(
        ["spare", "home"]
    )
    saved = site.call("provider/list")
    assert (saved["strategy"], saved["order"]) == ("fallback", ["spare", "home"])


def test_a_grant_is_given_and_revoked(page, site, searx):
    button(page, "Settings").click()
    button(page, f"Allow {searx.url}").click()
    revoke = button(page, f"Revoke {searx.url}")
    expect(revoke).to_be_focused()
    assert site.call("permission/list")["grants"] == [
        {"action": "web.search", "origin": searx.url, "state": "granted"}
    ]
    revoke.click()
    expect(revoke).to_be_hidden()

    picker(page, "Action").select_option("net.fetch")
    page.get_by_label("Origin").fill("not an address")
    button(page, "Deny").click()
    expect(page.get_by_role("region", name="Permissions").get_by_role("alert")).to_be_visible()
    page.get_by_label("Origin").fill("https://example.org")
    button(page, "Deny").click()
    expect(button(page, "Forget https://example.org")).to_be_visible()
    assert site.call("permission/list")["grants"] == [
        {"action": "net.fetch", "origin": "https://example.org", "state": "denied"}
    ]


def test_the_model_can_be_changed(home, run, model, site, visit):
    other = run(FakeModel(key="model-key"))
    home.add(FILE_KEYS)
    page = visit()
    button(page, "Settings").click()
    button(page, "Change model").click()
    page.get_by_label("Endpoint address").fill(other.base_url)
    page.get_by_label("API key").fill(other.key)
    button(page, "Save").click()
    button(page, "Test model").click()
    expect(page.get_by_role("region", name="Model")).to_contain_text("It works.")
    assert (len(other.requests), model.requests) == (1, [])
    assert other.key not in json.dumps(site.call("model/status"))


def test_every_screen_follows_a_change_made_anywhere(spare, page, context, home, site):
    settings = context.new_page()
    settings.goto(page.url)
    button(settings, "Settings").click()
    expect_default(settings, "home")

    assert home.cli("providers", "default", "spare").returncode == 0  # Another process.
    expect_default(settings, "spare")
    expect(page.get_by_text("Searches go to spare,")).to_be_visible()

    site.call("permission/set", action="web.search", origin=spare.url, state="granted")  # Another client.
    expect(button(settings, f"Revoke {spare.url}")).to_be_visible()

    home.add('[profiles]\nreading = ["fetch_url"]\n', '[defaults]\nmode = "tone"\n')  # The user's editor.
    expect(picker(page, "Profile")).to_contain_text("reading")
    expect(page.get_by_text("Tone mode:")).to_be_visible()


def test_a_broken_config_file_is_reported_until_it_is_mended(home, model, visit):
    sound = home.config.read_text()
    home.add("[search]\nstrateggy = 1\n")
    page = visit()
    expect(page.get_by_role("heading", name="What would you like to know?")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_text([re.compile("strateggy")])
    home.configure(sound)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(picker(page, "Search")).to_be_enabled()


def test_a_saved_folder_is_indexed_without_its_excluded_files_and_tells_what_it_skipped(page, tmp_path):
    for name in ("a.md", "b.docx", "old.docx"):
        (tmp_path / name).write_text("text")
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    choose(page, "Folder")
    page.get_by_role("textbox", name="Folder").fill(str(tmp_path))
    page.get_by_text("More options").click()
    page.get_by_role("textbox", name="Leave out").fill("drafts/, old.*")
    button(page, "Save").click()
    expect(card(page, "folder")).to_contain_text("Skipped b.docx: Its format cannot be read.")
