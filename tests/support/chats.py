"""One session as a host with its own model drives it."""

ALLOW_SEARCH = '[policy]\nrules = [{ action = "web.search", decision = "allow" }]\n'


class Chat:
    """While a turn is open, calls belong to it."""

    def __init__(self, wire, session_id="a"):
        self.wire = wire
        self.id = session_id
        self.turn_id = None

    async def get(self):
        return await self.wire.call("session/get", sessionId=self.id)

    async def set(self, **settings):
        return await self.wire.call("session/update", sessionId=self.id, set=settings)

    async def delete(self):
        return await self.wire.call("session/delete", sessionId=self.id)

    async def history(self):
        return (await self.wire.call("session/history", sessionId=self.id))["messages"]

    async def tools(self):
        """The names of those listed, and of those deferred."""
        listing = await self.wire.call("tools/list", sessionId=self.id)
        return tuple([tool["name"] for tool in listing[part]] for part in ("tools", "deferred"))

    async def begin(self, text="A question"):
        start = await self.wire.call("turn/begin", sessionId=self.id, text=text)
        self.turn_id = start["turnId"]
        return start

    async def end(self, text="An answer."):
        turn_id, self.turn_id = self.turn_id, None
        return await self.wire.call("turn/end", sessionId=self.id, turnId=turn_id, text=text)

    def send(self, name="web_search", arguments=None, **params):
        arguments = {"query": "q"} if arguments is None else arguments
        return self.wire.send(
            "tools/call", sessionId=self.id, turnId=self.turn_id, name=name, arguments=arguments, **params
        )

    async def call(self, *tool, answer=None, **params):
        """With `answer`, a question must come, which is kept as `question`."""
        request = self.send(*tool, **params)
        if answer:
            self.question = await self.wire.question()
            self.wire.answer(self.question, answer)
        return await self.wire.result(request)

    async def fetch(self, url, **options):
        return await self.call("fetch_url", {"url": url}, **options)
