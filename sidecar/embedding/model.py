"""The embedding model, in its worker: a text becomes a vector, and a vector a closeness to the query."""

import hashlib
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sidecar.documents.words import language_of, words_in
from sidecar.embedding.encoder import FILES, Encoder
from sidecar.protocol.errors import SidecarError

_MAX_TOKENS = 160
_MAX_CHARS = 1000  # More than those tokens ever cover.
# A model's files do not name its languages, but English alone needs only about 30,000 tokens.
_LEAST_MULTILINGUAL_VOCABULARY = 100_000
_LEAST_FAMILIAR_SHARE = 0.4
_REMEMBERED_VECTORS = 8192
# What one query may spend on texts that have no vector yet.
_CANDIDATES = 64
_SECONDS = 1.0


class Gist(NamedTuple):
    """What the model reads of a passage."""

    text: str
    language: str = "en"

    @classmethod
    def of(cls, title: str, text: str, language: str = "en") -> "Gist":
        return cls(f"{title}\n{text[:_MAX_CHARS]}".strip(), language)

    @property
    def digest(self) -> int:
        """The key of its vector, small enough for SQLite."""
        text = self.text.encode(errors="replace")
        return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), signed=True)


class Asking(NamedTuple):
    """The model's folder, and when the caller stops waiting, by `time.time()`."""

    folder: Path
    until: float


class EmbeddingModel:
    """A vector has one signed byte for each dimension. `stamp` tells this model's vectors from another's."""

    def __init__(self, folder: Path) -> None:
        self._encoder = Encoder(folder, _MAX_TOKENS)
        self._is_multilingual = self._encoder.vocabulary_size >= _LEAST_MULTILINGUAL_VOCABULARY
        self.vector_of = lru_cache(_REMEMBERED_VECTORS)(self._embed)
        self.vector_of("A trial.")
        with (folder / "model.onnx").open("rb") as file:
            self.stamp = hashlib.file_digest(file, "sha256").hexdigest()

    def knows(self, language: str) -> bool:
        return language == "en" or self._is_multilingual

    def can_read(self, query: str) -> bool:
        """A few words rarely show their language. But those of another, like jargon, are not its tokens."""
        words = [word for word in words_in(query) if not word.isdigit()]
        is_familiar = sum(map(self._encoder.has_token, words)) > _LEAST_FAMILIAR_SHARE * len(words)
        return self._is_multilingual or (is_familiar and language_of(query) == "en")

    def _embed(self, text: str) -> bytes:
        tokens = self._encoder.output(text)
        if tokens.ndim != 2:
            raise ValueError("it gives no vector for each token, so it is not an embedding model")
        mean = tokens.mean(axis=0)
        return bytes((mean * (127 / abs(mean).max())).round().astype("int8").tobytes())


class Comparison:
    """One query. It has no `vector` if the model cannot read it, or if it is a quoted phrase."""

    def __init__(self, asking: Asking, query: str) -> None:
        self.model = loaded(asking.folder)
        is_phrase = len(query) > 1 and query[0] in '"“„' and query[-1] in '"”“'
        self.vector = self.model.vector_of(query) if self.model.can_read(query) and not is_phrase else None
        self._until = min(asking.until, time.time() + _SECONDS)

    def closeness(self, gists: Sequence[Gist], stored: Callable[[Gist], bytes | None]) -> dict[int, float]:
        """By index, for each text with a `stored` vector, and the first others that there is time for."""
        vectors = {}
        for index, gist in enumerate(gists):
            if self.vector and self.model.knows(gist.language):
                if vector := stored(gist):
                    vectors[index] = vector
                elif index < _CANDIDATES and time.time() < self._until:
                    vectors[index] = self.model.vector_of(gist.text)
        return dict(zip(vectors, self.cosines(list(vectors.values())), strict=True))

    def cosines(self, vectors: Sequence[bytes]) -> list[float]:
        import numpy

        if not (self.vector and vectors):
            return []
        rows = numpy.frombuffer(b"".join([self.vector, *vectors]), "int8").reshape(len(vectors) + 1, -1)
        units = rows / numpy.linalg.norm(rows.astype("float32"), axis=1, keepdims=True)
        return list((units[1:] * units[0]).sum(axis=1).tolist())


def try_in_worker(asking: Asking) -> None:
    loaded(asking.folder)


def loaded(folder: Path) -> EmbeddingModel:
    try:
        return _loaded(folder, tuple((folder / name).stat().st_mtime_ns for name in FILES))
    except Exception as error:  # onnxruntime's errors share no narrower base class.
        raise SidecarError("model_failed", str(error)[:300] or type(error).__name__) from None


@lru_cache(maxsize=1)
def _loaded(folder: Path, _modified: tuple[int, ...]) -> EmbeddingModel:
    return EmbeddingModel(folder)
