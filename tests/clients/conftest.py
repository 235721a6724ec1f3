import os
import re
import sys
from pathlib import Path

import pytest

EDITORS = Path(__file__).parents[2] / "docs" / "editors.md"


@pytest.fixture
def documented():
    """The configuration that docs/editors.md gives under a heading."""
    return lambda editor: re.search(rf"## {editor}\n.*?```.*?\n(.*?)```", EDITORS.read_text(), re.DOTALL)[1]


@pytest.fixture
def editor_env(home, shared_daemon):
    """An editor with it finds `sidecar` and the test's daemon, and none of the user's own settings."""
    folders = {f"XDG_{kind}_HOME": str(home.path / "editor") for kind in ("CONFIG", "CACHE", "DATA")}
    path = os.pathsep.join([str(Path(sys.executable).parent), home.env["PATH"]])
    return home.env | folders | {"PATH": path, "LC_ALL": "C.UTF-8"}
