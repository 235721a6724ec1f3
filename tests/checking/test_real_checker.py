"""The inference model, as `python tests/support/nli.py FOLDER` builds it."""

import asyncio
import json
import os
import tomllib
from pathlib import Path

import psutil
import pytest

from sidecar.checking import verifying
from sidecar.checking.inference import FILES
from sidecar.embedding.encoder import is_installed
from sidecar.models.hub import CHECKER
from tests.chat.helpers import warnings
from tests.support.embedder import FakeHub

SOUND = "The price of a ferry ticket to the island rose last summer."
REVERSED = "The price of a ferry ticket to the island fell sharply last summer."


@pytest.fixture
def folder(monkeypatch):
    if not (is_installed() and (path := os.environ.get("SIDECAR_TEST_CHECKER"))):
        pytest.skip("onnxruntime is not installed, or SIDECAR_TEST_CHECKER is not set")
    monkeypatch.setattr(verifying, "DEADLINE_SECONDS", 60)  # Other tests share the processors.
    return Path(path)


def worker():
    [process] = [
        child
        for child in psutil.Process().children()
        if any("onnxruntime" in mapped.path for mapped in child.memory_maps())
    ]
    return process


def verdicts(answer):
    return [claim["verdict"] for claim in answer["receipt"]["claims"]]


def failure_in(answer):
    assert answer["receipt"]["checkedBy"] == "words"
    [warning] = [warning for warning in answer["receipt"]["warnings"] if warning["code"] == "checker_failed"]
    return warning["message"]


async def test_the_model_verifies_and_contradicts_what_words_cannot(folder, client, answered):
    text = f"{SOUND} {REVERSED} Zebras number 99. The ferry ticket is printed on blue paper."
    assert verdicts(await answered(text)) == ["unchecked", "unchecked", "unsupported", "unchecked"]
    assert (await client.call("checker/save", path=str(folder)))["ok"]

    answer = await answered(text)
    assert verdicts(answer) == ["supported", "contradicted", "unsupported", "unchecked"]
    assert "rose sharply" in answer["receipt"]["claims"][1]["quotes"][0]["text"]
    assert (answer["text"], answer["receipt"]["checkedBy"]) == (text, "model")

    german = await answered("Der Preis für das Ticket ist im letzten Sommer nicht gestiegen [2].")
    assert (verdicts(german), german["receipt"]["checkedBy"]) == (["unchecked"], "words")


async def test_what_was_reached_before_the_deadline_stands(folder, client, answered, monkeypatch):
    await client.call("checker/save", path=str(folder))
    clock = iter([0, 1, 1000])
    monkeypatch.setattr(verifying, "monotonic", lambda: next(clock))
    answer = await answered(f"{SOUND} {REVERSED}")
    assert (verdicts(answer), "partly_checked" in warnings(answer)) == (["supported", "unchecked"], True)


async def test_a_stalled_model_holds_up_nothing_and_is_replaced(folder, client, chat, answered, monkeypatch):
    await client.call("checker/save", path=str(folder))
    await chat.begin()
    await chat.call()
    (stalled := worker()).suspend()
    ended = client.send("turn/end", sessionId=chat.id, turnId=chat.turn_id, text=REVERSED)
    assert (await chat.set(search="off"))["settings"]["search"] == "off"
    stalled.kill()
    assert (await client.result(ended))["status"] == "answered"
    await chat.set(search="on")
    assert (await answered(SOUND))["receipt"]["checkedBy"] == "model"

    worker().suspend()
    with monkeypatch.context() as hurried:
        hurried.setattr(verifying, "DEADLINE_SECONDS", 0.2)
        hurried.setattr(verifying, "GRACE_SECONDS", 0)
        answer = await answered(REVERSED)
    assert ("did not answer in time" in failure_in(answer), verdicts(answer)) == (True, ["unchecked"])
    assert verdicts(await answered(REVERSED)) == ["contradicted"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.onnx", None, "has no model.onnx"),
        ("model.onnx", "Not a model.", "could not be loaded"),
        ("config.json", '{"id2label": {"0": "positive"}}', 'no label "entailment"'),
    ],
)
async def test_a_broken_folder_is_named_and_the_words_decide(folder, home, answered, name, content, cause):
    (copy := home.path / "nli").mkdir()
    for other in set(FILES) - {name}:
        (copy / other).symlink_to(folder / other)
    if content:
        (copy / name).write_text(content)
    home.add('[check]\npath = "nli"')
    answer = await answered(SOUND)
    assert cause in failure_in(answer)
    assert verdicts(answer) == ["unchecked"]


async def test_pull_fetches_the_model_and_puts_it_to_use(folder, run, home, answered):
    env = run(FakeHub(CHECKER, folder)).env_for(home)

    def pull(*arguments):
        return asyncio.to_thread(home.cli, "model", "pull", "--checker", *arguments, env=env)

    missing = await pull("acme/nothing")
    assert (missing.returncode, "has no repository acme/nothing" in missing.stderr) == (1, True)
    assert "check" not in tomllib.loads(home.config.read_text())

    status = json.loads((await pull("--json")).stdout)
    assert status == {"path": tomllib.loads(home.config.read_text())["check"]["path"], "ok": True}
    assert (await answered(REVERSED))["receipt"]["unsupported"] == [REVERSED]
