"""ML.NET's routines that take a list of indices, against Microsoft's library."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from compare.arrays import Doubles
from compare.native import Libraries
from compare.routines import FACTOR, Formula, Operands, Work, row, shrink
from compare.workload import Group, Rule, Target

SIZES = ((14, 120), (200, 3000))
"""The entries of the sparse vector, and the slots of the dense one."""

COLUMNS, STRIDE = 30, 32
"""The rows in which `ZeroMatrixItemsCore` finds the slots."""


def replaced(array: Doubles, indices: ArrayLike, values: ArrayLike) -> Doubles:
    copy = array.copy()
    copy[np.asarray(indices)] = values
    return copy


def add(factor: float, o: Operands) -> dict[str, Doubles]:
    return {"dst": replaced(o.dst, o.idx, o.dst[o.idx] + factor * o.x)}


def sdca(o: Operands) -> dict[str, Doubles]:
    sums = add(FACTOR, o)["dst"]
    return {"dst": sums, "w": replaced(o.w, o.idx, shrink(sums[o.idx]))}


def zero_in_matrix(o: Operands) -> dict[str, Doubles]:
    return {"dst": replaced(o.dst, o.idx // COLUMNS * STRIDE + o.idx % COLUMNS, 0)}


ROUTINES: dict[str, tuple[str, Formula]] = {
    "DotSU": ("y", lambda o: {"result": o.y[o.idx] @ o.x}),
    "AddScaleSU": ("dst", partial(add, FACTOR)),
    "AddSU": ("dst", partial(add, 1)),
    "SdcaL1UpdateSU": ("dst w", sdca),
    "ZeroItemsU": ("dst", lambda o: {"dst": replaced(o.dst, o.idx, 0)}),
    "ZeroMatrixItemsCore": ("dst", zero_in_matrix),
}
"""The dense arrays that each routine takes, and what it does."""


def work(routine: str, count: int, slots: int) -> Work:
    names, formula = ROUTINES[routine]
    matrix = {"rows": slots // COLUMNS, "columns": COLUMNS, "stride": STRIDE}
    lengths = {"x": count} | dict.fromkeys(names.split(), matrix["rows"] * STRIDE)
    return Work(routine, formula, lengths, count, slots, matrix)


def group(libraries: Libraries) -> Group:
    rows = [
        row(libraries, work(routine, count, slots), f"{count} entries of {slots}")
        for count, slots in SIZES
        for routine in ROUTINES
    ]
    zeroing = [it for it in rows if it.label.startswith("Zero")]
    targets = [
        Target("Sparse arithmetic", [it for it in rows if it not in zeroing], Rule.EACH, 0.85),
        Target("Zeroing listed items", zeroing, Rule.EACH, 0.55),
    ]
    return Group("Sparse routines", rows, targets)
