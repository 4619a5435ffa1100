"""ML.NET's routines on dense vectors, against Microsoft's library."""

import numpy as np

from compare.arrays import Doubles
from compare.native import Libraries
from compare.routines import CONSTANT, FACTOR, Formula, Operands, Work, row, shrink
from compare.workload import Group, Row, Rule, Target, each_and_mean

SHORT, MIDDLE, LONG = (16,), (100, 1000), (100_000,)

WORKLOADS = {
    **dict.fromkeys(("DotU", "AddScaleU", "SumSqU"), SHORT + MIDDLE + LONG),
    **dict.fromkeys(("Sum", "Dist2", "MaxAbsU", "SdcaL1UpdateU"), (1000,)),
}
"""The lengths at which a routine is in the main group. The second has the others."""


def sdca(o: Operands) -> dict[str, Doubles]:
    sums = o.dst + FACTOR * o.x
    return {"dst": sums, "w": shrink(sums)}


ROUTINES: dict[str, tuple[str, Formula]] = {
    "DotU": ("x y", lambda o: {"result": o.x @ o.y}),
    "AddScaleU": ("x dst", lambda o: {"dst": o.dst + FACTOR * o.x}),
    "SumSqU": ("x", lambda o: {"result": o.x @ o.x}),
    "Sum": ("x", lambda o: {"result": o.x.sum()}),
    "Dist2": ("x y", lambda o: {"result": np.square(o.x - o.y).sum()}),
    "MaxAbsU": ("x", lambda o: {"result": np.abs(o.x).max()}),
    "SdcaL1UpdateU": ("x dst w", sdca),
    "AddScalarU": ("dst", lambda o: {"dst": o.dst + FACTOR}),
    "Scale": ("dst", lambda o: {"dst": 2 * o.dst}),
    "ScaleSrcU": ("x dst", lambda o: {"dst": FACTOR * o.x}),
    "ScaleAddU": ("dst", lambda o: {"dst": FACTOR * (o.dst + CONSTANT)}),
    "AddScaleCopyU": ("x y dst", lambda o: {"dst": o.y + FACTOR * o.x}),
    "AddU": ("x dst", lambda o: {"dst": o.dst + o.x}),
    "MulElementWiseU": ("x y dst", lambda o: {"dst": o.x * o.y}),
    "SumSqDiffU": ("x", lambda o: {"result": np.square(o.x - CONSTANT).sum()}),
    "SumAbsU": ("x", lambda o: {"result": np.abs(o.x).sum()}),
    "SumAbsDiffU": ("x", lambda o: {"result": np.abs(o.x - CONSTANT).sum()}),
    "MaxAbsDiffU": ("x", lambda o: {"result": np.abs(o.x - CONSTANT).max()}),
}
"""The arrays that each routine takes, and what it does to them."""


def work(routine: str, length: int) -> Work:
    names, formula = ROUTINES[routine]
    # It takes the reciprocal to undo a product.
    factors = (2, 0.5) if routine == "Scale" else (FACTOR, -FACTOR)
    return Work(routine, formula, dict.fromkeys(names.split(), length), length, factors=factors)


def rows_at(libraries: Libraries, lengths: tuple[int, ...], *, main: bool) -> list[Row]:
    return [
        row(libraries, work(routine, length), f"{length:,} elements")
        for length in lengths
        for routine in ROUTINES
        if (length in WORKLOADS.get(routine, ())) == main
    ]


def group(libraries: Libraries) -> Group:
    short, middle, long = (rows_at(libraries, sizes, main=True) for sizes in (SHORT, MIDDLE, LONG))
    targets = [
        Target("Dense vectors, 16 elements", short, Rule.EACH, 0.95),
        *each_and_mean("Dense vectors, 100 and 1000 elements", middle, 2.0, 3.2),
        # AddScaleU's 800 kB exceed L2, and a process takes either about 9 or about 12 µs.
        Target("Dense vectors, 100,000 elements", long, Rule.EACH, 1.1),
    ]
    return Group("Dense vector routines", short + middle + long, targets)


def rest_group(libraries: Libraries) -> Group:
    short, middle = (rows_at(libraries, sizes, main=False) for sizes in (SHORT, MIDDLE))
    targets = [
        # One cycle is a tenth of such a call.
        *each_and_mean("Other dense vectors, 16 elements", short, 0.8, 1.12),
        *each_and_mean("Other dense vectors, 100 and 1000 elements", middle, 1.15, 2.4),
    ]
    return Group("The other dense vector routines", short + middle, targets)
