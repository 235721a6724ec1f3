"""The inference model. It runs in a worker, so that a crash or a stall in it cannot reach the daemon."""

from functools import lru_cache
from pathlib import Path

import msgspec

from sidecar.embedding.encoder import Encoder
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
        config = msgspec.json.decode((folder / "config.json").read_text("utf-8-sig"), type=_Config)
        self.languages = config.languages
        self._labels = {label.lower(): index for index, label in config.id2label.items()}
        if "entailment" not in self._labels:
            raise ValueError('config.json has no label "entailment", so this is not an inference model')
        self._encoder = Encoder(folder, _MAX_TOKENS)

    def scores(self, premise: str, claim: str) -> Scores:
        import numpy

        logits = self._encoder.output((premise, claim))
        odds = numpy.exp(logits - logits.max())
        chances = {label: float(odds[index] / odds.sum()) for label, index in self._labels.items()}
        return Scores(chances["entailment"], chances.get("contradiction", 0))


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
