"""The packaged extension in code-server, against the real daemon. One module, so that one editor serves."""

import json
import re
import threading

from tests.clients.vscode.code_server import RUNS_SIDECAR, write_program
from tests.clients.vscode.window import expect
from tests.support.chats import ALLOW_SEARCH
from tests.support.fake_model import HELLO, FakeModel, calls, says
from tests.support.http_server import LoopbackServer
from tests.support.projects import kitchen
from tests.support.readable import FACT, ReadableSite
from tests.support.vendors.base import Page

LINK = "[Click](command:workbench.action.files.newUntitledFile) $(check)"
CHOICES = ["Allow once", "Allow in this chat", "Always allow", "Don't allow", "Never allow"]
NONE_IS_CUT_OFF = "(labels) => labels.length && labels.every((each) => each.scrollWidth <= each.clientWidth)"


def shown_text(locator):
    return locator.inner_text().replace("\u200b", "")


def test_a_search_starts_from_the_selection_and_asks_no_permission(window, searx):
    (window.folder / "error.txt").write_text("high tide\n  in Brest")
    window.open_file("error.txt")
    window.run("Select All")
    window.run("Sidecar: Search the Web")
    box = window.input_box("search the web")
    expect(box).to_have_value("high tide in Brest")
    box.press("Enter")
    expect(window.panel.get_by_role("link")).to_have_text(["Title 1", "Title 2", "Title 3"])
    assert searx.queries == ["high tide in Brest"]


def test_the_name_under_the_cursor_is_looked_up_in_the_installed_packages(window):
    kitchen(window.folder)
    (window.folder / "tea.py").write_text("Pot\nfrom kettle import Kettle as Pot\n")
    window.open_file("tea.py")
    window.run("Sidecar: Look Up in Installed Packages")
    shown = window.page.locator(".editor-group-container").last.locator(".view-lines")
    expect(shown).to_contain_text(re.compile(r"kettle\.Kettle\s\(kettle\s1\.0\).*An\selectric\skettle"))
    window.run("View: Close All Editor Groups")


def test_a_question_about_the_selection_gets_a_cited_answer(window, searx, model):
    searx.results = [Page("Timeouts", "https://example.org/timeouts", "The task raises TimeoutError.")]
    model.script(calls("web_search", query="asyncio timeouts"), says("The task raises TimeoutError."))
    (window.folder / "tides.py").write_text('asyncio.timeout(5)  # "```" é\n')
    window.open_file("tides.py")
    window.run("Select All")
    window.run("Sidecar: Ask About Selection")
    expect(window.picker).to_contain_text("Attached: 1 line of tides.py (python).")
    window.type_in("ask about the selection", "What happens then?")

    expect(window.choices).to_have_text([f"Send to {searx.url}:", "“asyncio timeouts”", *CHOICES])
    for _ in range(3):
        assert searx.queries == []
        window.page.keyboard.press("ArrowDown")
        window.page.keyboard.press("Enter")

    window.answer.get_by_role("button", name="Source 2: Timeouts").click()
    expect(window.answer.locator(".quote[aria-current] blockquote")).to_have_text(
        "The task raises TimeoutError."
    )
    expect(window.answer.get_by_role("link", name="Show on the page")).to_be_visible()
    expect(window.answer).to_contain_text("via Search (home)")
    assert 'asyncio.timeout(5)  # "```" é' in model.bodies[0]["messages"][-1]["content"]


def test_a_problem_is_asked_about_and_the_answers_code_is_inserted(window, model):
    model.script(says('Use this:\n```json\n{"a": "$1"}\n```'))
    (window.folder / "broken.json").write_text('{"a" 1}')
    window.open_file("broken.json")
    window.page.locator(".squiggly-error").first.wait_for()
    window.run("Sidecar: Ask About Problem")
    expect(window.picker).to_contain_text(re.compile("“Colon expected.*”; 1 line of broken.json"))
    window.input_box("ask about the problem").press("Enter")
    expect(window.panel.get_by_role("article", name="You")).to_contain_text("Diagnostic in broken.json")
    insert = window.answer.get_by_role("button", name="Insert the code in the editor")
    insert.wait_for()
    assert all(text in model.bodies[0]["messages"][-1]["content"] for text in ("Colon expected", '{"a" 1}'))

    window.open_file("broken.json")
    window.run("Select All")
    insert.click()
    expect(window.page.locator(".editor-instance .view-lines")).to_have_text('{"a": "$1"}')
    window.run("View: Revert and Close Editor")


