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
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=60),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            max_field_size=_MAX_HEADER_BYTES,
            middlewares=[_send_once],
        )

    @asynccontextmanager
    async def open(self, request: Outgoing, tls: ssl.SSLContext) -> AsyncIterator[Stream]:
        method, url, headers, body, origin = request
        if self._in_flight >= _MAX_KEPT_ALIVE:  # aiohttp would keep every connection of a burst.
            headers = headers | {"connection": "close"}
        self._in_flight += 1
        try:
            async with self._session.request(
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
        await self._session.close()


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
