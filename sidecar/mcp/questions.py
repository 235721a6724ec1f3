"""The permission question as an MCP form, and the two ways of putting it to a host."""

from collections.abc import Sequence
from typing import Any, NoReturn

import msgspec
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from msgspec.structs import replace

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Choice, Question
from sidecar.text import clean_line

Context = ServerRequestContext[Any]
Answered = tuple[Question, Choice | None]

_FORM_KEY = "permission"
_FIELD = "choice"
# The labels are the form's values too, because each MCP revision spells a label differently.
_LABELS: dict[Choice, str] = {
    "once": "Allow once",
    "session": "Allow until this connection ends",
    "always": "Always allow",
    "deny": "Don't allow",
    "never": "Never allow",
}


def shows_forms(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    # Hosts from before there were two modes name neither, and mean forms.
    return modes is not None and (modes.form is not None or modes.url is None)


async def ask_during_call(context: Context, question: Question) -> Choice:
    """Up to MCP 2025-11-25, a server may send a request of its own while a call waits."""
    form = _form(question)
    try:
        reply = await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
    except (MCPError, ValueError):
        no_answer()
    return _chosen(question, reply) or no_answer()


def no_answer() -> NoReturn:
    """Some hosts decline a form without showing it, so only a choice in the form is the user's refusal."""
    raise SidecarError("not_permitted", "The host gave no answer.")


def ask_between_calls(question: Question, earlier: Sequence[Answered]) -> types.InputRequiredResult:
    """From MCP 2026-07-28, the call ends with the form, and the host calls again with the answer.

    A search can need two answers, one to search and one to read, so the `earlier` ones travel along.
    """
    return types.InputRequiredResult(
        input_requests={_FORM_KEY: types.ElicitRequest(params=_form(question))},
        request_state=msgspec.json.encode((earlier, question)).decode(),
    )


def answers_brought(params: types.CallToolRequestParams) -> list[Answered]:
    """What `ask_between_calls` has asked in this call's earlier rounds, and what the user chose."""
    if params.request_state is None:
        return []
    earlier, question = msgspec.json.decode(params.request_state, type=tuple[list[Answered], Question])
    return [*earlier, (question, _chosen(question, (params.input_responses or {}).get(_FORM_KEY)))]


def is_same_question(one: Question, other: Question) -> bool:
    return one == replace(other, request_id=one.request_id)


def _form(question: Question) -> types.ElicitRequestFormParams:
    # The model's words come last, so that they cannot pass for Sidecar's.
    origins = ", ".join(question.origins)
    if question.action == "web.search":
        message = f"Allow this search?\nSent to: {origins}\nQuery: {clean_line(question.query or '')}"
    elif question.urls:
        pages = "\n".join(clean_line(url) for url in question.urls)
        message = f"Allow reading these search results? A remembered choice covers all sites.\n{pages}"
    else:
        message = f"Allow reading this page?\nSent to: {origins}\nPage: {clean_line(question.url or '')}"
    if question.warning:
        message = f"Careful: {question.warning}\n{message}"
    field = {"type": "string", "title": "Permission", "enum": [_LABELS[each] for each in question.choices]}
    schema = {"type": "object", "properties": {_FIELD: field}, "required": [_FIELD]}
    return types.ElicitRequestFormParams(message=message, requested_schema=schema)


def _chosen(question: Question, reply: object) -> Choice | None:
    if not isinstance(reply, types.ElicitResult) or reply.action != "accept":
        return None
    label = (reply.content or {}).get(_FIELD)
    return next((choice for choice in question.choices if _LABELS[choice] == label), None)
