"""The system's Chromium, driven by Playwright, and able to reach nothing but 127.0.0.1.

with chromium() as browser:                  # or: async with async_chromium() as browser
    page = browser.new_page()

The blocking form runs an event loop in its thread for as long as it is open, and no async test can run
meanwhile: give its fixture the scope "module" at most.
"""

from contextlib import asynccontextmanager, contextmanager

from playwright.async_api import async_playwright
from playwright.sync_api import sync_playwright

from tests.support.programs import require

_FLAGS = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    path = require("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_FLAGS) as browser,
    ):
        yield browser


@asynccontextmanager
async def async_chromium():
    path = require("chromium")
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=path, args=_FLAGS) as browser,
    ):
        yield browser
