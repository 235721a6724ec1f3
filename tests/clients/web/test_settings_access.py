"""Permissions and tokens, in Settings."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.clients.web.driver import button, picker
from tests.support.wire import PATIENCE


@pytest.fixture
def page(page):
    button(page, "Settings").click()
    return page


def grants(site):
    return {grant["origin"]: grant["state"] for grant in site.call("permission/list")["grants"]}


def click_twice(page, target, between):
    """The second click lands where the first did, once the page has shown the first's effect."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*spot)
    between()
    page.mouse.click(*spot)
    assert target.bounding_box() == box


def test_a_second_click_on_revoke_or_forget_changes_nothing(page, site, searx):
    for origin in ("https://a.example.org", "https://b.example.org"):
        site.call("permission/set", action="net.fetch", origin=origin, state="denied")
    button(page, "Allow home").click()  # A provider's row has its name.
    for target in (button(page, "Revoke home"), button(page, "Forget https://a.example.org")):
        expect(target).to_be_enabled()
        click_twice(page, target, expect(target).to_be_disabled)
    button(page, "Allow https://a.example.org").click()  # It is answered after any stray change.
    expect(button(page, "Revoke https://a.example.org")).to_be_enabled()
    assert grants(site) == {"https://a.example.org": "granted", "https://b.example.org": "denied"}


def test_a_permission_for_a_page_says_that_it_covers_the_site(page, site):
    section = page.get_by_role("region", name="Permissions")
    picker(page, "Action").select_option("net.fetch")
    section.get_by_role("textbox", name="Site").fill("not an address")
    button(section, "Deny").click()
    expect(section.get_by_role("alert")).to_be_visible()

    section.get_by_role("textbox", name="Site").fill("https://docs.example.org/private/page")
    expect(section).to_contain_text("This would cover all of https://docs.example.org, not only that page.")
    button(section, "Allow").click()
    expect(section).to_contain_text("Allowed for all of https://docs.example.org.")
    section.get_by_role("textbox", name="Site").fill("https://example.org")
    button(section, "Deny").click()
    expect(button(section, "Forget https://example.org")).to_be_visible()
    assert grants(site) == {"https://docs.example.org": "granted", "https://example.org": "denied"}


def test_a_program_gets_its_grant_its_addresses_and_a_token_that_is_shown_once(page, context, site, searx):
    section = page.get_by_role("region", name="Other programs")
    grant = section.get_by_label("Let models search home without asking")
    grant.click()
    expect(grant).to_be_checked()
    page.mouse.down(click_count=2)  # The rest of a double click.
    page.mouse.up(click_count=2)

    origin = page.evaluate("location.origin")
    addresses = section.get_by_role("list", name="Addresses").get_by_role("listitem")
    expect(addresses).to_contain_text([f"{origin}/v1", f"{origin}/search", f"{origin}/mcp"])
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    section.get_by_label("New token for").fill("open-webui")
    button(section, "Create a token").click()
    button(section, "Copy the token").click()
    token = page.evaluate("navigator.clipboard.readText()")

    def search():
        query, headers = {"q": "tides", "format": "json"}, {"Authorization": f"Bearer {token}"}
        return httpx.get(f"{origin}/search", params=query, headers=headers, trust_env=False, timeout=PATIENCE)

    assert search().json()["results"]
    assert grants(site) == {searx.url: "granted"}

    expect(section).to_contain_text(token)
    button(page, "Quick search").click()
    button(page, "Settings").click()
    button(section, "Revoke").click()
    assert token not in page.content() + page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    button(section, "Revoke open-webui").click()
    expect(section.get_by_role("listitem", name="open-webui")).to_be_hidden()
    assert search().status_code == 401
