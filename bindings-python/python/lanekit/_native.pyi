from collections.abc import Hashable, Iterable
from os import PathLike
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["VERSION", "FileEpoch", "Scorer", "Trainer", "isa"]

_Paths: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.uint8], NDArray[np.uint32]]

VERSION: str

def isa() -> str: ...

@final
class Trainer:
    def __new__(cls, model: Any, paths: _Paths | None) -> Self: ...
    def train_batch(
        self, sentences: Iterable[Iterable[Hashable]], alpha: float, compute_loss: bool
    ) -> tuple[int, float]: ...

@final
class Scorer:
    def __new__(cls, model: Any, paths: _Paths) -> Self: ...
    def score(self, sentence: Iterable[Hashable]) -> float: ...

@final
class FileEpoch:
    def __new__(cls, model: Any, trainer: Trainer) -> Self: ...
    def train_share(
        self,
        path: str | PathLike[str],
        epoch: int,
        total_examples: float | None,
        total_words: float,
        compute_loss: bool,
    ) -> tuple[tuple[int, int, int], float]: ...
    def stop(self) -> None: ...
