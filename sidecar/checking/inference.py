"""The inference model. It runs in a worker, so that a crash or a stall in it cannot reach the daemon."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from sidecar.protocol.errors import SidecarError

FILES = ("model.onnx", "tokenizer.json", "config.json")
_MAX_TOKENS = 512


class Scores(msgspec.Struct):
    entailment: float
    contradiction: float


class _Config(msgspec.Struct):
    id2label: dict[int, str]
    languages: list[str] = msgspec.field(default_factory=lambda: ["en"])


class _Model:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        config = msgspec.json.decode((folder / "config.json").read_text("utf-8-sig"), type=_Config)
        self.languages = config.languages
        self._labels = {label.lower(): index for index, label in config.id2label.items()}
        if "entailment" not in self._labels:
            raise ValueError('config.json has no label "entailment", so this is not an inference model')
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=_MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # The other cores may be busy with a local chat model.
        options.intra_op_num_threads = 1
        # Without this, an 8-bit model overflows on x86 processors that lack VNNI, and its scores are noise.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def scores(self, premise: str, claim: str) -> Scores:
        import numpy

        tokens = self._tokenizer.encode((premise, claim))
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {one.name: numpy.array([known[one.name]], "int64") for one in self._session.get_inputs()}
        logits = self._session.run(None, inputs)[0][0]
        odds = numpy.exp(logits - logits.max())
        chances = {label: float(odds[index] / odds.sum()) for label, index in self._labels.items()}
        return Scores(chances["entailment"], chances.get("contradiction", 0))


def is_installed() -> bool:
    return bool(find_spec("onnxruntime") and find_spec("tokenizers"))


def scores_in_worker(folder: Path, language: str, premise: str, claim: str) -> Scores | None:
    """None if the model does not know `language`."""
    try:
        model = _loaded(folder, tuple((folder / name).stat().st_mtime for name in FILES))
    except Exception as error:  # onnxruntime's errors share no narrower base class.
        raise SidecarError("model_failed", str(error)[:300] or type(error).__name__) from None
    return model.scores(premise, claim) if language in model.languages else None


@lru_cache(maxsize=1)
def _loaded(folder: Path, _modified: tuple[float, ...]) -> _Model:
    return _Model(folder)
