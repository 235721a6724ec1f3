"""One GGUF model under llama.cpp. Runs in the worker, since a bad file can end the process."""

import codecs
import ctypes
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import llama_cpp
from llama_cpp import Llama

from sidecar.models.base import OnText, OnThinking, Prompt, Reply, Stop, Traits
from sidecar.models.jobs import Load
from sidecar.models.markers import Markers
from sidecar.models.memory import Memory
from sidecar.models.output import THINKING_TAGS, Output
from sidecar.models.template import ChatTemplate, open_thinking

_MARKER_ATTRIBUTES = (
    llama_cpp.LLAMA_TOKEN_ATTR_CONTROL
    | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
    | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
)
_MAX_CHARS_PER_TOKEN = 16
# A small model can fall into a loop, and would stay in it to the end of its room.
_PASSAGE_TOKENS, _MOST_REPEATS = 48, 2
_NO_CALLBACK = cast(Any, llama_cpp.ggml_abort_callback)()


class Engine:
    def __init__(
        self,
        load: Load,
        *,
        is_cancelled: Callable[[], bool] = lambda: False,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        context, threads = load.context, load.threads
        self._llama = llama = Llama(
            load.path,
            n_ctx=context,
            n_threads=threads,
            n_threads_batch=threads,
            n_gpu_layers=-1,
            flash_attn=True,
            verbose=False,
        )
        self._vocabulary = cast(Any, llama_cpp.llama_model_get_vocab(llama.model))
        self._memory = Memory(llama)
        self._is_cancelled = is_cancelled
        self._abort = llama_cpp.ggml_abort_callback(lambda _: is_cancelled())
        self._on_progress = on_progress
        markers = dict(self._markers())
        tags = {*THINKING_TAGS, *THINKING_TAGS.values()}
        self._thinking_tokens = {token for token, spelling in markers.items() if spelling in tags}
        self._template = ChatTemplate(
            llama.metadata.get("tokenizer.chat_template"),
            Markers(markers.values()),
            bos=self._spelling(llama.token_bos()),
            eos=self._spelling(llama.token_eos()),
        )
        trained_for = llama_cpp.llama_model_n_ctx_train(llama.model) or context
        self.traits = Traits(min(context, trained_for), self._template.calls_tools)

    def count(self, prompt: Prompt) -> int:
        size = sum(len(entry.text) for entry in prompt.entries)
        return size if size > _MAX_CHARS_PER_TOKEN * self.traits.context else len(self.tokens(prompt))

    def tokens(self, prompt: Prompt) -> list[int]:
        tokens = self._llama.tokenize(self._template.render(prompt).encode(), add_bos=False, special=True)
        bos = self._llama.token_bos()
        lacks_bos = llama_cpp.llama_vocab_get_add_bos(self._vocabulary) and tokens[:1] != [bos]
        return [bos, *tokens] if lacks_bos else tokens

    def read(self, prompt: Prompt) -> None:
        tokens = self.tokens(prompt)
        if len(tokens) >= self.traits.context:
            raise OverflowError
        # Only while reading: a call into Python for every step of every token would slow the writing.
        llama_cpp.llama_set_abort_callback(self._llama.ctx, self._abort, ctypes.c_void_p())
        try:
            self._memory.read(tokens, prompt.purpose, self._on_progress)
        finally:
            llama_cpp.llama_set_abort_callback(self._llama.ctx, _NO_CALLBACK, ctypes.c_void_p())

    def weigh(self, prompt: Prompt, words: Sequence[str]) -> list[float]:
        self.read(prompt)
        logits = llama_cpp.llama_get_logits_ith(self._llama.ctx, -1)
        scores = [logits[self._llama.tokenize(word.encode(), add_bos=False)[0]] for word in words]
        odds = [math.exp(score - max(scores)) for score in scores]
        return [each / sum(odds) for each in odds]

    def write(
        self, prompt: Prompt, on_text: OnText | None = None, on_thinking: OnThinking | None = None
    ) -> Reply:
        self.read(prompt)
        output = Output(
            on_text,
            on_thinking,
            tools=[tool.name for tool in prompt.tools],
            thinking_until=open_thinking(self._template.render(prompt)),
        )
        stop = self._generate(prompt, output)
        return Reply(*output.finish(), stop, has_thought=output.has_thought)

    def _generate(self, prompt: Prompt, output: Output) -> Stop:
        free = self.traits.context - self._llama.n_tokens
        room = min(prompt.max_tokens or free, free)
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        written: list[int] = []
        passages: Counter[tuple[int, ...]] = Counter()
        for token in self._llama.generate([], temp=prompt.temperature, reset=False):
            if llama_cpp.llama_vocab_is_eog(self._vocabulary, token) or self._is_cancelled():
                break
            with_markers = bool(prompt.tools) or token in self._thinking_tokens
            output.add(decoder.decode(self._piece(token, with_markers=with_markers)))
            if prompt.one_line and "\n" in output.prose:
                break
            written.append(token)
            if prompt.is_short_step and output.has_thought and not output.prose:
                room = min(room + 1, free)  # Thinking does not count against a short step's few tokens.
            if len(written) >= room:
                return "length"
            passages[passage := tuple(written[-_PASSAGE_TOKENS:])] += 1
            if passages[passage] > _MOST_REPEATS:
                return "repetition"
            self._on_progress()
        return "complete"

    def _piece(self, token: int, *, with_markers: bool) -> bytes:
        # Llama.detokenize fails on a token of more than 32 bytes, such as a long rule of dashes.
        buffer = ctypes.create_string_buffer(1024)
        size = llama_cpp.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, with_markers)
        return buffer.raw[: max(size, 0)]

    def _spelling(self, token: int) -> str:
        return (
            llama_cpp.llama_vocab_get_text(self._vocabulary, token).decode(errors="replace")
            if token >= 0
            else ""
        )

    def _markers(self) -> Iterator[tuple[int, str]]:
        for token in range(self._llama.n_vocab()):
            if llama_cpp.llama_vocab_get_attr(self._vocabulary, token) & _MARKER_ATTRIBUTES:
                yield token, self._spelling(token)
