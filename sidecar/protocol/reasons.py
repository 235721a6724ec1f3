"""Why something failed: the one vocabulary of errors, outcomes and receipts."""

from typing import Literal

Reason = Literal[
    # The protocol
    "parse_error", "invalid_request", "unknown_method", "invalid_params", "internal", "not_initialized",
    "cancelled", "superseded",
    # Set-up
    "not_configured", "invalid_config", "forbidden_by_org", "no_key", "keyring_unavailable", "no_model",
    # Refusals
    "unauthorized", "not_permitted", "tool_unavailable", "conflict", "not_found", "overloaded",
    "query_too_long",
    # Providers
    "bad_key", "out_of_credit", "rate_limited", "blocked", "json_disabled", "engines_down", "http_error",
    "bad_reply", "too_large", "redirected", "tls", "unreachable", "timeout", "all_failed",
    # The rest
    "storage", "model_failed", "context_full",
]  # fmt: skip

REQUEST_FAILED = -32803

_OWN_CODES: dict[Reason, int] = {
    "parse_error": -32700,
    "invalid_request": -32600,
    "unknown_method": -32601,
    "invalid_params": -32602,
    "internal": -32603,
    "not_initialized": -32002,
    "cancelled": -32800,
    "superseded": -32801,
}


def code_of(reason: Reason) -> int:
    return _OWN_CODES.get(reason, REQUEST_FAILED)
