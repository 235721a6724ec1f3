"""Nothing that the user had is lost, and no choice is undone, by a retry, a reload or a slip."""

import sqlite3
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from sidecar.storage import database
from tests.clients.web.driver import ask, button, chat_id, choose, composer, last_answer, picker, send
from tests.clients.web.test_privacy import CAN_BE_DEAF
from tests.support.fake_model import DIES, FakeModel, says
from tests.support.vendors import FakeBrave

LOG = {"name": "app.log", "mimeType": "text/plain", "buffer": b"It broke."}


@pytest.fixture
def page(allowed, context, visit):
    context.add_init_script(CAN_BE_DEAF)
    page = visit()
    expect(picker(page, "Search")).to_be_enabled()
    return page


def keys_seen(server):
    return {request.headers.get("authorization") for request in (*server.requests, *server.asides)} - {None}


def test_a_key_and_limits_stay_with_the_server_that_they_were_typed_for(page, run):
    first, second = run(FakeModel(key="first-key")), run(FakeModel())
    button(page, "Settings").click()
    button(page, "Add a model").click()
    form = page.get_by_role("form", name="Model", exact=True)
    address, key, window = map(form.get_by_label, ("Endpoint address", "API key", "Context window"))
    key.fill(first.key)
    address.press_sequentially(first.base_url)
    form.get_by_text("More options").click()
    window.fill("9000")
    button(form, "Test connection").click()
    expect(form).to_contain_text("It wrote")

    address.fill(second.base_url)
    expect(key).to_have_value("")
    expect(window).to_have_value("")
    button(form, "Test connection").click()
    expect(form).to_contain_text("It wrote")
    assert keys_seen(second) == set()
    address.fill(first.base_url)
    expect(key).to_have_value(first.key)


def test_a_providers_key_and_login_do_not_follow_its_address(page, run):
    first, second = run(FakeBrave()), run(FakeBrave())
    button(page, "Settings").click()
    button(page, "Add a provider").click()
    form = page.get_by_role("form", name="Provider")
    for vendor, label, secret in (("Brave", "API key", first.key), ("SearXNG", "Login", "me:secret")):
        choose(form, vendor)
        form.locator("details").evaluate("details => details.open = true")
        form.get_by_role("textbox", name="Address").fill(first.url)
        form.get_by_label(label).fill(secret)
        form.get_by_role("textbox", name="Address").fill(second.url)
        expect(form.get_by_label(label)).to_have_value("")


def test_enter_never_undoes_a_denial_and_search_is_denied_only_at_a_provider(page, site):
    site.call("permission/set", action="net.fetch", origin="https://example.org", state="denied")
    button(page, "Settings").click()
    section = page.get_by_role("region", name="Permissions")
    field = section.get_by_role("textbox", name="Site")
    button(section, "Forget https://example.org").wait_for()
    field.fill("https://EXAMPLE.org:443/page")
    field.press("Enter")
    expect(section.get_by_role("alert")).to_contain_text("is denied, and stays so")
    picker(page, "Action").select_option("web.search")
    button(section, "Deny").click()
    expect(section.get_by_role("alert")).to_contain_text("No search provider is at")
    assert [grant["state"] for grant in site.call("permission/list")["grants"]] == ["denied"]

    picker(page, "Action").select_option("net.fetch")
    button(section, "Allow").click()
    expect(section).to_contain_text("Allowed for all of https://example.org.")
    field.fill("https://other.example.org")
    field.press("Enter")
    expect(section).to_contain_text("Allowed for all of https://other.example.org.")


def test_an_answer_stops_when_a_choice_cannot_be_saved(page, home, model, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.2)
    model.script(says("So far", threading.Event()))
    send(page, "Tides?")
    expect(last_answer(page)).to_contain_text("So far")
    with closing(sqlite3.connect(home.path / "data" / "sidecar.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        picker(page, "Search").select_option("off")
        expect(page.get_by_text("That setting was not confirmed: Search off.")).to_be_visible()
        expect(last_answer(page)).to_contain_text("Stopped")
    button(page, "Save it again").click()
    expect(ask(page, "Go on")).to_contain_text("Hello")


@pytest.mark.parametrize("change", ["rename", "choose"])
def test_a_late_write_brings_back_no_chat_and_its_settings_outlive_a_reload(page, site, change):
    picker(page, "Search").select_option("off")
    ask(page, "First")
    button(page, "Rename this chat").click()
    page.evaluate("window.isDeaf = true")
    site.call("session/delete", sessionId=chat_id(page))
    if change == "rename":
        page.keyboard.type("Renamed\n")
    else:
        picker(page, "Read").select_option("off")
    expect(page.get_by_role("alert")).to_contain_text("This chat was deleted.")
    assert site.call("session/list")["sessions"] == []

    page.reload()
    button(page, "Go on in a new chat").click()
    expect(picker(page, "Search")).to_have_value("off")


def test_only_a_change_of_settings_that_was_not_shown_holds_a_message_back(page, site, model):
    picker(page, "Search").select_option("off")
    ask(page, "First")
    page.evaluate("window.isDeaf = true")
    site.call("session/update", sessionId=chat_id(page), title="Renamed")
    ask(page, "Second")
    site.call("session/update", sessionId=chat_id(page), set={"search": "on"})
    send(page, "Private")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was sent")
    expect(picker(page, "Search")).to_have_value("on")
    expect(composer(page)).to_have_value("Private")
    assert len(model.requests) == 2


def test_a_failed_or_stopped_retry_keeps_the_answer_and_says_why(page, model):
    model.script(says("A good answer."), says("Half", DIES), says("So far", threading.Event()))
    ask(page, "Tides?")
    button(page, "Retry").click()
    expect(last_answer(page)).to_contain_text("the earlier one was kept. The model failed.")
    expect(last_answer(page)).to_contain_text("A good answer.")
    button(page, "Retry").click()
    expect(last_answer(page)).to_contain_text("So far")
    button(page, "Stop").click()
    expect(last_answer(page)).to_contain_text("was stopped, so the earlier answer was kept")
    expect(page.get_by_role("article")).to_contain_text(["Tides?", "A good answer."])


def test_a_reload_puts_back_a_message_that_was_not_accepted_and_no_other(page, home, model):
    model.script(says("So far", threading.Event()))
    send(page, "Accepted")
    expect(last_answer(page)).to_contain_text("So far")
    page.reload()
    expect(last_answer(page)).to_contain_text("Stopped")
    expect(composer(page)).to_have_value("")

    page.locator("input[type=file]").set_input_files(LOG)
    expect(page.locator(".composer")).to_contain_text("app.log")
    with closing(sqlite3.connect(home.path / "data" / "sidecar.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        send(page, "Waiting")
        expect(last_answer(page)).to_contain_text("Sending")
        composer(page).fill("Typed since")
        page.reload()
        expect(composer(page)).to_have_value("Waiting\n\nTyped since")
        expect(page.locator(".composer")).to_contain_text("app.log")
