"""Calling a provider's two pure functions directly."""

import json

from sidecar.net.message import HttpReply
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Filters
from sidecar.providers import VENDORS
from sidecar.providers.base import Account, Query
from tests.support.vendors import KEY

BY_NAME = {vendor.name or "searxng": vendor for vendor in VENDORS}


def _account(name):
    key = KEY if BY_NAME[name].kind == "api" else ""
    return Account(name="mine", base_url="https://engine.test", key=key)


def build(name, text="python", **filters):
    """The request's fields, however they travel, and the filters that were left out."""
    prepared = BY_NAME[name].build(Query(text=text, count=8, filters=Filters(**filters)), _account(name))
    request = prepared.request
    return request.params or request.json or request.form, set(prepared.ignored_filters)


def read(name, body, status=200, headers=None):
    """The hits, or the SidecarError. A body that is not bytes or text is sent as JSON."""
    body = body if isinstance(body, bytes | str) else json.dumps(body)
    body = body.encode() if isinstance(body, str) else body
    try:
        return BY_NAME[name].read(HttpReply(status=status, headers=headers or {}, body=body), _account(name))
    except SidecarError as error:
        return error
