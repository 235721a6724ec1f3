"""Errors from real programs: the query keeps what identifies each, and nothing of the user's own."""

import os
import subprocess
import sys

import pytest

from tests.support.programs import require

# Every name of the user's own has this word in it.
OWN = "zebrafin"
ROW = f"create table {OWN}(id integer primary key);\ninsert into {OWN} values (1);\n"
ERRORS = [
    ("python", f"{{'a': 1}}['{OWN}']", "python KeyError"),
    ("python", f"{OWN} = None\n{OWN}.{OWN}_total", "AttributeError: NoneType object has no attribute"),
    ("python", f"import {OWN}", "ModuleNotFoundError: No module named"),
    ("python", f"open('/srv/{OWN}/data.csv')", "No such file or directory"),
    ("python", f"import json\njson.loads('{OWN}')", "JSONDecodeError: Expecting value"),
    ("python", f"def {OWN}_sum(a): pass\n{OWN}_sum()", "missing 1 required positional argument"),
    ("python", "import absent_package", "No module named absent_package"),
    ("python", f"raise ValueError('{OWN} is out of stock')", "python ValueError"),
    ("python", f"assert 0, '{OWN} is out of stock'", "python AssertionError"),
    ("python", f"class Sold{OWN}(Exception): pass\nraise Sold{OWN}('{OWN} is gone')", "fail"),
    ("node", f"throw new TypeError('{OWN} is out of stock')", "node TypeError"),
    ("node", f"Promise.reject(new Error('{OWN} is out of stock'))", "fail"),
    ("node", f"let {OWN};\n{OWN}.{OWN}Id", "node TypeError: Cannot read properties of undefined"),
    ("node", f"require('{OWN}')", "Cannot find module"),
    ("node", f"{OWN}Total + 1", "ReferenceError: is not defined"),
    ("node", f"require('fs').readFileSync('/srv/{OWN}/a.txt')", "ENOENT: no such file or directory"),
    ("git", "status", "git fatal: not a git repository"),
    ("git", f"init -q . && git checkout {OWN}", "pathspec did not match any file(s) known to git"),
    ("git", f"init -q . && git push /srv/{OWN}.git topic/{OWN}", "src refspec does not match any"),
    ("git", f"init -q . && git push /srv/a.git {OWN}", "src refspec does not match any"),
    ("git", f"clone /srv/{OWN}.git", "repository does not exist"),
    ("cc", f"int main(void) {{ return {OWN}; }}", "undeclared"),
    ("cc", f"int main(void) {{ int {OWN} = 1 return 0; }}", "error: expected ','"),
    ("cc", f"int {OWN}(void);\nint main(void) {{ return {OWN}(); }}", "c undefined reference to"),
    ("cc", "#include <absent.h>", "absent.h: No such file"),
    ("sqlite3", f"select * from {OWN};", "sqlite Parse error: no such table"),
    ("sqlite3", f"{ROW}insert into {OWN} values (1);", "UNIQUE constraint failed"),
    ("sqlite3", f"selec {OWN};", "syntax error"),
]


def output_of(program, source, folder):
    file = folder / f"{OWN}.{ {'python': 'py', 'node': 'js'}.get(program, 'c') }".replace(OWN, f"{OWN}_main")
    file.write_text(source)
    path = sys.executable if program == "python" else require(program)
    command = {"git": ["sh", "-c", f"git {source}"], "sqlite3": [path]}.get(program, [path, file])
    env = os.environ | {"GIT_CEILING_DIRECTORIES": str(folder.parent), "LC_ALL": "C.UTF-8"}
    return subprocess.run(command, input=source, capture_output=True, text=True, cwd=folder, env=env).stderr


@pytest.mark.parametrize(("program", "source", "identifying"), ERRORS, ids=[case[2] for case in ERRORS])
async def test_the_query_identifies_the_error(client, tmp_path, program, source, identifying):
    (folder := tmp_path / OWN).mkdir()
    attachments = [{"kind": "text", "text": output_of(program, source, folder)}]
    start = await client.call(
        "turn/begin", sessionId="s", text="why does this fail?", attachments=attachments
    )
    assert identifying in start["query"]
    assert OWN not in start["query"]
