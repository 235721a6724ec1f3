"""Fetching a GGUF file from Hugging Face."""

import re
from collections.abc import Sequence
from pathlib import Path

from sidecar.models.hub import hub_errors
from sidecar.protocol.errors import SidecarError

SUGGESTED = "Qwen/Qwen2.5-1.5B-Instruct-GGUF"
ABOUT_SUGGESTED = (
    "Qwen2.5-1.5B-Instruct (about 1.1 GB, Apache-2.0) calls tools, knows many languages and runs on a "
    "laptop's CPU. Sidecar has not been tested with it: its tests use the much smaller SmolLM2."
)

_BY_HAND = "Try again, or fetch a GGUF file yourself and run `sidecar model use FILE`."
_PREFERRED = ("q4_k_m", "q5_k_m", "q4_0", "q8_0")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|-\d{5}-of-\d{5}")


def download(repository: str, wanted: str | None) -> Path:
    """Into Hugging Face's own cache, which other programs share. Its client draws the progress bar."""
    import huggingface_hub as hub

    with hub_errors(repository, SUGGESTED, _BY_HAND):
        name = pick_file(repository, hub.list_repo_files(repository), wanted)
        return Path(hub.hf_hub_download(repository, name))


def pick_file(repository: str, names: Sequence[str], wanted: str | None) -> str:
    """`wanted` is a file's name or a part of it, such as Q8_0."""
    models = [name for name in names if name.endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(name)]
    if not models:
        raise SidecarError(
            "not_found",
            f"{repository} has no model in a single GGUF file.",
            "Name a repository that has one. Their names usually end in -GGUF.",
        )
    for part in (wanted,) if wanted else (*_PREFERRED, ""):
        if part in models:
            return part
        # Q6_K is also a part of Q6_K_L, and F16 of BF16, so a whole name is looked for first.
        for pattern in (
            rf"(?:^|[-./]){re.escape(part)}(?:[-./]|$)",
            rf"_{re.escape(part)}\.gguf",
            re.escape(part),
        ):
            matches = [name for name in models if re.search(pattern, name, re.IGNORECASE)]
            if len(matches) == 1:
                return matches[0]
    raise SidecarError(
        "invalid_params",
        f'No single file in {repository} matches "{wanted}".'
        if wanted
        else f"{repository} has several models.",
        f"Add one of these to the command: {', '.join(models)}",
    )
