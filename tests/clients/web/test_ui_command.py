"""`sidecar ui`, and how a browser gets in."""

import json
import os
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.clients.web.driver import ask, composer
from tests.support.http_server import LoopbackServer, html_reply

REPOSITORY = Path(__file__).parents[3]


def test_it_hands_the_browser_the_address(home):
    opener = home.path / "browser"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{home.path}/opened"\n')
    opener.chmod(0o700)
    assert home.cli("ui", "--no-browser", env={"BROWSER": str(opener)}).returncode == 0
    assert not (home.path / "opened").exists()
    result = home.cli("ui", env={"BROWSER": str(opener)})
    assert (home.path / "opened").read_text() == result.stdout
    assert result.stdout.startswith("http://127.0.0.1:") and "/#code=" in result.stdout


def test_a_busy_port_is_reported_with_the_fix(home):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        result = home.cli("ui", "--no-browser", "--port", port)
    assert result.returncode == 1
    assert "in use" in result.stderr and "Use another" in result.stderr
    assert f":{port}/" in json.loads(home.cli("ui", "--no-browser", "--json", "--port", port).stdout)["url"]


def test_an_open_tab_comes_back_when_it_is_run_again(home, model, context):
    page = context.new_page()
    page.goto(home.cli("ui", "--no-browser").stdout.strip())
    ask(page, "Before")
    home.cli("stop")
    expect(page.get_by_role("alert")).to_contain_text("sidecar ui")
    home.cli("ui", "--no-browser")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(ask(page, "After")).to_contain_text("Hello from the model.")


def test_an_address_lets_one_browser_in(model, site, browser, context):
    address = site.start()
    page = context.new_page()
    page.goto(address)
    composer(page).wait_for()
    assert "code" not in page.url
    page.reload()
    ask(page, "Hello")

    again = context.new_page()
    again.goto(address)  # The code is spent, but this browser has its pass.
    expect(composer(again)).to_be_visible()

    with browser.new_context() as other_browser:
        stranger = other_browser.new_page()
        stranger.goto(address)
        expect(stranger.get_by_role("alert")).to_contain_text("not signed in")
        stranger.goto(site.call("page/open")["url"])
        expect(composer(stranger)).to_be_visible()


def test_another_sites_page_cannot_connect(run, site, context):
    site.start()
    status = site.call("daemon/status")
    page = context.new_page()
    page.goto(run(LoopbackServer(lambda request: html_reply("<title>Elsewhere</title>"))).url)
    opens = """url => new Promise((resolve) =>
        Object.assign(new WebSocket(url), { onopen: () => resolve(true), onerror: () => resolve(false) }))"""
    assert page.evaluate(opens, status["ws"]) is False
    page.goto(status["ws"].replace("ws:", "http:"))
    assert page.evaluate(opens, status["ws"]) is True


def test_the_wheel_serves_the_page_with_no_checkout_and_no_node(home, model, context, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    index = tmp_path / "installed/sidecar/assets/web/src/index.html"
    index.write_text(index.read_text().replace("<html", '<html data-from="wheel"'))

    result = home.cli(
        "ui", "--no-browser", env={"PYTHONPATH": str(tmp_path / "installed"), "PATH": os.devnull}
    )
    page = context.new_page()
    page.goto(result.stdout.strip())
    expect(ask(page, "Hello")).to_contain_text("Hello from the model.")
    assert page.locator("html").get_attribute("data-from") == "wheel"
