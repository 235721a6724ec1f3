"""Installing, completing, and what is said when something is missing."""

import re
import shutil
import threading
from pathlib import Path

import pytest

from tests.support.fake_model import HELLO, says

HELP = Path(__file__).parents[3] / "clients" / "nvim" / "doc"


async def health(nvim):
    await nvim.run("checkhealth sidecar")
    return await nvim.until("table.concat(vim.fn.getline(1, '$'), '\\n')", lambda text: "- " in text)


async def test_a_daemon_that_dies_is_reported_and_the_chat_goes_on(start_neovim, home, model):
    model.script(says("Half an ", threading.Event()))
    nvim = await start_neovim()
    await nvim.run("Sidecar toggle off", "Sidecar ask first")
    await nvim.shows("chat", "Half an")
    [daemon] = home.processes("serve")
    daemon.kill()
    await nvim.shows("chat", "Half an \nThe daemon has stopped.\nFix: The next command starts it again.")
    await nvim.has_status("Sidecar: not running")

    await nvim.run("Sidecar ask second")
    await nvim.shows("chat", HELLO)
    await nvim.has_status("Sidecar: chat mode, search off")


@pytest.mark.parametrize(
    ("program", "said"),
    [("no-such-sidecar", "`no-such-sidecar` was not found"), ("false", "`false` ended with status 1")],
)
async def test_a_program_that_is_missing_or_does_not_start_is_named(nvim, model, program, said):
    await nvim.lua("require('sidecar').setup({ cmd = { ... } })", program)
    await nvim.run("Sidecar toggle", "Sidecar search tides", "Sidecar ask tides?")
    await nvim.notifies(said)
    await nvim.shows("results", said)
    assert "tides?" in await nvim.shows("chat", said)
    assert said in await health(nvim)

    await nvim.lua("require('sidecar').setup({ cmd = { 'sidecar', 'connect' } })")
    await nvim.run("tabfirst", "Sidecar toggle", "Sidecar ask again")
    await nvim.shows("chat", HELLO)


async def test_checkhealth_reports_the_providers_and_the_model_and_sends_nothing(nvim, home, searx, model):
    home.add('[keys]\nstore = "file"\n[providers.work]\nkind = "api"\nprovider = "brave"\n')
    report = await health(nvim)
    assert f"OK Provider home: {searx.url}" in report
    assert "WARNING Provider work" in report and "sidecar login work" in report
    assert "OK Model fake-model" in report
    assert searx.requests == model.requests == []


async def test_completion_and_mistakes(nvim):
    async def complete(line):
        return await nvim.lua("return vim.fn.getcompletion(..., 'cmdline')", line)

    assert await complete("Sidecar s") == ["search", "stop"]
    assert await complete("silent 1,1Sidecar mode ") == ["chat", "search", "brainstorm", "grammar", "tone"]
    assert await complete("Sidecar toggle o") == ["on", "off"]
    assert await complete("Sidecar toggle on ") == await complete("Sidecar ask s") == []

    await nvim.run("Sidecar serach tides", "Sidecar mode poem")
    assert "`mode` takes one of: chat, " in await nvim.notifies("There is no command `serach`.")
    with pytest.raises(AssertionError, match="no option `command`"):
        await nvim.lua("require('sidecar').setup({ command = 'sidecar' })")


async def test_the_help_covers_every_subcommand_and_its_links_lead_somewhere(nvim, tmp_path):
    shutil.copytree(HELP, tmp_path / "doc")
    await nvim.run("filetype plugin off")  # Some builds lack the parser that highlights help.
    await nvim.run(f"helptags {tmp_path}/doc", f"set runtimepath+={tmp_path}")
    subcommands = await nvim.lua("return vim.fn.getcompletion('Sidecar ', 'cmdline')")
    links = re.findall(r"\s\|(\S+)\|", (HELP / "sidecar.txt").read_text())
    for tag in [*(f":Sidecar-{name}" for name in subcommands), *links, "sidecar-keys", "sidecar-setup"]:
        await nvim.run(f"help {tag}")
        assert f"*{tag}*" in await nvim.lua("return vim.fn.getline('.')")
