"""Element-wise arithmetic and the gradients of division, with numpy and `out=` as the peer."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

import numpy as np

from compare import arrays
from compare.arrays import Array, Kind, Shape
from compare.tensors.problem import Output, Problem, Rival

UFUNCS: dict[str, np.ufunc] = {"Div": np.divide, "Multiply": np.multiply, "Sum": np.add}


@dataclass(frozen=True)
class Operands:
    """The shapes of a and b.

    A b with as many axes as a repeats along `axis`. One with fewer lies along that axis.
    """

    a: Shape
    b: Shape
    axis: int = 0

    @property
    def along_axis(self) -> bool:
        return len(self.b) < len(self.a)

    def on_one_element(self) -> Self:
        return replace(self, a=(1,) * len(self.a), b=(1,) * len(self.b))

    def random(self, kind: Kind, *more: Shape) -> list[Array]:
        """a, b, and an array for each further shape."""
        rng = arrays.generator()
        return [arrays.uniform_of(kind, rng, shape, 0.5, 2) for shape in (self.a, self.b, *more)]

    def broadcast(self, b: Array, *like_a: Array) -> list[Array]:
        """Views of the arrays, between which numpy's broadcasting pairs the right elements."""
        if self.along_axis:
            others = [axis for axis in range(len(self.a)) if axis != self.axis]
            return [np.expand_dims(b, others), *like_a]
        if self.b == self.a:
            return [b, *like_a]
        # An axis of its own for the repeats turns cycling into broadcasting.
        shape = *self.a[: self.axis], -1, self.b[self.axis], *self.a[self.axis + 1 :]
        return [np.expand_dims(b, self.axis), *(array.reshape(shape) for array in like_a)]


@dataclass(frozen=True)
class Arithmetic(Operands):
    """c = a / b + alpha * c, the same with a product, or c = a + b."""

    alpha: float = 0.0
    operation: Literal["Div", "Multiply", "Sum"] = "Div"
    b_transposed: bool = False

    def problem(self, kind: Kind) -> Problem:
        a, b = self.random(kind)
        b, c = b.T if self.b_transposed else b, arrays.zeros_of(kind, self.a)
        paired_b, paired_a = self.broadcast(b, a)
        result = UFUNCS[self.operation](paired_a, paired_b, dtype=np.float64).reshape(self.a)
        if self.alpha:
            old = np.flip(a)
            result += self.alpha * old.astype(np.float64)
            output = Output.within(c, result, 4 * result, initial=old)
        else:
            output = Output.rounded(c, result)

        symbol, scalar = f"nts_{self.operation}", 1 if self.operation == "Sum" else self.alpha
        if self.along_axis:
            return Problem(f"{symbol}Dim", [a, b], [output], [self.axis, scalar])
        scalars = [scalar] if self.operation == "Sum" else [scalar, self.axis]
        return Problem(symbol, [a, b], [output], scalars)

    def rivals(self, problem: Problem) -> list[Rival]:
        a, b, c = problem.arrays
        b, a, c = self.broadcast(b, a, c)
        ufunc = UFUNCS[self.operation]
        if not self.alpha:
            return [("numpy", partial(ufunc, a, b, out=c))]

        term, alpha = arrays.zeros_of(c.dtype.type, c.shape), c.dtype.type(self.alpha)

        def with_alpha() -> None:
            np.add(ufunc(a, b, out=term), np.multiply(c, alpha, out=c), out=c)

        return [("numpy", with_alpha)]


@dataclass(frozen=True)
class DivGradients(Operands):
    """Adds the gradients of a / b to da and db. a is a matrix, and b does not cycle."""

    def problem(self, kind: Kind) -> Problem:
        a, b, dc, old_da, old_db = data = self.random(kind, self.a, self.a, self.b)
        wide_a, wide_b, wide_dc = (array.astype(np.float64) for array in data[:3])
        (wide_b,) = self.broadcast(wide_b)
        by_a, by_b = wide_dc / wide_b, wide_dc * wide_a / wide_b**2
        symbol, scalars, roundoffs = "nts_DivBackward", [], 8
        if self.along_axis:
            symbol, scalars, roundoffs = "nts_DivDimBackward", [self.axis], 128
            by_b = by_b.sum(1 - self.axis)
        da, db = arrays.zeros_of(kind, self.a), arrays.zeros_of(kind, self.b)
        outputs = [
            Output.within(da, old_da + by_a, 8 * (old_da + by_a), initial=old_da),
            Output.within(db, old_db - by_b, roundoffs * (old_db + by_b), initial=old_db),
        ]
        return Problem(symbol, [a, b, dc], outputs, scalars)

    def rivals(self, problem: Problem) -> list[Rival]:
        a, b, dc, da, db = problem.arrays
        (divisor,) = self.broadcast(b)
        by_a = arrays.zeros_of(a.dtype.type, self.a)
        if self.along_axis:
            by_b = arrays.zeros_of(a.dtype.type, self.b)
            multiply = partial(np.einsum, f"ij,ij->{'ij'[self.axis]}", by_a, a, out=by_b)
        else:
            by_b, multiply = by_a, partial(np.multiply, by_a, a, out=by_a)

        def gradients() -> None:
            np.add(da, np.divide(dc, divisor, out=by_a), out=da)
            multiply()
            np.subtract(db, np.divide(by_b, b, out=by_b), out=db)

        return [("numpy", gradients)]


SQUARE = (1024, 1024)
LARGE = Arithmetic((4096, 4096), (4096, 4096))

EQUAL_SHAPES = {
    "4096": Arithmetic((4096,), (4096,)),
    "1024x1024": Arithmetic(SQUARE, SQUARE),
    "4096x4096": LARGE,
}
WITH_ALPHA = {"1024x1024, alpha = 0.5": Arithmetic(SQUARE, SQUARE, alpha=0.5)}
BY_ROW_OR_COLUMN = {
    "1024x1024 by 4x1024, cyclic on axis 0": Arithmetic(SQUARE, (4, 1024), axis=0),
    "DivDim 1024x1024, first axis": Arithmetic(SQUARE, (1024,), axis=0),
    "DivDim 1024x1024, last axis": Arithmetic(SQUARE, (1024,), axis=1),
}
BY_FOUR = {
    "1024x1024 by 1024x4, cyclic on axis 1": Arithmetic(SQUARE, (1024, 4), axis=1),
    "DivDim 262144x4, last axis": Arithmetic((262144, 4), (4,), axis=1),
}
DIVISIONS = EQUAL_SHAPES | WITH_ALPHA | BY_ROW_OR_COLUMN | BY_FOUR
