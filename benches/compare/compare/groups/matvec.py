"""ML.NET's products of a matrix and a vector, against Microsoft's library."""

from compare import arrays
from compare.arrays import Doubles
from compare.native import Libraries
from compare.routines import Operands, Work, row
from compare.workload import Group, Rule, Target

SHAPES = ((100, 100), (1000, 500))
"""The lengths of the result and of the vector."""

LISTED_PERCENT = 14
"""The columns that `MatMulP` is given: about what a one-hot row of a census table fills."""


def plain(o: Operands) -> dict[str, Doubles]:
    return {"dst": o.mat.reshape(o.dst.size, -1) @ o.x}


def transposed(o: Operands) -> dict[str, Doubles]:
    return {"dst": o.x @ o.mat.reshape(-1, o.dst.size)}


def listed(o: Operands) -> dict[str, Doubles]:
    return {"dst": o.mat.reshape(o.dst.size, -1)[:, o.idx] @ o.x[o.idx]}


ROUTINES = {"MatMul": plain, "MatMulTran": transposed, "MatMulP": listed}


def work(routine: str, rows: int, columns: int, count: int) -> Work:
    """`count` is the number of columns that `MatMulP` is given."""
    lengths = {"mat": rows * columns, "x": columns, "dst": rows}
    indices = (count, columns) if routine == "MatMulP" else (0, 0)
    return Work(routine, ROUTINES[routine], lengths, *indices, {"rows": rows, "columns": columns})


def group(libraries: Libraries) -> Group:
    whole, part = [], []
    for rows, columns in SHAPES:
        size, count = arrays.label((rows, columns)), columns * LISTED_PERCENT // 100
        *dense, sparse = (work(routine, rows, columns, count) for routine in ROUTINES)
        whole += [row(libraries, it, size) for it in dense]
        part.append(row(libraries, sparse, f"{size}, {LISTED_PERCENT}% of the columns"))
    targets = [
        Target("MatMul and MatMulTran", whole, Rule.EACH, 1.35),
        Target("MatMulP", part, Rule.EACH, 0.95),
    ]
    return Group("Matrix times vector, outputs x inputs", whole + part, targets)
