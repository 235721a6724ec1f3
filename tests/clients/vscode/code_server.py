"""code-server with the packaged extension, and nothing turned on that would reach another host."""

import json
import os
import re
import shlex
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.daemon import SIDECAR
from tests.support.programs import require, running, wait_until_ready

EXTENSION = Path(__file__).parents[3] / "clients" / "vscode"
CALLER = Path(__file__).parent / "caller"
RUNS_SIDECAR = f'exec {shlex.join(SIDECAR)} "$@"'

_FLAGS = (
    "--auth=none --bind-addr=127.0.0.1:0 --disable-telemetry --disable-update-check "
    "--disable-getting-started-override --disable-proxy --ignore-last-opened"
)
_OFFLINE = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "workbench.settings.enableNaturalLanguageSearch": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "typescript.disableAutomaticTypeAcquisition": True,
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "remote.autoForwardPorts": False,
}
_CALM = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.tips.enabled": False,
    "workbench.reduceMotion": "on",
    "window.autoDetectColorScheme": True,
    "security.workspace.trust.startupPrompt": "never",
    "security.workspace.trust.banner": "never",
}


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


class CodeServer:
    """`user` is its HOME, and `program` the `sidecar` on its PATH."""

    def __init__(self, home):
        prefix = os.environ.get("SIDECAR_TEST_CODE_SERVER")
        if not prefix:
            pytest.skip("SIDECAR_TEST_CODE_SERVER does not name a conda environment with code-server")
        if not (EXTENSION / "node_modules").is_dir():
            pytest.skip("`npm ci` has not been run in clients/vscode")
        self.home = home
        self.user = home.path / "user"
        self.program = write_program(self.user / "bin" / "sidecar", RUNS_SIDECAR)
        self._data = self.user / "data"
        self._env = {
            name: value for name, value in home.env.items() if not name.startswith(("XDG_", "VSCODE_"))
        } | {
            "HOME": str(self.user),
            "PATH": f".:{self.program.parent}:/usr/bin:/bin",
            "EXTENSIONS_GALLERY": "{}",
            "VSCODE_CLI": "1",  # Or else a login shell's PATH would replace this one.
        }
        # The wrapper in bin/ would take whichever node is first on PATH.
        self._command = [
            f"{prefix}/bin/node",
            f"{prefix}/share/code-server/out/node/entry.js",
            f"--user-data-dir={self._data}",
            f"--extensions-dir={self.user / 'extensions'}",
        ]

    def set_machine_settings(self, settings):
        self._write_settings("Machine", settings)

    @contextmanager
    def serving(self):
        self._write_settings("User", _OFFLINE | _CALM)
        self.set_machine_settings({})
        installs = [f"--install-extension={package}" for package in (self._package(), self._package_caller())]
        subprocess.run([*self._command, *installs], env=self._env, check=True, timeout=120)

        log = self.user / "code-server.log"
        with (
            log.open("w") as output,
            running(
                [*self._command, *_FLAGS.split()], env=self._env, stdout=output, stderr=output
            ) as process,
        ):

            def address():
                return re.search(r"listening on (http://127\.0\.0\.1:\d+)/", log.read_text())

            wait_until_ready(process, address)
            self.url = address()[1]
            yield self

    def _write_settings(self, whose, settings):
        (self._data / whose).mkdir(parents=True, exist_ok=True)
        (self._data / whose / "settings.json").write_text(json.dumps(settings))

    def _package(self):
        vsix = self.user / "sidecar.vsix"
        command = [require("npm"), "run", "--no-update-notifier", "package", "--", "--out", vsix]
        subprocess.run(command, cwd=EXTENSION, check=True, timeout=180)
        return vsix

    def _package_caller(self):
        vsix = self.user / "caller.vsix"
        with zipfile.ZipFile(vsix, "w") as archive:
            for file in CALLER.iterdir():
                archive.write(file, f"extension/{file.name}")
        return vsix
