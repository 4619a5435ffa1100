"""Examples in compressed rows, as the native model takes them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Copies = NDArray[np.intp] | None
"""How often each row counts in placing the knots and in the scales. None is once."""

FEW_ROWS = 200
"""On fewer rows, their order would show in the model. So those are sorted, and a whole-number
weight counts as that many copies of its row."""


def copies_of(weights: NDArray[np.float64] | None) -> Copies:
    """Among more than a few rows, each that has a weight counts once."""
    if weights is None:
        return None
    are_few = weights.max() < FEW_ROWS and weights.sum() < FEW_ROWS
    are_copies = are_few and np.all(weights == np.round(weights))
    return (weights if are_copies else weights > 0).astype(np.intp)


class Examples(NamedTuple):
    """Example i owns the entries from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: NDArray[np.uintp]
    fields: NDArray[np.uint32]
    features: NDArray[np.uint32]
    values: NDArray[np.float32]

    def entries_of(self, example: int) -> slice:
        return slice(self.offsets[example], self.offsets[example + 1])

    def content(self, example: int) -> tuple[list[int], list[float]]:
        """A key by which examples can be sorted."""
        own = self.entries_of(example)
        return self.features[own].tolist(), self.values[own].tolist()

    def take(self, chosen: list[int]) -> Examples:
        """Some examples, of which there are few but at least one."""
        parts = [self.entries_of(example) for example in chosen]
        offsets = np.cumsum([0, *(part.stop - part.start for part in parts)], dtype=np.uintp)
        entries = np.concatenate(
            [np.arange(part.start, part.stop, dtype=np.intp) for part in parts]
        )
        return Examples(offsets, self.fields[entries], self.features[entries], self.values[entries])


class LabelledExamples(NamedTuple):
    examples: Examples
    labels: NDArray[np.float64]
    weights: NDArray[np.float64] | None

    def spelt_out(self, copies: Copies, *, sort: bool) -> LabelledExamples:
        """Each row as often as it has copies, which share its weight.

        Sorted, they are the same in whatever order they came.
        """
        examples, labels, weights = self
        order = np.repeat(np.arange(len(labels)), 1 if copies is None else copies).tolist()
        if weights is None or copies is None:
            weights = np.ones(len(labels))
        else:
            weights = weights / np.maximum(copies, 1)
        if sort:
            order.sort(key=lambda row: (examples.content(row), labels[row], weights[row]))
        return LabelledExamples(examples.take(order), labels[order], weights[order])

    def in_float32(
        self, origin: float
    ) -> tuple[Examples, NDArray[np.float32], NDArray[np.float32] | None]:
        """With the labels counted from `origin`, and the weights relative to the greatest."""
        examples, labels, weights = self
        relative = None if weights is None else (weights / weights.max()).astype(np.float32)
        return examples, (labels - origin).astype(np.float32), relative
