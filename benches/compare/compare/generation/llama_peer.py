"""llama.cpp as a peer, through the C functions that llama-cpp-python binds."""

import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from compare.arrays import Floats
from compare.checks import CheckError
from compare.generation import gguf_model, packages
from compare.layers.blocks import Format
from generate.checkpoint import published

NAME = "llama.cpp"

X86_FEATURES = "AVX2", "FMA", "F16C"
LOG_ERROR = 4


class Llama:
    """One conversation, which is fed as the example's `Decoder` is.

    The defaults are its fastest settings: repacked weights, and keys and values in f16. Only flash
    attention helps some work and slows other.
    """

    def __init__(self, format: Format, flash_attention: bool, room: int) -> None:
        api = self._api = _load()
        options = api.llama_context_default_params()
        options.n_ctx = options.n_batch = room
        options.n_threads = options.n_threads_batch = 1
        options.flash_attn_type = (
            api.LLAMA_FLASH_ATTN_TYPE_ENABLED
            if flash_attention
            else api.LLAMA_FLASH_ATTN_TYPE_DISABLED
        )
        self._context = api.llama_init_from_model(_model(format), options)
        if not self._context:
            raise CheckError(f"{NAME} cannot make a context")
        self._batch = api.llama_batch_init(room, 0, 1)
        for place in range(room):
            self._batch.n_seq_id[place], self._batch.seq_id[place][0] = 1, 0
        self._length = 0

    @contextmanager
    def on_threads(self, threads: int) -> Iterator[None]:
        """Sets the thread count for a while."""
        self._api.llama_set_n_threads(self._context, threads, threads)
        try:
            yield
        finally:
            self._api.llama_set_n_threads(self._context, 1, 1)

    def truncate(self, length: int) -> None:
        self._api.llama_memory_seq_rm(self._api.llama_get_memory(self._context), 0, length, -1)
        self._length = length

    def feed(self, tokens: Sequence[int], wanted: int = 1) -> Floats:
        """The logits of the last `wanted` tokens, in memory that the next call overwrites."""
        batch = self._batch
        batch.n_tokens = len(tokens)
        for place, token in enumerate(tokens):
            batch.token[place], batch.pos[place] = token, self._length + place
            batch.logits[place] = place >= len(tokens) - wanted
        if status := self._api.llama_decode(self._context, batch):
            raise CheckError(f"llama_decode failed with {status}")
        self._length += len(tokens)
        shape = wanted, published().config["vocab_size"]
        return np.ctypeslib.as_array(self._api.llama_get_logits(self._context), shape)


def build() -> str:
    """A name for this version of llama.cpp."""
    return packages.folder().name


@cache
def _load() -> ModuleType:
    api = packages.load("llama_cpp")
    api.llama_log_set(_logger(), None)
    api.llama_backend_init()
    system = api.llama_print_system_info().decode()
    if platform.machine() == "x86_64" and not all(f" {it} = 1" in system for it in X86_FEATURES):
        raise CheckError(f"{NAME} is no fair peer without {', '.join(X86_FEATURES)}: {system}")
    return api


@cache
def _logger() -> Any:
    """Prints only errors. The cache keeps it alive."""

    def log(level: int, text: bytes, _: object) -> None:
        if level == LOG_ERROR:
            sys.stderr.buffer.write(text)

    return packages.load("llama_cpp").llama_log_callback(log)


@cache
def _model(format: Format) -> int:
    api, path = _load(), gguf_model.file(format)
    model: int | None = api.llama_model_load_from_file(
        bytes(path), api.llama_model_default_params()
    )
    if not model:
        raise CheckError(f"{NAME} cannot load {path}")
    return model
