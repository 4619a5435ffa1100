"""Which column of a table is which, and the field of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from lanekit.ffm._tables import Table


def names_of(table: Table) -> list[str] | None:
    """The names that a model keeps for its columns."""
    if table.names is None:
        return None
    names = [str(name) for name in table.names]
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"X has {count} columns named {name!r}")
    return names


def places_in(table: Table, names: list[str] | None, width: int) -> Sequence[int]:
    """Where a table has each column of a model: by name if both have names, else by position."""
    if names is None or table.names is None:
        require_width(table.width, width)
        return range(width)
    given = [str(name) for name in table.names]
    counts, places = Counter(given), {name: place for place, name in enumerate(given)}
    if absent := [name for name in names if name not in places]:
        raise ValueError(f"X lacks {_listed(absent)}, which the model was fitted to")
    if repeated := [name for name in names if counts[name] > 1]:
        raise ValueError(f"X has {_listed(repeated)} more than once")
    return [places[name] for name in names]


def require_width(width: int, fitted: int) -> None:
    if width != fitted:
        raise ValueError(f"X has {width} features, but FFM is expecting {fitted} features as input")


def place_of(name: Hashable, table: Table) -> int:
    """The column that an item of `categorical` means: a name, or else a position."""
    if isinstance(name, bool | np.bool_):
        raise TypeError("`categorical` must have names or positions, and not a mask")
    for place, own in enumerate(table.names or ()):
        # A loaded model knows its columns only by their text.
        if name in (own, str(own)):
            return place
    if isinstance(name, int | np.integer) and -table.width <= name < table.width:
        return range(table.width)[name]
    raise ValueError(f"`categorical` has {name!r}, which is no column of X")


def number_fields(fields: Any, width: int, latent_dim: int) -> list[int]:
    """A field for each column, numbered without gaps in the order of their first columns."""
    if fields is None:
        numbered = list(range(width))
    elif np.shape(fields) == (width,):
        numbers: dict[Hashable, int] = {}
        numbered = [numbers.setdefault(name, len(numbers)) for name in np.asarray(fields).tolist()]
    else:
        raise ValueError(
            f"`fields` has the shape {np.shape(fields)}; it must be a list with a field for each "
            f"of the {width} columns of X"
        )
    # The native model has this limit too, but cannot tell how to meet it.
    if (count := max(numbered) + 1) ** 2 * -(-latent_dim // 4) * 4 > 2**24:
        raise ValueError(
            f"{count} fields are too many at `latent_dim` {latent_dim}. Give each column a field "
            "in `fields`, such as the column that it was one-hot encoded from"
        )
    return numbered


def _listed(names: list[str]) -> str:
    shown = ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" * (len(names) > 5))
    return f"the column{'s' * (len(names) > 1)} {shown}"
