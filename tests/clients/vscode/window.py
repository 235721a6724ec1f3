"""One window of the editor, worked as a person would work it."""

import json
import re
import time

from playwright.sync_api import expect as strict_expect

PATIENCE_MS = 30_000
_START_MS = 120_000


def expect(locator):
    """Playwright's `expect`, with the patience that a busy editor needs."""
    return _Patient(strict_expect(locator))


class _Patient:
    def __init__(self, assertions):
        self._assertions = assertions

    def __getattr__(self, name):
        return lambda *args: getattr(self._assertions, name)(*args, timeout=PATIENCE_MS)


class Window:
    def __init__(self, context, server, folder):
        self.server = server
        self.folder = folder
        self.page = context.new_page()
        self.panel = self.webview("search-sidecar")
        self.composer = self.panel.get_by_role("textbox", name="Message")
        self.search_control = self.panel.get_by_role("combobox", name="Search")
        self.answer = self.panel.get_by_role("article", name="Answer").last
        self.status = self.page.locator("[id='sidecar.search-sidecar.search']")
        self.picker = self.page.locator(".quick-input-widget")
        self.choices = self.picker.locator(".label-name").filter(visible=True)
        self.question = self.picker.filter(has_text="Sidecar: allow", visible=True)
        self.rows = self.picker.locator(".monaco-list-row").filter(visible=True)
        self.toasts = self.page.locator(".notification-toast")
        self.page.goto(f"{server.url}/?folder={folder}", timeout=_START_MS)
        self.wait_until_started()

    def wait_until_started(self):
        self.status.filter(has_text="Search:").wait_for(timeout=_START_MS)

    def webview(self, extension):
        return self.page.frame_locator(f"iframe.webview[src*='{extension}']").frame_locator("#active-frame")

    def run(self, command):
        self._quick_open(f">{command}", command)

    def open_file(self, name):
        self._quick_open(str(self.folder / name), name)
        expect(self.page.locator(".tab.active")).to_contain_text(name)

    def pick(self, label):
        self.choices.get_by_text(label, exact=True).first.click()

    def input_box(self, title):
        return self.picker.filter(has_text=title, visible=True).locator(".quick-input-box input")

    def type_in(self, title, text):
        box = self.input_box(title)
        box.fill(text)
        box.press("Enter")

    def new_chat(self):
        """The draft marks the old chat, so that the new one can be told from it."""
        if self.page.locator("iframe.webview[src*='search-sidecar']").count() and self.composer.is_visible():
            self.composer.fill("old")
        self.run("Sidecar: New Chat")
        expect(self.composer).to_have_value("")
        self.wait_until_connected()

    def wait_until_connected(self):
        expect(self.status).to_contain_text("Search:")
        expect(self.panel.get_by_role("button", name="Reconnect")).to_have_count(0)

    def set_search(self, label):
        self.status.click()
        self.pick(label)
        expect(self.status).to_have_text(f"Search: {label}")

    def trust(self):
        self.page.locator(".statusbar").get_by_text("Restricted Mode").click()
        editor = self.page.locator(".workspace-trust-editor")
        editor.get_by_text("Trust", exact=True).click()
        expect(editor).to_contain_text("You trust this folder")
        self.page.get_by_role("button", name="Close Modal Editor").click()

    def say(self, text):
        self.composer.fill(text)
        self.panel.get_by_role("button", name="Send").click()

    def toast(self, text):
        return self.toasts.filter(has_text=text)

    def call_tool(self, *calls):
        (self.server.user / "outcomes.json").unlink(missing_ok=True)
        (self.server.user / "calls.json").write_text(json.dumps(calls))
        self.run("Caller: Call the Tool")

    def tool_outcomes(self):
        file, deadline = self.server.user / "outcomes.json", time.monotonic() + PATIENCE_MS / 1000
        while not file.exists():
            assert time.monotonic() < deadline, "The tool did not answer."
            self.page.wait_for_timeout(50)
        return json.loads(file.read_text())

    def _quick_open(self, typed, label):
        self.page.locator(".command-center-center").first.click()
        self.picker.locator(".quick-input-box input").fill(typed)
        self.choices.filter(has_text=re.compile(f"^{re.escape(label)}$")).first.click()