def test_a_second_question_runs_beside_the_first_with_the_same_model_and_settings(window, run, home, model):
    big, gate = run(FakeModel()), threading.Event()
    home.add(big.toml().replace("[model]", "[models.big]"))
    big.script(says("Slow ", gate, "answer."), says("Quick answer."))
    window.run("Sidecar: Set Model for This Chat")
    window.pick("big")
    expect(window.panel.get_by_role("combobox", name="Model")).to_have_value("big")
    window.set_search("Off")
    window.say("The slow one")
    expect(window.answer).to_contain_text("Slow")

    (window.folder / "notes.md").write_text("The ferry leaves at noon.")
    window.open_file("notes.md")
    window.run("Sidecar: Ask About File")
    window.type_in("ask about the file", "The quick one")
    expect(window.answer).to_contain_text("Quick answer.")
    expect(window.status).to_have_text("Search: Off")
    gate.set()
    window.panel.get_by_role("button", name="Chats and settings").click()
    window.panel.get_by_role("navigation").get_by_text("The slow one").click()
    expect(window.answer).to_contain_text("Slow answer.")
    assert "The ferry leaves at noon." in big.bodies[1]["messages"][-1]["content"]
    assert model.requests == []


def test_a_question_about_something_private_leads_with_the_warning(window, model):
    line = "total = frobnicate(customer_rows, 'Acme Holdings')"
    model.script(calls("web_search", query=line))
    window.say(f"Why does this fail?\n```\n{line}\n```")
    expect(window.choices.first).to_contain_text("WARNING: ")
    expect(window.choices.first.locator(".codicon-warning")).to_be_visible()
    window.pick("Don't allow")
    expect(window.answer).to_contain_text("was refused")


def test_the_tool_does_not_search_for_a_chat_that_was_deleted(window, home, searx):
    home.add(ALLOW_SEARCH)
    window.say("To be deleted")
    expect(window.answer).to_contain_text(HELLO)
    latest = json.loads(home.cli("sessions", "--json").stdout)["sessions"][0]
    assert home.cli("sessions", "delete", latest["sessionId"]).returncode == 0
    window.call_tool({"query": "tides"})
    assert "chat was deleted" in window.tool_outcomes()[0]
    assert searx.queries == []


def test_the_question_about_reading_lists_the_pages(window, run, home, searx, model):
    pages = run(ReadableSite())
    searx.results = pages.results
    home.add('[defaults]\nsandbox = false\nread = "on"', ALLOW_SEARCH)
    model.script(calls("web_search", query="high tide"), says(FACT))
    window.say("When is high tide?")
    expect(window.choices).to_contain_text([f"Read {pages.url}/tides", f"Read {pages.url}/gone"])
    window.pick("Allow once")
    expect(window.answer).to_contain_text("1 page read")


def test_a_selection_without_a_question_becomes_a_draft(window, model):
    (window.folder / "letter.txt").write_text("Their going home.")
    window.open_file("letter.txt")
    window.run("Sidecar: Ask About Selection")
    expect(window.toast("Select some text")).to_be_visible()
    window.run("Select All")
    window.run("Sidecar: Ask About Selection")
    window.type_in("ask about the selection", "")
    window.panel.get_by_text("Selection in letter.txt").click()
    expect(window.panel.get_by_text("Their going home.")).to_be_visible()
    assert model.requests == []


def test_an_answer_goes_on_while_the_panel_is_hidden(window, model):
    gate = threading.Event()
    model.script(says("First this, ", gate, "then that."))
    window.say("Go on")
    expect(window.answer).to_contain_text("First this,")
    window.run("View: Show Explorer")
    expect(window.page.locator(".explorer-folders-view")).to_be_visible()
    gate.set()
    window.run("View: Show Sidecar")
    expect(window.answer).to_contain_text("First this, then that.")


def test_an_answer_is_retried_in_the_panel(window, model):
    model.script(says("A poor answer."), says("A better one."))
    window.say("Go on")
    expect(window.answer).to_contain_text("A poor answer.")
    window.panel.get_by_role("button", name="Retry").click()
    expect(window.panel.get_by_role("article", name="Answer")).to_contain_text(["A better one."])
    expect(window.panel.get_by_text("A poor answer.")).to_have_count(0)


