"""What llama.cpp has already read, kept apart for each purpose. Runs in the worker.

llama.cpp reuses only the prompt before. A turn has up to three passes with different beginnings, so each
one's attention state is parked while another runs: a copy of memory, in place of seconds of evaluation.
"""

import ctypes
from collections.abc import Callable, Sequence

import llama_cpp
from llama_cpp import Llama

from sidecar.models.base import Purpose

_TOKENS_BETWEEN_SIGNS_OF_LIFE = 256


class Memory:
    def __init__(self, llama: Llama) -> None:
        self._llama = llama
        self._cells = llama_cpp.llama_get_memory(llama.ctx)
        self._purpose: Purpose | None = None
        self._parked: dict[Purpose, tuple[list[int], ctypes.Array[ctypes.c_uint8]]] = {}

    def read(self, tokens: Sequence[int], purpose: Purpose, on_progress: Callable[[], None]) -> None:
        """Leave the model having read just `tokens`, ready to predict the next."""
        self._switch(purpose)
        pairs = zip(self._tokens(), tokens[:-1], strict=False)
        known = next((at for at, (old, new) in enumerate(pairs) if old != new), None)
        self._keep(min(self._llama.n_tokens, len(tokens) - 1) if known is None else known)
        for at in range(self._llama.n_tokens, len(tokens), _TOKENS_BETWEEN_SIGNS_OF_LIFE):
            self._llama.eval(tokens[at : at + _TOKENS_BETWEEN_SIGNS_OF_LIFE])
            on_progress()

    def _tokens(self) -> list[int]:
        return list(self._llama.input_ids[: self._llama.n_tokens].tolist())

    def _keep(self, count: int) -> None:
        # A recurrent model cannot be wound back, only started again.
        if not llama_cpp.llama_memory_seq_rm(self._cells, 0, count, -1):
            count = 0
            llama_cpp.llama_memory_clear(self._cells, False)
        self._llama.n_tokens = count

    def _switch(self, purpose: Purpose) -> None:
        if purpose == self._purpose:
            return
        context = self._llama.ctx
        if self._purpose and self._llama.n_tokens:
            state = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(context, 0))()
            llama_cpp.llama_state_seq_get_data(context, state, len(state), 0)
            self._parked[self._purpose] = self._tokens(), state
        self._purpose = purpose
        self._keep(0)
        if purpose in self._parked:
            tokens, state = self._parked.pop(purpose)
            if llama_cpp.llama_state_seq_set_data(context, state, len(state), 0):
                self._llama.input_ids[: len(tokens)] = tokens
                self._llama.n_tokens = len(tokens)
