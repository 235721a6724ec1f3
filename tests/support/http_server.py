"""A loopback HTTP/1.1 server that tests drive with events.

with LoopbackServer(lambda request: json_reply({"ok": True})) as server:
    server.script(html_reply("Bad gateway", 502))  # the next reply; then the handler's again
    server.hold()                                  # requests now wait unanswered
    ...
    await server.arrived(1)                        # or: server.wait_arrived(1)
    server.release()                               # or: await server.hung_up(1)
"""

import asyncio
import itertools
import json
import selectors
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

PATIENCE = 20.0  # Seconds before a wait fails its test.


@dataclass
class Request:
    """Header names are in lower case. `target` is as sent: a whole URL, if the server plays a proxy."""

    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    time: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """A body that is not bytes or text is streamed, one chunk an item, with `pause` seconds between them."""

    status: int = 200
    body: bytes | str | Iterable[bytes | str] = b""
    headers: dict[str, str] = field(default_factory=dict)
    pause: float = 0


HANG_UP = Reply(status=0)  # Closes the connection with no answer.
RESET = Reply(status=0)  # Resets it, as a server does that has forgotten the connection.


def json_reply(value, status=200, headers=None):
    return Reply(status, json.dumps(value), {"Content-Type": "application/json", **(headers or {})})


def html_reply(text, status=200, headers=None):
    return Reply(status, text, {"Content-Type": "text/html; charset=utf-8", **(headers or {})})


def redirect(location, status=302):
    return Reply(status, headers={"Location": location})


def stream(chunks, content_type="text/event-stream"):
    """Each chunk is sent as soon as `chunks` yields it, so a generator can wait on an event in between."""
    return Reply(200, chunks, {"Content-Type": content_type})


def drip(pause=0.02, content_type="application/json"):
    """A body that never ends and is never silent for long."""
    return Reply(200, itertools.repeat(b" "), {"Content-Type": content_type}, pause)


class LoopbackServer:
    """Answers with `handler(request)`, or with a subclass's `respond`. It listens once it is entered."""

    def __init__(self, handler=None, *, ssl_context=None):
        self.requests = []
        self.connections_opened = 0
        self.hang_ups = 0  # Requests whose client left while they were held or streamed.
        self._handler = handler
        self._ssl_context = ssl_context
        self._scripted = deque()
        self._should_hold = None
        self._held = []
        self._connections = {}
        self._errors = []
        self._stopping = False
        self._changed = threading.Condition()

    def __enter__(self):
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if self._ssl_context else 'http'}://127.0.0.1:{self.port}"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *exc_info):
        self.stop()
        if self._errors:
            raise self._errors[0]

    def stop(self):
        """Close the port and every connection. It may be called early, to take the server down."""
        if self._stopping:
            return
        self._stopping = True
        socket.create_connection(("127.0.0.1", self.port)).close()  # Wakes `accept`.
        self._acceptor.join()
        self._listener.close()
        with self._changed:
            threads = list(self._connections)
            for connection in self._connections.values():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        for thread in threads:
            thread.join(1)  # A test's own generator may never return.

    def respond(self, request):
        return self._handler(request) if self._handler else Reply(404)

    def script(self, *replies):
        """Answer the next requests with these: each a Reply, or a function from a Request to one."""
        self._scripted.extend(replies)

    def hold(self, when=lambda request: True):
        """From now on, keep requests unanswered until `release`."""
        self._should_hold = when

    def release(self, count=None):
        """Answer all held requests and hold no more; or answer only the oldest `count`, and go on holding."""
        with self._changed:
            if count is None:
                self._should_hold = None
            for gate in self._held[:count]:
                gate.close()
            del self._held[:count]

    def wait_arrived(self, count=1):
        """Wait until `count` requests have come in all, and return the last of those."""
        self._wait(lambda: len(self.requests) >= count, f"request number {count}")
        return self.requests[count - 1]

    def wait_hung_up(self, count=1):
        self._wait(lambda: self.hang_ups >= count, f"hang-up number {count}")

    def wait_all_closed(self):
        self._wait(lambda: not self._connections, "every connection to close")

    async def arrived(self, count=1):
        return await asyncio.to_thread(self.wait_arrived, count)

    async def hung_up(self, count=1):
        await asyncio.to_thread(self.wait_hung_up, count)

    async def all_closed(self):
        await asyncio.to_thread(self.wait_all_closed)

    def _wait(self, is_done, what):
        with self._changed:
            if not self._changed.wait_for(is_done, PATIENCE):
                raise AssertionError(f"Waited in vain for {what}; {len(self.requests)} requests came.")

    def _accept(self):
        while True:
            connection, address = self._listener.accept()
            if self._stopping:
                connection.close()
                return
            thread = threading.Thread(target=self._serve, args=(connection, address), daemon=True)
            with self._changed:
                self.connections_opened += 1
                self._connections[thread] = connection.dup()  # TLS takes the original over.
            thread.start()

    def _serve(self, connection, address):
        try:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._ssl_context:
                connection = self._ssl_context.wrap_socket(connection, server_side=True)
            _Exchange(connection, address, self)
        except OSError:
            pass  # Clients are free to leave, or to distrust the certificate.
        except Exception as error:
            self._errors.append(error)
        finally:
            connection.close()
            with self._changed:
                self._connections.pop(threading.current_thread()).close()
                self._changed.notify_all()

    def _reply_to(self, request, connection):
        with self._changed:
            self.requests.append(request)
            reply = self._scripted.popleft() if self._scripted else self.respond
            is_held = self._should_hold and self._should_hold(request)
            if is_held:
                gate, opened = socket.socketpair()
                self._held.append(gate)
            self._changed.notify_all()
        if is_held:
            with gate, opened:
                has_left = connection in _readable([connection, opened])
                with self._changed, suppress(ValueError):
                    self._held.remove(gate)
            if has_left:
                self._note_hang_up()
                return HANG_UP
        return reply(request) if callable(reply) else reply

    def _note_hang_up(self):
        with self._changed:
            self.hang_ups += not self._stopping
            self._changed.notify_all()


def _readable(sockets, timeout=None):
    """A client that awaits its reply sends nothing, so its socket turns readable only when it leaves."""
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select(timeout)]


def _as_bytes(data):
    return data.encode() if isinstance(data, str) else data


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        reply = self.server._reply_to(Request(self.command, self.path, headers, body), self.connection)
        if reply is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if reply is HANG_UP or reply is RESET:
            self.close_connection = True
        elif isinstance(reply.body, bytes | str):
            body = _as_bytes(reply.body)
            self.wfile.write(self._head(reply, {"Content-Length": len(body)}) + body)
        else:
            self._stream(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = answer

    def _head(self, reply, framing):
        self.close_connection |= reply.headers.get("Connection") == "close"
        phrase = self.responses.get(reply.status, ["Unknown"])[0]
        fields = "".join(f"{name}: {value}\r\n" for name, value in (framing | reply.headers).items())
        return f"HTTP/1.1 {reply.status} {phrase}\r\n{fields}\r\n".encode("latin-1")

    def _stream(self, reply):
        try:
            self.wfile.write(self._head(reply, {"Transfer-Encoding": "chunked"}))
            for chunk in filter(None, map(_as_bytes, reply.body)):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
                if _readable([self.connection], reply.pause):
                    raise ConnectionResetError
            self.wfile.write(b"0\r\n\r\n")
        except OSError:
            self.server._note_hang_up()
            raise

    def log_message(self, *args):
        pass
