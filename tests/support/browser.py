"""The system's Chromium, driven by Playwright, and able to reach nothing but 127.0.0.1.

with chromium() as browser:
    page = browser.new_page()

It runs an event loop in its thread for as long as it is open, and no async test can run
meanwhile: give its fixture the scope "module" at most.
"""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import require

_FLAGS = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def _program():
    """The headless shell is the same engine with no windows of its own, so it opens a tab much sooner."""
    return shutil.which("chromium-headless-shell") or require("chromium")


@contextmanager
def chromium():
    path = _program()
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_FLAGS) as browser,
    ):
        yield browser
