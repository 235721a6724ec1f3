"""What the chat tests share."""

ALLOW = '[policy]\nrules = [{ action = "web.search", decision = "allow" }]\n'


async def choose(client, **settings):
    await client.call("session/update", sessionId="s", set=settings)


async def send(client, text="When is high tide?", **settings):
    if settings:
        await choose(client, **settings)
    return await client.call("chat/send", sessionId="s", text=text)


def start(client, text="When is high tide?"):
    return client.send("chat/send", sessionId="s", text=text)


async def history(client):
    return (await client.call("session/history", sessionId="s"))["messages"]


async def event(client, kind):
    while (found := await client.next("chat/event"))["type"] != kind:
        pass
    return found


def ending(message):
    return message["status"], message.get("reason")


def warnings(message):
    return [warning["code"] for warning in message["receipt"]["warnings"]]


def replies_to(client, request_id):
    return [each for each in client.received if each.get("id") == request_id and "method" not in each]


def tool_names(body):
    return [tool["function"]["name"] for tool in body.get("tools", [])]
