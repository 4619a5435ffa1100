"""Examples in compressed rows, as the native model takes them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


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
        entries = np.concatenate([np.arange(part.start, part.stop, dtype=np.intp) for part in parts])
        return Examples(offsets, self.fields[entries], self.features[entries], self.values[entries])