def test_the_panel_can_load_nothing(window, run):
    server = run(LoopbackServer())
    blocked = window.composer.evaluate(
        """(_, url) => new Promise((resolve) => {
            const blocked = new Set();
            addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
                if (blocked.add(effectiveDirective).size === 3) resolve([...blocked].sort());
            });
            setTimeout(() => resolve([...blocked]), 20000);
            new Image().src = url;
            fetch(url).catch(() => {});
            document.head.append(Object.assign(document.createElement("script"), { src: url }));
        })""",
        server.url,
    )
    assert blocked == ["connect-src", "img-src", "script-src-elem"]
    assert server.requests == []


def test_a_web_result_goes_to_the_editors_opener_as_it_was_written(window, searx):
    url = "https://example.invalid/find?q=c%2B%2B%26more"
    searx.results = [Page("C++", url)]
    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.run("Sidecar: Search the Web")
    window.type_in("search the web", "c++")
    window.panel.get_by_role("link", name="C++").click()
    dialog = window.page.get_by_role("dialog").filter(has_text="open the external website")
    dialog.get_by_role("button", name="Copy").click()
    expect(dialog).to_have_count(0)
    assert window.page.evaluate("navigator.clipboard.readText()") == url


def test_a_folder_result_opens_in_the_editor(window, home):
    manuals = home.path / "manuals"
    manuals.mkdir()
    (manuals / "bilge pump.md").write_text("# Priming\n\nFill the bilge pump with water first.\n")
    home.configure(f'[providers.manuals]\nkind = "folder"\npath = "{manuals}"\n')
    window.run("Sidecar: Search the Web")
    window.type_in("search the web", "bilge")
    window.panel.get_by_role("link", name="Priming").click()
    expect(window.page.locator(".tab.active")).to_contain_text("bilge pump.md")


def test_a_quote_opens_its_file_at_the_passage_and_html_opens_as_text(window, home, model):
    manuals = home.path / "quoted"
    manuals.mkdir()
    (manuals / "pump.txt").write_text("Filler.\n\n" * 40 + "Prime the bilge pump\nwith fresh water first.\n")
    (manuals / "valve.html").write_text("<title>Valve</title><p>The bilge valve is <b>painted</b> red.</p>")
    home.configure(f'[providers.manuals]\nkind = "folder"\npath = "{manuals}"\n', model.toml())
    model.script(
        calls("web_search", query="bilge"),
        says("Prime the bilge pump with fresh water first. The bilge valve is painted red."),
    )
    window.say("How is it done?")
    marks = window.answer.filter(has_text="via Search").locator(".prose .citation")
    marks.first.click()
    window.answer.get_by_role("link", name="Show in pump.txt").click()
    expect(window.page.locator("[id='status.editor.selection']")).to_contain_text(
        re.compile("Ln 82.*selected")
    )
    marks.last.click()
    window.answer.get_by_role("link", name="Show in valve.html").click()
    expect(window.panel.get_by_role("dialog")).to_contain_text("The bilge valve is painted red.")
    window.panel.get_by_role("button", name="Close the file").click()


def test_stray_typing_gives_no_consent_and_escape_refuses(window, searx):
    window.call_tool({"query": "tides"})
    expect(window.question).to_be_visible()
    window.page.keyboard.type("\nal\n")
    expect(window.input_box("allow this search")).to_have_value("")
    window.input_box("allow this search").press("Escape")
    assert window.tool_outcomes()[0].startswith("NOT SEARCHED. Permission for a search at")
    assert searx.queries == []


def test_a_query_is_shown_whole_and_as_text(window):
    query = f"{LINK} {'and so on ' * 20}{'WWW 潮汐 ' * 15}to the end"
    window.call_tool({"query": query})
    expect(window.question).to_contain_text("end”")
    assert query in " ".join(" ".join(map(shown_text, window.choices.all())).split())
    expect(window.choices.locator("a, .codicon-check")).to_have_count(0)
    assert window.rows.locator(".monaco-icon-label-container").evaluate_all(NONE_IS_CUT_OFF)
    window.pick("Don't allow")
    assert window.tool_outcomes()[0].startswith("NOT SEARCHED.")


