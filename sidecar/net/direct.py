"""The transport for searches that need no proxy, on aiohttp.

httpx spends more CPU on a request than the whole rest of a search does, and more still as its pool grows.
"""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from aiohttp.http import HttpProcessingError

from sidecar.net.errors import CONNECT_SECONDS, broken_exchange, connect_failure, unwritable
from sidecar.net.message import Outgoing, Stream

_MAX_HEADER_BYTES = 2**16
_MAX_KEPT_ALIVE = 32


class DirectTransport:
    def __init__(self) -> None:
        self._in_flight = 0
        self._lasting = _session(aiohttp.TCPConnector(limit=0, keepalive_timeout=60))
        # aiohttp has no limit on idle connections, and would keep every one that a burst opened.
        self._overflow = _session(aiohttp.TCPConnector(limit=0, force_close=True))

    @asynccontextmanager
    async def open(self, request: Outgoing, tls: ssl.SSLContext) -> AsyncIterator[Stream]:
        method, url, headers, body, origin = request
        session = self._lasting if self._in_flight < _MAX_KEPT_ALIVE else self._overflow
        self._in_flight += 1
        try:
            async with session.request(
                method, url, headers=headers, data=body, ssl=tls, allow_redirects=False
            ) as response:
                named = {name.lower(): value for name, value in response.headers.items()}
                yield Stream(response.status, named, response.content.iter_any())
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise connect_failure(error, origin, proxied=False) from None
        except (aiohttp.ClientError, HttpProcessingError, OSError) as error:
            raise (unwritable if isinstance(error, aiohttp.InvalidURL) else broken_exchange)(origin) from None
        finally:
            self._in_flight -= 1

    async def aclose(self) -> None:
        await self._lasting.close()
        await self._overflow.close()


def _session(connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=connector,
        timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        max_field_size=_MAX_HEADER_BYTES,
        middlewares=[_send_once],
    )


async def _send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would silently repeat a GET after these errors, and a search is billed each time."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise aiohttp.ClientConnectionError from None
