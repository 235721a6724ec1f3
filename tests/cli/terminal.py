"""The command line on a pseudo-terminal, with a person at the keyboard."""

import os
import re
import select
import subprocess
import sys
import termios

from sidecar.embedding.encoder import is_installed
from tests.support.daemon import SIDECAR
from tests.support.wire import PATIENCE

CTRL_C, CTRL_D = "\x03", "\x04"

# Colours, links, and the cursor moves of a spinner: all that Sidecar itself sends.
_OWN_ESCAPES = re.compile(r"\x1b\[[0-9;]*m|\x1b\[\?25[hl]|\x1b\[[12][AK]|\x1b\]8;[^\x1b]*\x1b\\|\r")
# In a process of its own, since `preexec_fn` is not safe beside the fakes' threads.
# A shell starts its background jobs with Ctrl-C ignored, and that would be inherited.
_ON_TERMINAL = """import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.login_tty(0)
os.execv(sys.argv[1], sys.argv[1:])"""


class Terminal:
    def __init__(self, home, arguments, env):
        self._keyboard, self._device = os.openpty()
        termios.tcsetwinsize(self._device, (40, 80))
        inherited = {name: value for name, value in home.env.items() if name not in ("NO_COLOR", "COLUMNS")}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _ON_TERMINAL, *SIDECAR, *map(str, arguments)],
            stdin=self._device,
            env=inherited | {"TERM": "xterm-256color"} | env,
            cwd=home.path,
        )
        self.raw = b""
        self._seen = 0

    @property
    def text(self):
        """All that was shown, less Sidecar's own styling."""
        return _OWN_ESCAPES.sub("", self.raw.decode(errors="replace"))

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._keyboard)[3] & termios.ECHO)

    def expect(self, words):
        """Wait for these words, after those last expected."""
        while (found := self.text.find(words, self._seen)) < 0:
            assert self._read(), f"{words!r} never came:\n{self.text}"
        self._seen = found + len(words)

    def press(self, keys):
        os.write(self._keyboard, keys.encode())

    def answer(self, prompt, line=""):
        self.expect(prompt)
        self.press(line + "\n")

    def decline_extras(self, packages="n"):
        """Set-up offers the embedder only where it can run."""
        self.answer("search installed packages?", packages)
        if is_installed():
            self.answer("search by meaning", "n")

    def choose(self, label):
        self.expect(f". {label}")
        number = re.search(r"(\d+)\. $", self.text[: self._seen - len(label)])[1]
        self.answer("Number", number)

    def finish(self):
        """The exit status."""
        while self._read():
            pass
        assert "Traceback" not in self.text
        return self._process.wait(0)

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._keyboard)
        os.close(self._device)

    def _read(self):
        """False once the process has ended and said all, or has been silent too long."""
        for _ in range(int(PATIENCE / 0.05)):
            has_ended = self._process.poll() is not None
            if select.select([self._keyboard], [], [], 0.05)[0]:
                self.raw += os.read(self._keyboard, 2**16)
                return True
            if has_ended:
                break
        return False
