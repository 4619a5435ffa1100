"""Fits to so few rows that their order would show in the model, and that none can be spared."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from lanekit import _native
from lanekit.ffm._examples import Copies, LabelledExamples
from lanekit.ffm._tables import Numbers

FEW_ROWS = 200
"""Fewer rows are sorted, a whole-number weight counts as that many copies of its row, and
cross-validation chooses the number of epochs."""

_FOLDS = 5
_LEAST_PATIENCE = 20
"""An epoch of few rows is short, and the pairs take many such before they begin to gain."""


def copies_of(weights: Numbers | None) -> Copies:
    """Among more than a few rows, each that has a weight counts once."""
    if weights is None:
        return None
    are_few = weights.max() < FEW_ROWS and weights.sum() < FEW_ROWS
    are_copies = are_few and np.all(weights == np.round(weights))
    return (weights if are_copies else weights > 0).astype(np.intp)


def best_epochs(settings: Mapping[str, Any], rows: LabelledExamples, origin: float) -> int | None:
    """The median of the epochs at which the folds stop, or None if the fit is not to stop early."""
    chosen = _native.Ffm(dict(settings)).settings
    if not chosen["validation_fraction"] or not chosen["patience"] or len(rows.labels) < 2 * _FOLDS:
        return None
    # So small a fold may well have only one label, and then no AUC.
    chosen |= {"patience": max(chosen["patience"], _LEAST_PATIENCE), "metric": "loss"}
    examples, labels, weights = rows.in_float32(origin)
    folds = np.empty(len(labels), np.intp)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % _FOLDS
    epochs = []
    for fold in range(_FOLDS):
        # An example without weight is as if absent.
        rest, own = (
            (examples, labels, (it if weights is None else it * weights).astype(np.float32))
            for it in (folds != fold, folds == fold)
        )
        native = _native.Ffm(chosen)
        native.train(chosen, (rest, own), chosen["epochs"], origin, None)
        epochs.append(native.epoch_count)
    return sorted(epochs)[_FOLDS // 2]
