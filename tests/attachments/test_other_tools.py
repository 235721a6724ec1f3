"""Errors written in the form of tools that the tests do not run."""

import textwrap

import pytest

from sidecar.privacy.asked import split_pasted
from sidecar.privacy.guard import Guard
from sidecar.privacy.query import query_about
from sidecar.protocol.attachments import MAX_ATTACHED_CHARS, Attachment

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n'
QUERIES = {
    "docker: Error response from daemon: Bind for 0.0.0.0:8080 failed: port is already allocated.": (
        "docker Error response from daemon: Bind for failed: port is already allocated"
    ),
    'Error from server (Forbidden): pods "zebrafin" is forbidden': (
        "kubectl Error from server (Forbidden): pods is forbidden"
    ),
    "curl: (60) SSL certificate problem": "curl: (60) SSL certificate problem",
    "ssh: connect to host zebrafin port 22: Connection refused": "ssh Connection refused",
    "E: Could not get lock /var/lib/dpkg/lock": "E: Could not get lock",
    "npm error code ERESOLVE\nnpm error ERESOLVE could not resolve": "npm error ERESOLVE could not resolve",
    "thread 'main' panicked at src/main.rs:4:5:\nindex out of bounds": "rust index out of bounds",
    "./main.go:12:2: declared and not used: zebrafin": "go declared and not used",
    "a.rb:3:in 'main': undefined method 'zebrafin' for nil (NoMethodError)": (
        "ruby undefined method for nil (NoMethodError)"
    ),
    "PHP Fatal error:  Cannot redeclare $zebrafin in /srv/a.php:3": "php Fatal error: Cannot redeclare in",
    "│ Error: Unsupported argument\n│   on main.tf line 12": "terraform Error: Unsupported argument",
    "make: *** missing separator.  Stop.": "make missing separator. Stop",
    "2026-01-02 10:00:00,123 ERROR could not connect to server: Connection refused": ("Connection refused"),
    "Error: getaddrinfo ENOTFOUND zebrafin": "Error: getaddrinfo ENOTFOUND",
    f"{TRACEBACK}    setup()\ndjango.core.exceptions.ImproperlyConfigured: The setting must not be empty.": (
        "python ImproperlyConfigured: The setting must not be empty"
    ),
    "\x1b[31merror[E0382]\x1b[0m: borrow of moved value: `v`": "rust error[E0382]: borrow of moved value",
    "a.py:3: DeprecationWarning: it is old\nError: out of memory": "Error: out of memory",
    "a.c:3:5: warning: unused variable 'zebrafin'": "c warning: unused variable",
    "bash: line 3: jq: command not found": "jq: command not found",
    "fatal: The current branch zebrafin has no upstream branch.": (
        "git fatal: The current branch has no upstream branch"
    ),
    "error[E0277]: `Rc<i32>` cannot be sent between threads": (
        "rust error[E0277]: cannot be sent between threads"
    ),
    "E       fixture 'mocker' not found": "fixture mocker not found",
    'a.c:1:9: fatal error: zebrafin.h: No such file\n 1 | #include "zebrafin.h"': (
        "c fatal error: No such file"
    ),
    "error: cannot open /srv/big zebrafin: it is locked": "error: cannot open it is locked",
    "ERROR:  deadlock detected": "postgresql ERROR: deadlock detected",
    "ERROR:shop.billing:zebrafin is overdrawn": "why?",
    "panic: zebrafin is overdrawn\n\ngoroutine 1 [running]:": "why?",
    "thread 'main' panicked at src/main.rs:4:5:\nzebrafin is overdrawn": "why?",
    "java.lang.IllegalStateException: zebrafin is overdrawn\n\tat com.shop.Main.main(Main.java:3)": (
        "java IllegalStateException"
    ),
    f"{TRACEBACK}RuntimeError: zebrafin is overdrawn": "python RuntimeError",
    'Traceback (most recent call last):\n  File "/v/site-packages/httpx/a.py", line 1, in send\n'
    "    raise error\nhttpx.ReadTimeout: timed out": "python httpx ReadTimeout: timed out",
    "ERROR = zebrafin\nE: zebrafin is away": "why?",
}


def query_for(output, question="why?"):
    attachments = [Attachment(kind="text", text=output)]
    return Guard.of(attachments, question).scrubbed(query_about(question, attachments))


@pytest.mark.parametrize(("output", "query"), QUERIES.items(), ids=QUERIES.values())
def test_the_query_is_the_tool_and_the_general_part(output, query):
    assert query_for(output) == query


@pytest.mark.parametrize(
    "prefix",
    ["web-1  | ", "Mar  3 10:00:01 zebrafin shop[81]: ", "2026-03-03T10:00:01.1234567Z ", "#12 0.345 "],
)
def test_a_runners_prefix_on_each_line_changes_nothing(prefix):
    output = f"{TRACEBACK}    import yaml\nModuleNotFoundError: No module named 'yaml'"
    assert query_for(textwrap.indent(output, prefix)) == "python ModuleNotFoundError: No module named yaml"


@pytest.mark.parametrize(
    ("output", "private"),
    [
        ("token = '\x1b[1mtigerlily\x1b[0m'", "tigerlily"),
        ("Error: no answer from payroll.zebrafin.de", "payroll.zebrafin.de"),
    ],
)
def test_a_model_cannot_repeat_a_coloured_value_or_a_host_in_any_country(output, private):
    assert Guard.of([Attachment(kind="text", text=output)]).noticed_in_query(f"fix {private}")


def test_the_largest_inputs_take_linear_time():
    """In quadratic time, each would run for many minutes and hold the GIL."""
    half = MAX_ATTACHED_CHARS // 2
    assert query_for("Error: out of memory" + "\n" * half + ".", "eyJ" * half) == "Error: out of memory"
    assert len(split_pasted("`" * half + "x" + "`" * (half - 1)).attachments) == 1
