import threading

from tests.support.fake_model import HELLO, says


def offered(body):
    return [tool["function"]["name"] for tool in body.get("tools", [])]


async def test_each_tab_keeps_its_own_settings_and_chat(nvim, model):
    await nvim.has_status("")
    await nvim.run("Sidecar toggle", "tabnew", "Sidecar toggle on", "tabnew", "Sidecar mode")
    _, labels = await nvim.picker()
    await nvim.pick(next(label for label in labels if label.startswith("grammar")))
    await nvim.has_status("Sidecar: grammar mode, search auto")

    await nvim.run("tabnext 1", "Sidecar ask from the first")
    await nvim.shows("chat", HELLO)
    await nvim.has_status("Sidecar: chat mode, search off")
    await nvim.run("tabnext 2", "Sidecar ask from the second")
    assert "first" not in await nvim.shows("chat", HELLO)
    await nvim.has_status("Sidecar: chat mode, search on")
    await nvim.run("tabmove 0", "tabnext 2")
    await nvim.has_status("Sidecar: chat mode, search off")

    assert ["web_search" in offered(body) for body in model.bodies] == [False, True]


async def test_commands_given_without_waiting_take_effect_in_order(nvim, model):
    await nvim.run("Sidecar toggle", "Sidecar toggle", "Sidecar toggle", "Sidecar ask anything")
    await nvim.shows("chat", HELLO)
    notices = await nvim.lua("return seen.notices")
    assert [notice.split()[-1] for notice in notices] == ["off", "on", "off"]
    assert offered(model.bodies[0]) == ["fetch_url"]

    await nvim.run("Sidecar toggle auto")
    await nvim.has_status("Sidecar: chat mode, search auto")


async def test_the_status_follows_changes_made_elsewhere_and_not_a_write_that_failed(nvim, client, home):
    await nvim.run("Sidecar toggle off")
    await nvim.has_status("Sidecar: chat mode, search off")
    [session] = (await client.call("session/list"))["sessions"]
    await client.call("session/update", sessionId=session["sessionId"], set={"search": "on"})
    await nvim.has_status("Sidecar: chat mode, search on")

    home.configure("[defaults")
    await nvim.has_status("Sidecar: bad config file")
    await nvim.run("Sidecar toggle off")
    await nvim.notifies("Not changed.")
    home.configure('[defaults]\nmode = "search"\n')
    await nvim.has_status("Sidecar: search mode, search on")


async def test_a_choice_that_was_not_saved_holds_the_chat_and_any_beside_it(nvim, home, model):
    working = home.config.read_text()
    home.add("[defaults")
    await nvim.run("Sidecar toggle off")
    await nvim.notifies("Not changed.")
    home.configure(working)
    await nvim.run("Sidecar mode chat", "Sidecar ask private", "Sidecar retry")
    await nvim.shows("chat", "your last :Sidecar toggle was not confirmed")
    await nvim.notifies("Not sent")
    await nvim.run("Sidecar! ask beside", "Sidecar ask again", "Sidecar chat")
    await nvim.until(
        "vim.fn.getline(1, '$')", lambda lines: str(lines).count("did not get the settings") == 2
    )
    assert model.requests == []

    await nvim.run("quit", "Sidecar toggle off", "Sidecar ask private")
    await nvim.shows("chat", HELLO)
    assert offered(model.bodies[0]) == ["fetch_url"]


async def test_a_deleted_chat_takes_no_message_and_no_setting_revives_it(nvim, client, model):
    await nvim.run("Sidecar toggle off")
    await nvim.has_status("Sidecar: chat mode, search off")
    [session] = (await client.call("session/list"))["sessions"]
    await client.call("session/delete", sessionId=session["sessionId"])
    await nvim.has_status("Sidecar: chat deleted")
    await nvim.run("Sidecar search private")
    await nvim.shows("results", "This chat was deleted.")
    await nvim.run("Sidecar mode chat", "Sidecar ask private")
    await nvim.shows("chat", "This chat was deleted.")
    assert model.requests == (await client.call("session/list"))["sessions"] == []

    await nvim.run("Sidecar new", "Sidecar toggle auto", "Sidecar ask public")
    await nvim.shows("chat", HELLO)


async def test_closing_a_tab_ends_its_answer_and_leaves_no_buffer(nvim, model):
    model.script(says("Half an ", threading.Event()))
    await nvim.run("tabnew", "Sidecar ask anything")
    await nvim.shows("chat", "Half an")
    await nvim.run("tabclose", "tabnew", "Sidecar search at once", "Sidecar ask at once", "tabclose")
    await model.hung_up()
    await nvim.until("not vim.fn.execute('ls!'):find('sidecar://')")
