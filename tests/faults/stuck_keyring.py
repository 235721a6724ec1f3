"""A keyring whose unlock dialog nobody answers."""

import threading

from keyring.backend import KeyringBackend


class Keyring(KeyringBackend):
    priority = 1

    def get_password(self, *arguments):
        threading.Event().wait()

    set_password = get_password
