"""A real GNOME Keyring, on a session bus of its own, with a throwaway home and no display."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE

from tests.support.programs import require, running, wait_until_ready


class GnomeKeyring:
    """`env` is what a process needs to use it."""

    def __init__(self, address):
        self.env = {
            "DBUS_SESSION_BUS_ADDRESS": address,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring",
        }

    def secrets(self):
        return self._ask("print(*(item.get_secret().decode() for item in login.get_all_items()))").split()

    def lock(self):
        self._ask("login.lock()")

    def is_ready(self):
        # Asking the service itself too early would make the bus start a second, locked one.
        question = ["/", "org.freedesktop.DBus.NameHasOwner", "string:org.freedesktop.secrets"]
        command = [
            require("dbus-send"),
            "--session",
            "--print-reply",
            "--dest=org.freedesktop.DBus",
            *question,
        ]
        return "true" in subprocess.check_output(command, env=self.env, text=True)

    def _ask(self, statement):
        setup = "import secretstorage as s; login = s.get_default_collection(s.dbus_init())"
        return subprocess.check_output(
            [sys.executable, "-c", f"{setup}; {statement}"], env=self.env, text=True
        )


@contextmanager
def gnome_keyring():
    bus_program, keyring_program = require("dbus-daemon"), require("gnome-keyring-daemon")
    with tempfile.TemporaryDirectory() as home:  # Short, since it holds sockets.
        env = {"PATH": os.defpath, "HOME": home, "XDG_RUNTIME_DIR": home}
        bus_command = [bus_program, "--session", "--nofork", "--print-address", f"--address=unix:dir={home}"]
        with running(bus_command, env=env, stdout=PIPE, stderr=DEVNULL, text=True) as bus:
            keyring = GnomeKeyring(bus.stdout.readline().strip())
            command = [keyring_program, "--foreground", "--unlock", "--components=secrets"]
            with running(
                command, env=env | keyring.env, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL
            ) as daemon:
                daemon.stdin.write(b"tests-only")
                daemon.stdin.close()
                wait_until_ready(daemon, keyring.is_ready)
                yield keyring
