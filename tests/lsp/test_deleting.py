"""An explanation is both a chat and a file, and deleting the chat erases both."""

from tests.support.lsp import diagnostic


async def test_deleting_a_chat_erases_its_file_and_no_other(start_editor, client, home, model):
    editor = await start_editor({"showDocument": {"support": True}})
    files = []
    for name in ("zebra_ledger", "okapi_ledger"):
        editor.open(f"{name}[0]\n")
        actions = await editor.actions(None, diagnostic("TypeError: 'NoneType' object is not subscriptable"))
        editor.choose(actions[1])
        files.append(await editor.shown_file())
    orphan = files[0].with_name("answer-old.md")
    orphan.write_text("zebra_ledger\nTo go on with this chat: `sidecar ask --session editor-0a QUESTION`\n")

    _, first = (await client.call("session/list"))["sessions"]
    await client.call("session/delete", sessionId=first["sessionId"])
    assert [path.exists() for path in (*files, orphan)] == [False, True, False]
    assert not [path for path in home.path.rglob("*") if path.is_file() and b"zebra" in path.read_bytes()]
