"""decoder.h for Python, on a shared object made of decoder.c, model.c and common/weights.c."""

from collections.abc import Sequence
from ctypes import CDLL, c_bool, c_char_p, c_size_t, c_void_p, create_string_buffer
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

FAILURE_BYTES = 1024
"""The size of a `Failure`."""

SIGNATURES = {
    "decoder_load": (c_void_p, [c_char_p, c_char_p, c_void_p]),
    "decoder_vocabulary": (c_size_t, [c_void_p]),
    "decoder_truncate": (None, [c_void_p, c_size_t]),
    "decoder_feed": (c_bool, [c_void_p, c_void_p, *[c_size_t] * 3, c_void_p, c_void_p]),
    "decoder_free": (None, [c_void_p]),
}


class Decoder:
    """A context manager. A failure raises ValueError."""

    def __init__(self, library: CDLL, weights: Path, storage: str) -> None:
        for name, (result, arguments) in SIGNATURES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
        self._library = library
        self._failure = create_string_buffer(FAILURE_BYTES)
        self._handle = library.decoder_load(bytes(weights), storage.encode(), self._failure)
        if not self._handle:
            raise ValueError(self._failure.value.decode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._library.decoder_free(self._handle)

    def truncate(self, length: int) -> None:
        self._library.decoder_truncate(self._handle, length)

    def feed(self, tokens: Sequence[int], wanted: int = 1, chunk: int = 0) -> NDArray[np.float32]:
        """The logits of the last `wanted` tokens."""
        ids = np.array(tokens, np.uint32)
        logits = np.empty((wanted, self._library.decoder_vocabulary(self._handle)), np.float32)
        arguments = ids.ctypes.data, len(ids), chunk, wanted, logits.ctypes.data
        if not self._library.decoder_feed(self._handle, *arguments, self._failure):
            raise ValueError(self._failure.value.decode())
        return logits
