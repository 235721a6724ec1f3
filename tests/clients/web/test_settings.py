import base64
import re

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.clients.web.driver import button, choose, picker
from tests.support.daemon import FILE_KEYS
from tests.support.vendors import FakeBrave, FakeSearxng


@pytest.fixture
def spare(run, home, model):
    fake = run(FakeSearxng())
    home.add(fake.toml("spare"), '[search]\ndefault = "home"\n')
    return fake


def card(page, name):
    return page.get_by_role("listitem", name=name)


def expect_default(page, name):
    cards = page.get_by_role("region", name="Search providers").get_by_role("listitem")
    badged = cards.filter(has=page.get_by_text("Default", exact=True))
    expect(badged).to_have_accessible_name(name)


def test_a_mistyped_key_is_mended_without_leaving_settings(page, run):
    brave = run(FakeBrave())
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    choose(page, "Brave")
    page.get_by_label("API key").fill("mistyped")
    page.get_by_text("More options").click()
    page.get_by_role("textbox", name="Address").fill(brave.url)
    button(page, "Save").click()
    # The test's home has no keyring. The button finishes the save too.
    button(page.get_by_role("form", name="Provider"), "Keep keys in a private file").click()
    expect(page.get_by_role("radio", name="Private file")).to_be_checked()

    saved = card(page, "brave")
    button(saved, "Test connection").click()
    expect(saved.get_by_role("alert")).to_contain_text("Brave refused the key.")
    expect(saved).not_to_contain_text("sidecar login")
    button(saved, "Enter a key").click()
    expect(page.get_by_role("textbox", name="API key")).to_be_focused()
    expect(page.get_by_role("textbox", name="API key")).to_have_value("")
    page.keyboard.type(brave.key)
    assert brave.key not in page.content()
    button(saved, "Save").click()
    expect(button(saved, "Change provider or key")).to_be_focused()
    button(saved, "Test connection").click()
    expect(saved).to_contain_text("It works.")
    assert brave.key not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_it_works_is_said_only_of_the_key_that_was_tried(home, run, model, site, visit):
    brave = run(FakeBrave())
    home.add(FILE_KEYS, brave.toml("brave"))
    page = visit()
    button(page, "Settings").click()
    saved = card(page, "brave")
    button(saved, "Test connection").click()
    expect(saved.get_by_role("alert")).to_be_visible()
    expect(saved.get_by_text("There is no key")).to_have_count(1)

    for change in ({"key": "wrong"}, {}):  # Each is made by another client.
        site.call("key/set", name="brave", key=brave.key)
        page.reload()
        button(saved, "Test connection").click()
        expect(saved).to_contain_text("It works.")
        site.call("key/set" if change else "key/delete", name="brave", **change)
        expect(saved).not_to_contain_text("It works.")


def test_open_forms_keep_what_was_typed_but_a_key_stays_with_its_vendor(page):
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    new = page.get_by_role("form", name="Provider").last
    choose(new, "Brave")
    new.get_by_label("API key").fill("for-brave")
    button(card(page, "home"), "Change provider or key").click()
    card(page, "home").get_by_label("Address").fill("https://searx.example.org")
    expect(new.get_by_label("API key")).to_have_value("for-brave")
    choose(new, "Tavily")
    expect(new.get_by_label("API key")).to_have_value("")

    new.get_by_label("API key").fill("for-tavily")
    button(page, "Quick search").click()
    button(page, "Settings").click()
    expect(card(page, "home").get_by_label("Address")).to_have_value("https://searx.example.org")
    expect(new.get_by_label("API key")).to_have_value("")


def test_a_change_of_vendor_says_what_it_costs_and_takes_the_new_name(home, run, model, site, visit):
    brave, searx = run(FakeBrave()), run(FakeSearxng())
    home.add(FILE_KEYS, brave.toml("brave"), '[search]\ndefault = "brave"\n')
    page = visit()
    site.call("key/set", name="brave", key=brave.key)
    button(page, "Settings").click()
    button(card(page, "brave"), "Change provider or key").click()
    choose(page, "SearXNG")
    expect(card(page, "brave")).to_contain_text("erases the key stored for brave")
    page.get_by_role("textbox", name="Address").fill(searx.url)
    button(page, "Save").click()
    expect_default(page, "searxng")
    expect(card(page, "brave")).to_be_hidden()

    button(card(page, "searxng"), "Remove").click()
    button(page, "Remove searxng").click()
    expect(card(page, "searxng")).to_be_hidden()
    assert [provider["name"] for provider in site.call("provider/list")["providers"]] == ["home"]


