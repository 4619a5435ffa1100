"""Element-wise division, plain, cyclic and along an axis, against numpy with `out=`."""

from compare.native import Libraries
from compare.tensors import arithmetic
from compare.tensors.rows import with_floors
from compare.workload import Group

FLOORS = {
    "Division, equal shapes": (arithmetic.EQUAL_SHAPES, 0.88),
    "Division with alpha": (arithmetic.WITH_ALPHA, 2.0),
    "Division by a broadcast or repeated row or column": (arithmetic.BY_ROW_OR_COLUMN, 1.4),
    "Division by a period or axis of 4": (arithmetic.BY_FOUR, 9.5),
}


def group(libraries: Libraries) -> Group:
    return with_floors(libraries, "Division", FLOORS)
