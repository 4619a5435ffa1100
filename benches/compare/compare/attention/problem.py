"""The operands of attention, and the check of its result against float64."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from compare import arrays
from compare.arrays import Doubles, Floats
from compare.checks import check_output
from compare.workload import Contender

BOUND = 2e-5
"""On each element. The values lie in ±1, and a mean of 4,096 of them is still near 0.02."""

REFERENCE_QUERIES = 128
"""How many queries of a head the float64 model takes at a time."""


class Work(NamedTuple):
    """The extents. If it is causal, there are as many queries as keys."""

    queries: int
    keys: int
    causal: bool
    heads: int
    kv_heads: int
    size: int = 64


@dataclass(frozen=True, eq=False)
class Problem:
    """Each array is 1 by heads by tokens by size."""

    q: Floats
    k: Floats
    v: Floats
    out: Floats
    causal: bool

    @classmethod
    def random(cls, work: Work) -> Self:
        """The scores have a standard deviation of 4/3, so that the keys' shares differ widely."""
        random = partial(arrays.uniform, arrays.generator())
        ours = 1, work.heads, work.queries, work.size
        theirs = 1, work.kv_heads, work.keys, work.size
        q, k, v = random(ours, -2, 2), random(theirs, -2, 2), random(theirs, -1, 1)
        return cls(q, k, v, arrays.zeros(ours), work.causal)

    @property
    def work(self) -> Work:
        (_, heads, queries, size), (_, kv_heads, keys, _) = self.q.shape, self.k.shape
        return Work(queries, keys, self.causal, heads, kv_heads, size)

    def folded(self) -> Self:
        """Without a mask, the heads that share their keys are just more queries of one head."""
        shape = 1, self.work.kv_heads, -1, self.work.size
        return replace(self, q=self.q.reshape(shape), out=self.out.reshape(shape))

    @cached_property
    def expected(self) -> Doubles:
        work, result = self.work, np.empty(self.q.shape)
        for head in range(work.heads):
            shared = head * work.kv_heads // work.heads
            k, v = (it[0, shared].astype(np.float64) for it in (self.k, self.v))
            for first in range(0, work.queries, REFERENCE_QUERIES):
                end = first + REFERENCE_QUERIES
                seen = end if work.causal else work.keys
                shares = np.exp(self.q[0, head, first:end] @ k[:seen].T / np.sqrt(work.size))
                if work.causal:
                    shares = np.tril(shares, first)
                result[0, head, first:end] = shares @ v[:seen] / shares.sum(1, keepdims=True)
        return result

    def check(self, contenders: Iterable[Contender]) -> None:
        """Checks that each contender writes the result to `out`."""
        check_output(contenders, self.out, self.expected, BOUND)
