"""What a server says about its models, outside the chat API."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlencode

from sidecar.config.schema import DEFAULT_CONTEXT
from sidecar.models.base import SILENCE_SECONDS, Json, Traits
from sidecar.text import clean_line

# Takes a URL, a body to post or None, and a timeout. Gives the reply's JSON, or None if there is none.
LookUp = Callable[[str, Json | None, float], Awaitable[object]]

_QUICK_SECONDS = 5.0
# What a list of models calls the window: OpenRouter's and Together's, Groq's, vLLM's and Mistral's.
_WINDOW_FIELDS = ("context_length", "context_window", "max_model_len", "max_context_length")


async def model_names(look_up: LookUp, base_url: str) -> list[str] | None:
    if (listed := await _models_at(look_up, f"{base_url}/models")) is None:
        return None
    return [clean_line(name, 200) for entry in listed[:1000] if isinstance(name := _dig(entry, "id"), str)]


async def model_traits(look_up: LookUp, base_url: str, name: str | None, context: int | None) -> Traits:
    """The smaller of the server's window and the configured `context` counts. Tools are presumed to work."""
    root = base_url.removesuffix("/v1")
    window, calls_tools = (
        await _ask_llama_server(look_up, root, name)
        or await _ask_ollama(look_up, root, name)
        or (await _listed_window(look_up, base_url, name), True)
    )
    known = [each for each in (context, window) if isinstance(each, int) and each > 0]
    return Traits(min(known, default=DEFAULT_CONTEXT), calls_tools)


async def _listed_window(look_up: LookUp, base_url: str, name: str | None) -> object:
    """LM Studio has a list of its own, in which only a loaded model's window is the real one."""
    for url, fields in (
        (f"{base_url}/models", _WINDOW_FIELDS),
        (f"{base_url.removesuffix('/v1')}/api/v0/models", ("loaded_context_length",)),
    ):
        listed = await _models_at(look_up, url) or []
        entries = [entry for entry in listed if _dig(entry, "id") == name] if name else listed[:1]
        if window := next(filter(None, (_dig(entry, field) for entry in entries for field in fields)), None):
            return window
    return None


async def _models_at(look_up: LookUp, url: str) -> list[object] | None:
    reply = await look_up(url, None, _QUICK_SECONDS)
    listed = _dig(reply, "data") if isinstance(reply, dict) else reply
    return listed if isinstance(listed, list) else None


async def _ask_llama_server(look_up: LookUp, root: str, name: str | None) -> tuple[object, bool] | None:
    """It drops tools silently where the template has none, but says so at /props."""
    properties = await look_up(f"{root}/props", None, _QUICK_SECONDS)
    if _dig(properties, "role") == "router" and name:
        # This loads the model, which the next request needs anyway.
        properties = await look_up(f"{root}/props?{urlencode({'model': name})}", None, SILENCE_SECONDS)
    if properties is None:
        return None
    template = _dig(properties, "chat_template")
    drops_tools = _dig(properties, "chat_template_caps", "supports_tools") is False or (
        isinstance(template, str) and bool(template) and "tool" not in template
    )
    return _dig(properties, "default_generation_settings", "n_ctx"), not drops_tools


async def _ask_ollama(look_up: LookUp, root: str, name: str | None) -> tuple[object, bool] | None:
    """It silently cuts a prompt that is too long, and settles on a window only when it loads the model."""
    if not name or not isinstance(
        _dig(await look_up(f"{root}/api/ps", None, _QUICK_SECONDS), "models"), list
    ):
        return None
    abilities = _dig(await look_up(f"{root}/api/show", {"model": name}, _QUICK_SECONDS), "capabilities")
    await look_up(f"{root}/api/generate", {"model": name}, SILENCE_SECONDS)  # With no prompt, it only loads.
    loaded = _dig(await look_up(f"{root}/api/ps", None, _QUICK_SECONDS), "models")
    windows = (
        _dig(model, "context_length")
        for model in (loaded if isinstance(loaded, list) else ())
        if _dig(model, "name") in (name, f"{name}:latest")
    )
    return next(windows, None), not isinstance(abilities, list) or "tools" in abilities


def _dig(value: Any, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