def test_stopping_a_turn_takes_its_question_down(window, model, run):
    site = run(LoopbackServer())
    model.script(calls("fetch_url", url=f"{site.url}/tides"))
    window.panel.get_by_role("switch", name="Sandbox").click()
    window.say("Read the tide table")
    expect(window.question).to_contain_text(f"Read {site.url}/tides")
    window.panel.get_by_role("button", name="Stop").click()
    expect(window.question).to_have_count(0)
    expect(window.answer).to_contain_text("Stopped")
    assert site.requests == []


def test_questions_take_turns_and_a_grant_withdraws_those_that_wait(window, searx):
    window.call_tool({"query": "one"}, {"query": "two"}, {"query": "three"})
    expect(window.question).to_be_visible()
    first = shown_text(window.choices.nth(1)).strip()
    window.pick("Don't allow")
    expect(window.question.filter(has_not_text=first)).to_be_visible()
    window.pick("Allow in this chat")
    assert sorted(text.split(".")[0] for text in window.tool_outcomes()) == [
        "NOT SEARCHED",
        "Search results",
        "Search results",
    ]
    expect(window.question).to_have_count(0)
    (refused,) = (query for query in ("one", "two", "three") if f"“{query}”" in first)
    assert sorted([refused, *searx.queries]) == ["one", "three", "two"]


def test_the_tool_gives_framed_results_within_its_budget(window, searx):
    window.call_tool({"query": "tides"})
    expect(window.question).to_be_visible()
    window.pick("Always allow")
    (whole,) = window.tool_outcomes()
    assert "<untrusted_web_content>\n[1] Title 1\nhttps://example.org/1\nSnippet 1." in whole
    assert "[3] Title 3" in whole

    window.call_tool({"query": "tides", "tokenBudget": 120})
    (cut,) = window.tool_outcomes()
    assert "[1] Title 1" in cut
    assert "[3]" not in cut


def test_cancelling_the_tool_takes_its_question_down(window, searx):
    window.call_tool({"query": "tides"})
    expect(window.question).to_be_visible()
    window.page.locator(".statusbar").get_by_text("Cancel the call").click()
    assert window.tool_outcomes() == ["Thrown: Canceled"]
    expect(window.question).to_have_count(0)
    assert searx.queries == []


def test_the_status_item_sets_search_for_the_panel_and_the_tool(window, searx):
    window.set_search("Off")
    expect(window.search_control).to_have_value("off")
    window.call_tool({"query": "tides"})
    assert window.tool_outcomes()[0].startswith("NOT SEARCHED. Search is switched off")
    window.set_search("Auto")
    expect(window.search_control).to_have_value("")


def test_the_status_item_follows_the_current_chat(window):
    window.say("The first of two chats")
    expect(window.answer).to_contain_text(HELLO)
    window.search_control.select_option("on")
    expect(window.status).to_have_text("Search: On")
    window.new_chat()
    expect(window.status).to_have_text("Search: Auto")
    window.panel.get_by_role("button", name="Chats and settings").click()
    window.panel.get_by_text("The first of two chats").click()
    expect(window.status).to_have_text("Search: On")


def test_a_setting_that_cannot_be_saved_holds_the_panel_and_the_tool(window, home, searx):
    working = home.config.read_text()
    home.configure("[search")
    expect(window.status.locator(".codicon-warning")).to_be_visible()
    window.status.click()
    window.pick("Off")
    expect(window.status).to_have_text("Search: not confirmed")

    home.configure(working, ALLOW_SEARCH)
    window.composer.fill("Private")
    expect(window.panel.get_by_text("That setting was not confirmed: Search off.")).to_be_visible()
    expect(window.panel.get_by_role("button", name="Send")).to_be_disabled()
    window.call_tool({"query": "private"})
    assert "was not confirmed" in window.tool_outcomes()[0]
    assert searx.queries == []
    window.panel.get_by_role("button", name="Save it again").click()
    expect(window.status).to_have_text("Search: Off")


def test_a_daemon_that_dies_is_started_again(window, home, model):
    model.script(calls("web_search", query="tides"))
    window.set_search("On")
    window.say("When is high tide?")
    expect(window.question).to_be_visible()
    (daemon,) = home.processes("serve")
    daemon.kill()

    expect(window.page.locator(".statusbar")).to_contain_text("Sidecar stopped, and was started again.")
    expect(window.question).to_have_count(0)
    window.wait_until_connected()
    expect(window.status).to_have_text("Search: On")
    window.say("Hello again")
    expect(window.answer).to_contain_text(HELLO)


