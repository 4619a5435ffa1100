"""The operands of a dense layer, and the check of its result against float64."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from ml_dtypes import bfloat16

from compare import activations, arrays
from compare.arrays import Floats
from compare.checks import ROUNDOFF, check_output
from compare.workload import Contender

Size = tuple[int, int, int]
"""M, N, K: batch, outputs, inputs."""

NINE_SIZES: tuple[Size, ...] = (
    (1, 4096, 1024),
    (1, 512, 512),
    (4, 1024, 1024),
    (16, 1536, 384),
    (128, 1536, 384),
    (128, 384, 1536),
    (512, 768, 768),
    (1024, 1024, 1024),
    (37, 129, 255),
)

FEW_TERMS = 32
"""A shorter sum cannot count on its rounding errors to cancel."""


@dataclass(frozen=True, eq=False)
class Layer:
    """y = x @ weights + bias, and then GELU if asked."""

    x: Floats
    weights: Floats
    bias: Floats
    y: Floats
    gelu: bool = False
    transposed: bool = False
    """Whether `weights`, always indexed K by N, is a view of an array that is stored N by K."""

    @classmethod
    def random(cls, size: Size) -> Self:
        m, n, k = size
        random = partial(arrays.uniform, arrays.generator(), low=-1, high=1)
        return cls(random((m, k)), random((k, n)), random((n,)), arrays.zeros((m, n)))

    @property
    def size(self) -> Size:
        k, n = self.weights.shape
        return len(self.x), n, k

    @property
    def operations(self) -> int:
        """The floating-point operations of the product."""
        return 2 * math.prod(self.size)

    @property
    def weight_stride(self) -> int:
        """The floats from one stored row of the weights to the next."""
        _, n, k = self.size
        return k if self.transposed else n

    def first_rows(self, m: int) -> Self:
        """A smaller batch in the same memory."""
        return replace(self, x=self.x[:m], y=self.y[:m])

    def with_transposed_weights(self) -> Self:
        weights = arrays.zeros(self.weights.T.shape).T
        weights[...] = self.weights
        return replace(self, weights=weights, transposed=True)

    def without_bias(self) -> Self:
        return replace(self, bias=np.zeros_like(self.bias))

    def with_bf16_weights(self) -> Self:
        return replace(self, weights=self.weights.astype(bfloat16).astype(np.float32))

    def with_bf16_input(self) -> Self:
        return replace(self, x=self.x.astype(bfloat16).astype(np.float32))

    def check(self, contenders: Iterable[Contender]) -> None:
        """Checks that each contender writes this layer's result to `y`."""
        _, _, k = self.size
        expected = self.x.astype(np.float64) @ self.weights + self.bias
        # Rounding errors of mixed sign grow as the root of their number.
        roundings = k + 1 if k < FEW_TERMS else math.sqrt(k)
        bound = roundings * ROUNDOFF * (np.abs(self.x) @ np.abs(self.weights) + np.abs(self.bias))
        if self.gelu:
            expected = activations.gelu(expected)
            bound = activations.GELU_SLOPE * bound + activations.bound(expected)
        check_output(contenders, self.y, expected, bound)
