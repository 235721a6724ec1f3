"""A real daemon that serves the page, and a user's moves on that page."""

import json
import signal
import socket
from contextlib import ExitStack, contextmanager
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from sidecar.client.launch import dial
from tests.support.daemon import SIDECAR, daemon_on_a_thread
from tests.support.programs import running, wait_until_ready
from tests.support.wire import PATIENCE

ALLOW_SEARCH = '[policy]\nrules = [{ action = "web.search", decision = "allow" }]\n'
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 340, "height": 720}


class Site:
    """Its daemon runs inside the test's process, where it starts in milliseconds."""

    def __init__(self, home):
        self._home = home
        self._socket = home.path / "test.sock"
        self._running = ExitStack()

    def start(self):
        """Returns an address that lets one browser in."""
        self._start_daemon()
        return self.call("page/open")["url"]

    def close(self):
        self._running.close()

    def call(self, method, /, **params):
        """One request, from another client than the page."""
        with socket.socket(socket.AF_UNIX) as peer, peer.makefile("rb") as replies:
            peer.settimeout(PATIENCE)
            peer.connect(str(self._socket))
            for number, (name, values) in enumerate([("initialize", {}), (method, params)]):
                body = json.dumps({"jsonrpc": "2.0", "id": number, "method": name, "params": values}).encode()
                peer.sendall(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            while True:
                length = int(replies.readline().split(b":")[1])
                message = json.loads(replies.read(2 + length))
                if message.get("id") == 1:
                    assert "result" in message, message
                    return message["result"]

    def _start_daemon(self):
        self._running.enter_context(daemon_on_a_thread(self._home, self._socket))


class SiteInItsOwnProcess(Site):
    """Its daemon can be killed and suspended."""

    def kill(self):
        self.close()

    @contextmanager
    def suspended(self):
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _start_daemon(self):
        command = [*SIDECAR, "serve", "--socket", self._socket]
        self._process = self._running.enter_context(running(command, env=self._home.env))
        wait_until_ready(self._process, self._is_listening)

    def _is_listening(self):
        if peer := dial(self._socket):
            peer.close()
        return peer is not None


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def composer(within):
    return within.get_by_role("textbox", name="Message")


def picker(within, name):
    return within.get_by_role("combobox", name=name, exact=True)


def last_answer(within):
    return within.get_by_role("article", name="Answer").last


def send(within, text):
    composer(within).fill(text)
    composer(within).press("Enter")


def ask(within, text):
    """Send a message, and return its finished answer."""
    receipts = within.locator("details.receipt")
    before = receipts.count()
    send(within, text)
    expect(receipts).to_have_count(before + 1)
    return last_answer(within)


def chat_id(page):
    return parse_qs(urlsplit(page.url).fragment)["chat"][0]


def choose(within, name):
    """A radio button, which is checked only once the daemon has agreed."""
    radio = within.get_by_role("radio", name=name)
    radio.click()
    expect(radio).to_be_checked()
