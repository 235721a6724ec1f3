"""A SearXNG stand-in that is never the bottleneck, in a process of its own.

    python -m tests.bench.engine DELAY STALL      prints its port

Each reply has 20 results and takes DELAY seconds. If STALL is not 0, every tenth takes that long instead.
"""

import asyncio
import itertools
import json
import subprocess
import sys
from contextlib import contextmanager

SNIPPET = "The quokka is a small macropod about the size of a domestic cat, found in Western Australia. " * 2
RESULTS = [
    {
        "url": f"https://site{n}.example.org/wiki/Quokka?page={n}",
        "title": f"Quokka facts, part {n}",
        "content": SNIPPET,
        "engine": "bench",
        "engines": ["bench"],
        "score": 1 / n,
        "category": "general",
    }
    for n in range(1, 21)
]
BODY = json.dumps({"query": "quokka", "results": RESULTS, "unresponsive_engines": []}).encode()
REPLY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
    len(BODY),
    BODY,
)


@contextmanager
def engine(delay=0, stall=0):
    """Yields its address."""
    command = [sys.executable, __file__, str(delay), str(stall)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


async def serve(delay, stall):
    loop = asyncio.get_running_loop()
    delays = itertools.cycle([delay] * 9 + [stall or delay])

    class Exchange(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.unread = transport, b""

        def data_received(self, data):
            *requests, self.unread = (self.unread + data).split(b"\r\n\r\n")
            for _ in requests:
                if wait := next(delays):
                    loop.call_later(wait, self.answer)
                else:
                    self.answer()

        def answer(self):
            if not self.transport.is_closing():
                self.transport.write(REPLY)

    server = await loop.create_server(Exchange, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*map(float, sys.argv[1:])))
