"""What would mend a failure, as data, and the same in words for someone at a terminal."""

import shlex
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

ModelRemedyKind = Literal["set_model", "enter_model_key", "raise_limits", "set_context", "raise_temperature"]
RemedyKind = Literal[
    # For the provider in `target`
    "enter_key", "enter_login", "change_address", "change_folder", "test_provider",
    # For the model in `target`
    ModelRemedyKind,
    # For the form that was sent
    "edit_field", "allow_http", "move_login", "set_ca_file",
    # For the chat
    "choose_model", "turn_reading_on", "turn_sandbox_off", "grant_permission", "reset_permission",
    # For the whole set-up
    "add_provider", "choose_provider", "choose_default_model", "use_key_file",
    "set_checker", "remove_checker", "set_embedder",
]  # fmt: skip

# `{}` is the target, and `{id}` the option that names it if it is a model. A kind that is not here
# comes with a `fix` of its own.
_ADVICE: dict[RemedyKind, str] = {
    "enter_key": "Run `sidecar login {}` with a valid key.",
    "change_address": "If the service has moved, set base_url under [providers.{}] to its new address.",
    "change_folder": "Correct its `path`.",
    "test_provider": "To see which, and why, run `sidecar providers test {}`.",
    "set_model": "Run `sidecar model pull{id}` to download one, or `sidecar model use{id}` to name a file or "
    "a server.",
    "enter_model_key": "Run `sidecar model use{id} --login`.",
    "raise_limits": "Raise the limit with `sidecar model use{id} --context N` or `--max-tokens N`.",
    "set_context": "Shorten the message, or set the model's real context size with "
    "`sidecar model use{id} --context TOKENS`. If its server has a smaller one, raise it there.",
    "raise_temperature": "Retry, or raise the temperature with `sidecar model use{id} --temperature 0.6`.",
    "allow_http": "Use https, or forward the port with `ssh -L`. On a private network that you trust, set "
    "`allow_http = true`, or run `sidecar model use URL --allow-http`.",
    "move_login": 'Remove them. For SearXNG, set `basic_auth = "NAME"` and run `sidecar login NAME`.',
    "set_ca_file": "If a private CA signed it, set `ca_file` to that CA's certificate.",
    "choose_model": "Choose another for this chat. `sidecar model list` shows them.",
    "turn_reading_on": "For better answers, turn on reading for this chat, or for every chat with "
    "`sidecar setup`.",
    "turn_sandbox_off": "To let this chat read such pages, turn its `sandbox` setting off. If a VPN gives "
    "every site such an address, add its range to `public_ranges` under [network].",
    "add_provider": "Add a provider with `sidecar setup`.",
    "choose_provider": "Run `sidecar providers default NAME`.",
    "choose_default_model": "Choose the default with `sidecar model default ID`. `sidecar model list` shows "
    "the ids.",
    "use_key_file": "Start or unlock the keyring. Or do without it: set SIDECAR_KEY_<NAME>, or "
    '`store = "file"` under [keys].',
    "set_checker": "Run `sidecar model pull --checker`, or correct `path` under [check].",
    "set_embedder": "Run `sidecar model pull --embedder`, or correct `path` under [embedder].",
    "remove_checker": "Use a smaller model, or remove `path` under [check] to stop waiting for it.",
}


class Remedy(Struct, frozen=True, omit_defaults=True):
    """What would mend a failure. A client that has a control for `kind` offers it; any other shows `fix`."""

    kind: RemedyKind
    target: (
        Annotated[
            str,
            Meta(
                description="A provider's name, a model's id (left out for the default model), a "
                "permission's action, or for `edit_field` the name of a param."
            ),
        ]
        | None
    ) = None

    @property
    def advice(self) -> str | None:
        """The usual `fix` for this remedy."""
        words, target = _ADVICE.get(self.kind), shlex.quote(self.target or "NAME")
        return words and words.format(target, id=f" --id {target}" if self.target else "")

    def for_model(self, model_id: str | None) -> "Remedy | None":
        """None unless this is about a model that it does not name yet."""
        is_unnamed = self.kind in get_args(ModelRemedyKind) and self.target is None
        return Remedy(self.kind, model_id) if is_unnamed and model_id else None
