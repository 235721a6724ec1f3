"""Emacs with Eglot and the documented configuration."""

import subprocess
from pathlib import Path

from tests.support.fake_model import FakeModel, says
from tests.support.programs import require
from tests.support.wire import PATIENCE


def test_an_edited_selection_is_searched_for_and_explained(
    run, home, searx, editor_env, documented, tmp_path
):
    model = run(FakeModel())
    home.add(model.toml())
    model.script(says("It parses JSON."))
    (tmp_path / "init.el").write_text(documented("Emacs"))
    (tmp_path / "app.py").write_text('import json, os\npassword = "hunter2-é😀"; json.loads(password)\n')
    steps = ["-f", "package-initialize", "-l", "init.el", "-l", Path(__file__).with_name("drive.el")]
    emacs = subprocess.run(
        [require("emacs"), "--batch", *steps],
        cwd=tmp_path,
        env=editor_env,
        capture_output=True,
        encoding="utf-8",
        timeout=2 * PATIENCE,
    )
    assert emacs.returncode == 0, emacs.stderr
    assert '\nSearch the web for "python os.fork"\nExplain' in emacs.stdout
    assert "[Title 1](https://example.org/1)" in emacs.stdout and "It parses JSON" in emacs.stdout
    assert searx.queries == ["python os.fork", "python Explain this use of json.loads"]
    assert "hunter2" not in str(model.bodies)
