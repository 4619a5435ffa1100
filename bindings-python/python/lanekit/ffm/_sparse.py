"""Turns a sparse matrix into examples: column j is feature j, and keeps its values."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from lanekit.ffm._encoding import HasFeatures
from lanekit.ffm._examples import Copies, Examples
from lanekit.ffm._schema import require_width
from lanekit.ffm._tables import as_table, require_real


def is_sparse(data: object) -> bool:
    """Whether it is one of scipy's sparse matrices or arrays."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


class SparseEncoding:
    """Each column's field, and the power of two that keeps large values from swamping the rest."""

    names = None

    def __init__(self, fields: Any, exponents: Any = None) -> None:
        self.fields = np.array(fields, np.uint32)
        self.exponents = np.full(self.width, _UNKNOWN if exponents is None else exponents, np.int16)

    @property
    def width(self) -> int:
        return len(self.fields)

    def encode(self, data: Any) -> Examples:
        return self._examples(self._entries(data))

    @contextmanager
    def learning(
        self, data: Any, copies: Copies, is_part: bool, has_features: HasFeatures
    ) -> Iterator[Examples]:
        """Encodes a matrix, and finds the scale of each column that has its first values in it."""
        entries, before = self._entries(data), self.exponents
        # The mean exponent is that of the geometric mean, which no outlier decides.
        lens = np.diff(entries.offsets)
        counted = np.ones(len(entries.values)) if copies is None else np.repeat(copies, lens)
        exponents = np.frexp(entries.values)[1] - 1
        totals, counts = (
            np.bincount(entries.columns, it, self.width) for it in (counted * exponents, counted)
        )
        found = np.where(counts > 0, np.maximum(totals // np.maximum(counts, 1), 0), _UNKNOWN)
        new = np.flatnonzero((before == _UNKNOWN) & (found != _UNKNOWN))
        try:
            self.exponents = np.where(before == _UNKNOWN, found, before).astype(np.int16)
            yield self._examples(entries)
        finally:
            # A Ctrl-C may come just after the fit has ended, so ask the model what has happened.
            if not any(has_features(new.tolist())):
                self.exponents = before

    def _entries(self, data: Any) -> _Entries:
        import scipy.sparse

        if not is_sparse(data):
            table = as_table(data)
            require_width(table.width, self.width)
            data = np.column_stack([table.column(at).numbers() for at in range(table.width)])
        require_real(data.dtype)
        require_width(data.shape[1], self.width)
        matrix = scipy.sparse.csr_array(data, copy=True).astype(np.float64, copy=False)
        matrix.sum_duplicates()
        matrix.data[np.isnan(matrix.data)] = 0
        matrix.eliminate_zeros()
        if len(infinite := np.flatnonzero(np.isinf(matrix.data))) > 0:
            raise ValueError(f"column {matrix.indices[infinite[0]]} of X holds an infinity")
        return _Entries(matrix.indptr, matrix.indices, matrix.data)

    def _examples(self, entries: _Entries) -> Examples:
        exponents = self.exponents[entries.columns]
        values = np.ldexp(entries.values, -np.maximum(exponents, 0))
        # A column that has had no value has no weights either, but it counts in the norm.
        largest = np.where(exponents == _UNKNOWN, 2, np.finfo(np.float32).max)
        return Examples(
            entries.offsets.astype(np.uintp),
            self.fields[entries.columns],
            entries.columns.astype(np.uint32),
            np.clip(values, -largest, largest).astype(np.float32),
        )


_UNKNOWN = -1
"""The exponent of a column that has had no value. Small values are never scaled up."""


@dataclass(frozen=True)
class _Entries:
    """The values of a matrix that are neither 0 nor missing, in compressed rows."""

    offsets: Any
    columns: Any
    values: Any
