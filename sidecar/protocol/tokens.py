"""Tokens, which let other programs use the HTTP APIs."""

from typing import Annotated

from msgspec import Meta

from sidecar.protocol.base import Params, Timestamp, Value


class TokenParams(Params, frozen=True, kw_only=True):
    name: Annotated[str, Meta(description="Says which program has it, such as `open-webui`.")]


class NewToken(Value, frozen=True, kw_only=True):
    token: Annotated[str, Meta(description="Shown only this once.")]


class TokenInfo(Value, frozen=True, kw_only=True):
    name: str
    created: Timestamp


class TokenList(Value, frozen=True, kw_only=True):
    tokens: list[TokenInfo]
