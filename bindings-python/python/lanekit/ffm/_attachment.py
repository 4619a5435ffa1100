"""The JSON in a saved model's `attachment`: what the native model does not know.

The manual has its layout. Every later release must read it, so a change is a new `VERSION`.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np

from lanekit.ffm._encoding import UNSEEN, Categories, Knots, TableEncoding
from lanekit.ffm._labels import Classes
from lanekit.ffm._sparse import SparseEncoding

VERSION = 1


class Attachment(NamedTuple):
    """The fields of a `Model` that follow its native one."""

    encoding: TableEncoding | SparseEncoding | None
    classes: Classes | None
    label: str | None


def write(attachment: Attachment) -> bytes:
    encoding, classes, label = attachment
    if encoding is None:
        return b""
    stored: dict[str, Any] = {"version": VERSION}
    if isinstance(encoding, TableEncoding):
        stored["table"] = {**vars(encoding), "columns": list(map(_write_column, encoding.columns))}
    else:
        stored["sparse"] = {name: array.tolist() for name, array in vars(encoding).items()}
    if classes is not None:
        stored["classes"] = _write_classes(classes)
    if label is not None:
        stored["label"] = label
    return json.dumps(stored, separators=(",", ":")).encode()


def _write_column(known: Categories | Knots | None) -> dict[str, Any] | None:
    if isinstance(known, Knots):
        places, features = known.places.tolist(), known.features.tolist()
        return {"knots": places, "features": features, "dates": known.are_dates}
    return None if known is None else {"categories": known.features}


def _write_classes(classes: Classes) -> dict[str, Any]:
    plain = {"S": str, "M": np.int64, "m": np.int64}.get(classes.dtype.kind, classes.dtype)
    values = classes.astype(plain).tolist()
    for value in values:
        if type(value) not in (str, int, float, bool):
            raise TypeError(
                f"a saved model cannot hold the class {value!r}, of the type "
                f"{type(value).__name__}. Pickle the model, or fit it to strings or numbers"
            )
    return {"values": values, "dtype": classes.dtype.str}


def read(attachment: bytes, source: str) -> Attachment:
    """`source` is for messages."""
    if not attachment:
        return Attachment(None, None, None)
    try:
        stored = json.loads(attachment)
        if stored["version"] > VERSION:
            raise ValueError(f"its version is {stored['version']}, from a later release")
        classes = None
        if "classes" in stored:
            classes = np.array(stored["classes"]["values"], stored["classes"]["dtype"]).reshape(2)
        if "sparse" in stored:
            return Attachment(SparseEncoding(**stored["sparse"]), classes, None)
        return Attachment(_read_table(stored["table"]), classes, stored.get("label"))
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{source}: the encoding of the columns is unreadable: {cause}") from None


def _read_table(stored: dict[str, Any]) -> TableEncoding:
    table = TableEncoding(**{**stored, "columns": list(map(_read_column, stored["columns"]))})
    if not table.width == len(table.fields) == len(table.names or table.fields):
        raise ValueError("its names, fields and columns differ in number")
    if not table.width <= table.next_feature <= UNSEEN:
        raise ValueError(f"its next feature is {table.next_feature}")
    return table


def _read_column(stored: dict[str, Any] | None) -> Categories | Knots | None:
    if stored is None:
        return None
    if "knots" not in stored:
        return Categories(dict(stored["categories"]))
    places, features = (
        np.array(stored["knots"], np.float64),
        np.array(stored["features"], np.uint32),
    )
    if not (0 < len(places) == len(features) and np.all(places[:-1] < places[1:])):
        raise ValueError("the knots of a column must rise, and each must have a feature")
    return Knots(places, features, stored.get("dates"))
