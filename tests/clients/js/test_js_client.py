"""Runs the JavaScript client's own tests, which drive its production code against a real daemon."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.fake_model import FakeModel
from tests.support.programs import require

REPOSITORY = Path(__file__).parents[3]
CLIENT = REPOSITORY / "clients" / "js"


@pytest.fixture
def node(home, searx, run):
    home.add(run(FakeModel()).toml())
    env = home.env | {"PATH": sysconfig.get_path("scripts") + os.pathsep + home.env["PATH"]}

    def node(*arguments, cwd=CLIENT):
        command = [require("node"), *arguments]
        result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=180)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return node


@pytest.mark.parametrize("suite", sorted(file.name for file in (CLIENT / "test").glob("*.test.js")))
def test_suite(node, suite):
    report = node("--test", "--test-reporter=tap", f"test/{suite}")
    assert re.search(r"^# pass [1-9]", report, re.MULTILINE) and "# skipped 0" in report, report


def test_the_manuals_example_runs_as_an_installed_package(node, tmp_path):
    shutil.copytree(CLIENT, tmp_path / "node_modules" / "search-sidecar-client")
    manual = (REPOSITORY / "docs" / "clients.md").read_text(encoding="utf-8")
    (tmp_path / "example.mjs").write_text(
        re.search(r"```js\n(.+?)```", manual, re.DOTALL)[1], encoding="utf-8"
    )
    printed = node("example.mjs", cwd=tmp_path)
    assert "Snippet 1" in printed and "https://example.org/1" in printed
