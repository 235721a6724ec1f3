"""Running a BERT-like ONNX model on one text at a time, for the embedder and the checker."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.protocol.errors import SidecarError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

FILES = ("model.onnx", "tokenizer.json")


def is_installed() -> bool:
    return bool(find_spec("onnxruntime") and find_spec("tokenizers"))


def check_installed(model: str) -> None:
    if not is_installed():
        raise SidecarError(
            "model_failed",
            f"The {model} needs onnxruntime, which is not installed. It may have no build for this Python.",
            "In a clone of Sidecar, run `uv tool install --force --python 3.13 '.[check]'`.",
        )


class Encoder:
    """Make it only in a worker: its libraries are large, and a broken model can crash them."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=max_tokens), None
        self._tokenizer = tokenizer.compile()
        self.vocabulary_size: int = self._tokenizer.get_vocab_size()
        options = onnxruntime.SessionOptions()
        # The other cores may be busy with a local chat model.
        options.intra_op_num_threads = 1
        # Without this, an 8-bit model overflows on x86 processors that lack VNNI, and its output is noise.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def has_token(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def output(self, text: str | tuple[str, str]) -> "NDArray[float32]":
        """The model's first output. Batches gain nothing on one core, and change an 8-bit model's results."""
        import numpy

        tokens = self._tokenizer.encode(text)
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {one.name: numpy.array([known[one.name]], "int64") for one in self._session.get_inputs()}
        return numpy.asarray(self._session.run(None, inputs)[0][0], "float32")