def test_a_login_is_asked_for_given_and_dropped(home, searx, model, visit):
    searx.authorization = "Basic " + base64.b64encode(b"me:secret").decode()
    home.add(FILE_KEYS)
    page = visit()
    button(page, "Settings").click()
    saved = card(page, "home")
    button(saved, "Test connection").click()
    button(saved, "Enter a login").click()
    expect(saved.get_by_label("Login")).to_be_focused()
    page.keyboard.type("me:secret\n")
    button(saved, "Change provider or key").wait_for()
    button(saved, "Test connection").click()
    expect(saved).to_contain_text("It works.")

    searx.authorization = None
    button(saved, "Change provider or key").click()
    saved.get_by_label("Stop sending a login").check()
    button(saved, "Save").click()
    button(saved, "Change provider or key").wait_for()
    button(saved, "Test connection").click()
    expect(saved).to_contain_text("It works.")
    assert "authorization" not in searx.requests[-1].headers
    assert "me:secret" not in (home.path / "data/keys.json").read_text()


def test_a_change_of_key_store_that_would_lose_keys_is_refused(home, run, model, site, visit):
    brave = run(FakeBrave())
    home.add(FILE_KEYS, brave.toml("brave"))
    page = visit()
    site.call("key/set", name="brave", key=brave.key)
    button(page, "Settings").click()
    page.get_by_role("radio", name="System keyring").click()
    expect(page.get_by_role("region", name="Keys").get_by_role("alert")).to_contain_text("no keyring")
    expect(page.get_by_role("radio", name="Private file")).to_be_checked()
    assert site.call("provider/test", name="brave")["ok"]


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
    expect(card(page, "spare")).to_contain_text("Tried first")
    expect(page.get_by_role("region", name="Search providers")).not_to_contain_text(re.compile("[Dd]efault"))
    saved = site.call("provider/list")
    assert (saved["strategy"], saved["order"]) == ("fallback", ["spare", "home"])


def test_the_page_says_where_a_search_would_really_go(spare, page, home, run):
    def default_is(name, table):
        home.configure(FILE_KEYS, table, spare.toml("spare"), f'[search]\ndefault = "{name}"\n')

    default_is("notes", '[providers.notes]\nkind = "folder"\npath = "renamed"')
    expect(page.get_by_text("Searches go to notes (unavailable),")).to_be_visible()
    default_is("keyless", run(FakeBrave()).toml("keyless"))
    expect(page.get_by_text("Searches go to spare,")).to_be_visible()


def test_every_screen_follows_a_change_made_anywhere(spare, page, context, home, site):
    settings = context.new_page()
    settings.goto(page.url)
    button(settings, "Settings").click()
    expect_default(settings, "home")

    assert home.cli("providers", "default", "spare").returncode == 0  # Another process.
    expect_default(settings, "spare")
    expect(page.get_by_text("Searches go to spare,")).to_be_visible()

    site.call("permission/set", action="web.search", origin=spare.url, state="granted")  # Another client.
    expect(button(settings, "Revoke spare")).to_be_enabled()

    home.add('[profiles]\nreading = ["fetch_url"]\n', '[defaults]\nmode = "tone"\n')  # The user's editor.
    expect(picker(page, "Profile")).to_contain_text("reading")
    expect(page.get_by_text("Tone mode:")).to_be_visible()


def test_a_broken_config_file_is_reported_until_it_is_mended(home, model, visit):
    sound = home.config.read_text()
    home.add("[search]\nstrateggy = 1\n")
    page = visit()
    expect(page.get_by_role("heading", name="What would you like to know?")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_text([re.compile("strateggy")])
    button(page, "Settings").click()
    expect(page.get_by_role("region", name="Keys")).to_be_visible()
    expect(page.locator(".notice", has_text="strateggy")).to_have_count(1)
    button(page, "New chat").click()
    home.configure(sound)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(picker(page, "Search")).to_be_enabled()


def test_a_saved_folder_is_indexed_without_its_excluded_files_and_tells_what_it_skipped(page, tmp_path):
    for name in ("a.md", "b.docx", "old.docx"):
        (tmp_path / name).write_text("text")
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    choose(page, "Folder")
    page.get_by_role("textbox", name="Folder", exact=True).fill(str(tmp_path))
    page.get_by_text("More options").click()
    page.get_by_role("textbox", name="Leave out").fill("drafts/, old.*")
    button(page, "Save").click()
    expect(card(page, "folder")).to_contain_text("Skipped b.docx: The Word document is broken")


def test_a_folders_card_tells_an_empty_folder_from_an_indexed_one(page, site, tmp_path):
    button(page, "Settings").click()
    site.call("provider/save", name="notes", kind="folder", path=str(tmp_path))
    button(card(page, "notes"), "Test connection").click()
    expect(card(page, "notes")).to_contain_text("No document that Sidecar can read was found")
    expect(card(page, "notes").get_by_role("alert")).to_be_visible()
    (tmp_path / "tea.md").write_text("Tea is brewed.")
    site.call("provider/test", name="notes")
    expect(card(page, "notes")).to_contain_text("Indexing is finished: 1 file")
    expect(card(page, "notes").get_by_role("alert")).to_be_hidden()
    (tmp_path / "milk.md").write_text("Milk is poured.")
    button(card(page, "notes"), "Test connection").click()
    expect(card(page, "notes")).to_contain_text("2 files")
    expect(card(page, "notes")).to_contain_text("It works.")