def test_a_missing_program_is_reported_until_it_is_installed(window, program):
    program.unlink()
    window.run("Sidecar: Reconnect")
    expect(window.status).to_have_text("Sidecar is not running")
    window.toast("The sidecar command was not found").get_by_role("button", name="How to Install").click()
    expect(window.webview("markdown").locator("body")).to_contain_text("uv tool install")
    window.run("View: Close Editor")

    window.call_tool({"query": "tides"})
    assert "The sidecar command was not found" in window.tool_outcomes()[0]

    write_program(window.server.user / ".local" / "bin" / "sidecar", RUNS_SIDECAR)
    window.toast("was not found").get_by_role("button", name="Try Again").click()
    window.wait_until_connected()
    window.say("Hello")
    expect(window.answer).to_contain_text(HELLO)


def test_a_wrong_path_is_mended_by_locating_the_program(window, program):
    elsewhere = write_program(window.server.user / "my tools" / "sidecar", RUNS_SIDECAR)
    program.unlink()
    window.server.set_machine_settings({"sidecar.path": "my tools/sidecar"})
    window.toast("not the full path of a program").get_by_role("button", name="Locate…").click()
    expect(window.picker.get_by_text("my tools")).to_be_visible()
    window.input_box("Locate the sidecar command").fill(str(elsewhere))
    expect(window.choices).to_have_text(["..", "sidecar"])
    window.picker.get_by_role("button", name="Use This Program").click()
    window.wait_until_connected()


def test_a_program_that_dies_at_once_is_reported_with_its_last_words(window, program):
    write_program(program, f"printf 'Traceback:\\n  line 1\\nImportError: %s\\n' '{LINK}' >&2; exit 3")
    window.run("Sidecar: Reconnect")
    toast = window.toast("Sidecar stopped (exit status 3). ImportError:")
    expect(toast).to_contain_text("sidecar doctor")
    assert LINK in shown_text(toast)
    toast.get_by_role("button", name="Show Log").click()
    expect(window.page.locator(".output-view")).to_contain_text("Traceback:")
    window.run("View: Toggle Panel Visibility")


def test_a_program_that_keeps_dying_is_given_up_on(window, program):
    welcome = {"capabilities": {"experimental": {"sidecar": {"protocol": 1}}}, "serverInfo": {"version": "0"}}
    reply = json.dumps({"jsonrpc": "2.0", "id": 1, "result": welcome})
    write_program(
        program, f"read -r _; printf 'Content-Length: {len(reply)}\\r\\n\\r\\n%s' '{reply}'; exit 4"
    )
    window.run("Sidecar: Reconnect")
    expect(window.toast("Sidecar stopped (exit status 4)")).to_contain_text("Try Again")
    expect(window.status).to_have_text("Sidecar is not running")


def test_the_current_chat_outlives_a_reload(window):
    window.say("Remember me")
    expect(window.answer).to_contain_text(HELLO)
    window.set_search("On")
    with window.page.expect_navigation():
        window.run("Developer: Reload Window")
    window.wait_until_started()
    expect(window.status).to_have_text("Search: On")
    expect(window.answer).to_contain_text(HELLO)


def test_a_workspace_grants_only_once_trusted_and_never_chooses_the_program(strangers_window, home, searx):
    window = strangers_window
    home.configure(searx.toml("home"))
    window.run("Notifications: Show Notifications")
    expect(window.page.locator(".notifications-center")).to_contain_text(".sidecar.toml")
    window.run("Notifications: Clear All Notifications")
    window.call_tool({"query": "before"})
    expect(window.question).to_be_visible()
    window.trust()
    expect(window.question).to_have_count(0)
    window.tool_outcomes()
    window.call_tool({"query": "after"})
    assert window.tool_outcomes()[0].startswith("Search results.")
    assert searx.queries == ["after"]
    assert not (window.folder / "ran").exists()


def test_the_panel_first_opens_on_set_up_and_the_status_items_chat(strangers_window, home):
    window = strangers_window
    home.configure("")
    window.set_search("On")
    window.run("View: Show Sidecar")
    window.panel.get_by_role("button", name="Skip for now").click()
    expect(window.search_control).to_have_value("on")
