"""Asking one web engine, over HTTP."""

import base64

from msgspec.structs import replace

from sidecar.net.http import Http
from sidecar.net.message import HttpRequest
from sidecar.permissions.gate import Gate
from sidecar.protocol.errors import SidecarError
from sidecar.providers.base import Account, Hit, Query
from sidecar.search.attempt import Attempt, Found
from sidecar.search.cleaning import clean_hits
from sidecar.search.pacing import Pacer
from sidecar.search.plan import Target

_MAX_REPLY_BYTES = 2 * 2**20


class WebSource:
    def __init__(self) -> None:
        self._http = Http()

    async def ask(
        self, attempt: Attempt, query: Query, pacer: Pacer, deadline: float, gate: Gate[Target]
    ) -> Found:
        provider, secret = attempt.target.provider, attempt.target.secret
        key = secret if secret and provider.kind == "api" else ""
        account = Account(name=provider.name, base_url=provider.base_url or "", key=key)
        prepared = provider.vendor.build(query, account)
        request = _with_basic_auth(prepared.request, secret) if secret and not key else prepared.request

        async def before_sending() -> None:
            await gate.pass_through(attempt.target)
            attempt.sent = True

        async def exchange() -> list[Hit]:
            await pacer.take_turn(deadline, provider.vendor.label)
            reply = await self._http.send(
                request, max_bytes=_MAX_REPLY_BYTES, ca_file=provider.ca_file, before_sending=before_sending
            )
            attempt.http_status = reply.status
            pacer.learn(provider.vendor.rate_limit(reply))
            try:
                return provider.vendor.read(reply, account)
            except SidecarError as error:
                if error.reason == "rate_limited":
                    pacer.back_off(reply.headers.get("retry-after"))
                raise

        try:
            hits = await exchange()
        except SidecarError as error:
            if error.reason != "rate_limited" or pacer.next_turn() >= deadline:
                raise
            hits = await exchange()
        return Found(clean_hits(hits, provider, query), prepared.ignored_filters)

    async def aclose(self) -> None:
        await self._http.aclose()


def _with_basic_auth(request: HttpRequest, login: str) -> HttpRequest:
    credentials = base64.b64encode(login.encode()).decode()
    return replace(request, headers={**(request.headers or {}), "Authorization": f"Basic {credentials}"})
