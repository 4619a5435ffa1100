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


def group(libraries: Libraries) -> Group:
    whole, part = [], []
    for rows, columns in SHAPES:
        size = arrays.label((rows, columns))
        lengths = {"mat": rows * columns, "x": columns, "dst": rows}
        matrix = {"rows": rows, "columns": columns}
        for routine, formula in (("MatMul", plain), ("MatMulTran", transposed)):
            whole.append(row(libraries, Work(routine, formula, lengths, matrix=matrix), size))
        work = Work("MatMulP", listed, lengths, columns * LISTED_PERCENT // 100, columns, matrix)
        part.append(row(libraries, work, f"{size}, {LISTED_PERCENT}% of the columns"))
    targets = [
        Target("MatMul and MatMulTran", whole, Rule.EACH, 1.35),
        Target("MatMulP", part, Rule.EACH, 0.95),
    ]
    return Group("Matrix times vector, outputs x inputs", whole + part, targets)
