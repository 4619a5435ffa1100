"""ML.NET's routines, against Microsoft's library."""

from compare import arrays
from compare.groups import matvec, sparse, vectors
from compare.routines import Work, Workspace
from compare.sweep.case import Caller, Case, Loop
from compare.sweep.draw import Draw

LONGEST, WIDEST, MOST_ENTRIES = 1 << 18, 1 << 10, 1 << 12

QUAD = 4
"""Microsoft's products take only extents that are multiples of this."""


def routine(draw: Draw, caller: Caller) -> Case:
    name = draw.one_of([*vectors.ROUTINES, *sparse.ROUTINES, *matvec.ROUTINES])
    work, size = _work(draw, name)
    space = Workspace(caller.libraries, work)
    space.checked()
    ours, peer = (_in_pairs(loop) for loop in space.loops)
    return Case(f"{name}, {size}", ours, peer, calls=2)


def _in_pairs(loop: Loop) -> Loop:
    """Every second call undoes the one before, which keeps the values from drifting."""
    return lambda pairs: loop(2 * pairs)


def _work(draw: Draw, name: str) -> tuple[Work, str]:
    if name in vectors.ROUTINES:
        length = draw.extent(LONGEST)
        return vectors.work(name, length), f"{length} elements"
    if name in sparse.ROUTINES:
        slots = draw.extent(LONGEST // sparse.COLUMNS) * sparse.COLUMNS
        count = draw.extent(min(slots, MOST_ENTRIES))
        return sparse.work(name, count, slots), f"{count} entries of {slots}"
    rows, columns = (QUAD * draw.extent(WIDEST // QUAD) for _ in range(2))
    work = matvec.work(name, rows, columns, draw.extent(columns))
    listed = f", {work.count} of the columns" if work.count else ""
    return work, arrays.label((rows, columns)) + listed
