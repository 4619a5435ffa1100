"""A layer whose weights are GGUF's blocks of 32, and the check of its result against float64."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_void_p, sizeof
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from compare import arrays
from compare.arrays import Doubles, Floats
from compare.checks import check_output
from compare.layers.subjects import STORE_Q4_0, STORE_Q8_0
from compare.native import Lanekit, LkLinearOptions, pointer
from compare.workload import Contender

BLOCK = 32

DEVIATIONS = 7
"""How many standard deviations of the inputs' rounding a result may be off. That is about 3% of a
typical result."""


class Format(NamedTuple):
    """A block is a float16 scale and 32 integers."""

    name: str
    bits: int
    storage: int


Q8_0, Q4_0 = FORMATS = Format("Q8_0", 8, STORE_Q8_0), Format("Q4_0", 4, STORE_Q4_0)


@dataclass(frozen=True, eq=False)
class Weights:
    """A row of blocks for each output.

    Copy `i` of the weights has its outputs rolled on by `i`. onnxruntime would keep equal copies
    only once, and so read them from the cache.
    """

    format: Format
    scales: NDArray[np.float16]
    """Outputs by blocks."""
    integers: NDArray[np.int8]
    """Outputs by blocks by 32, with their signs."""

    @classmethod
    def random(cls, format: Format, outputs: int, inputs: int) -> Self:
        rng, shape = arrays.generator(), (outputs, inputs // BLOCK)
        limit = 1 << (format.bits - 1)
        scales = (rng.uniform(0.5, 1, shape) / limit).astype(np.float16)
        # Q8_0 has no -128.
        integers = rng.integers(max(-limit, -127), limit, (*shape, BLOCK), np.int8)
        return cls(format, scales, integers)

    @property
    def shape(self) -> tuple[int, int]:
        """Outputs and inputs."""
        return len(self.scales), self.integers[0].size

    @property
    def unsigned(self) -> NDArray[np.uint8]:
        """The integers, counted from the least that their bits can hold."""
        return self.integers.view(np.uint8) + np.uint8(1 << (self.format.bits - 1))

    @cached_property
    def gguf(self) -> NDArray[np.uint8]:
        """In Q4_0, byte i of a block holds integer i, and above it integer i + 16."""
        integers = self.integers.view(np.uint8)
        if self.format is Q4_0:
            low, high = np.split(self.unsigned, 2, axis=-1)
            integers = (low | high << 4).astype(np.uint8)
        return np.concatenate([self.scales[..., np.newaxis].view(np.uint8), integers], axis=-1)

    @cached_property
    def exact(self) -> Doubles:
        return (self.scales.astype(np.float64)[..., np.newaxis] * self.integers).reshape(self.shape)

    @contextmanager
    def layers(self, lanekit: Lanekit, copies: int) -> Iterator[list[c_void_p]]:
        """lanekit's layers, each with its own copy of the weights."""
        layers = []
        with ExitStack() as stack:
            for copy in range(copies):
                layers.append(self._layer(lanekit, copy))
                stack.callback(lanekit["lk_linear_free"], layers[-1])
            yield layers

    def _layer(self, lanekit: Lanekit, copy: int) -> c_void_p:
        layer, options, (n, k) = c_void_p(), LkLinearOptions(), self.shape
        lanekit.call("lk_linear_options_init", options, sizeof(options))
        options.storage = self.format.storage
        blocks = np.roll(self.gguf, copy, axis=0)
        lanekit.call(
            "lk_linear_from_blocks", k, n, pointer(blocks), blocks.nbytes, None, options, layer
        )
        return layer

    def check(self, contenders: Iterable[Contender], x: Floats, y: Floats) -> None:
        """Checks that each contender writes the product with each copy to its matrix of `y`.

        It may round each block of `x` to 8 bits, which errs uniformly within half a step.
        """
        steps = np.abs(x).reshape(len(x), -1, BLOCK).max(axis=-1) / 127
        squares = np.square(self.integers, dtype=np.float32).sum(axis=-1)
        variance = steps**2 / 12 @ (squares * self.scales.astype(np.float32) ** 2).T
        expected, bound = (
            np.stack([np.roll(matrix, copy, axis=1) for copy in range(len(y))])
            for matrix in (x @ self.exact.T, DEVIATIONS * np.sqrt(variance))
        )
        check_output(contenders, y, expected, bound)
