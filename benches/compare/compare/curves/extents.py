"""Which sizes the curves visit, and through which entry points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from compare.layers import subjects
from compare.layers.layer import Layer, Size
from compare.layers.subjects import Subject

BATCHES = range(1, 65)

TILE_WIDTH = 16
K_BLOCK = 1536
EDGES = (*range(TILE_WIDTH, 257, TILE_WIDTH), *(2**p for p in range(9, 14)), K_BLOCK, 2 * K_BLOCK)
EXTENTS = sorted({*range(1, 2 * TILE_WIDTH), *(e + step for e in EDGES for step in (-1, 0, 1))})
"""Every N or K within two tiles, and then each edge between its neighbours."""


@dataclass(frozen=True)
class Curve:
    """One entry point, as one of M, N and K grows."""

    panel: str
    """The title of the plot that it shares with others."""
    name: str
    axis: str
    extents: Sequence[int]
    layers: Callable[[], Sequence[Layer]]
    """Builds a layer for each extent."""
    subject: Subject

    @property
    def label(self) -> str:
        return f"{self.panel}: {self.name}"


def over_batches(n: int, k: int) -> list[Curve]:
    def layers(transposed: bool = False) -> list[Layer]:
        whole = Layer.random((BATCHES[-1], n, k))
        if transposed:
            whole = whole.with_transposed_weights()
        return [whole.first_rows(m) for m in BATCHES]

    def curve(name: str, subject: Subject, transposed: bool = False) -> Curve:
        return Curve(f"Mx{n}x{k}", name, "M", BATCHES, partial(layers, transposed), subject)

    return [
        curve("InnerProduct32f", subjects.inner_product),
        curve("InnerProduct16b", subjects.inner_product_16b),
        curve("lk_linear, bf16", subjects.linear_bf16),
        curve("Gemm32fNN", subjects.gemm),
        curve("Gemm32fNT", subjects.gemm, transposed=True),
    ]


def over_extents(axis: str, name: str, size: Callable[[int], Size]) -> Curve:
    def layers() -> list[Layer]:
        return [Layer.random(size(extent)) for extent in EXTENTS]

    panel = f"InnerProduct32f over {axis}"
    return Curve(panel, name, axis, EXTENTS, layers, subjects.inner_product)


CURVES = (
    *over_batches(1024, 1024),
    *over_batches(129, 255),
    over_extents("N", "1xNx512", lambda n: (1, n, 512)),
    over_extents("N", "64xNx512", lambda n: (64, n, 512)),
    over_extents("K", "1x512xK", lambda k: (1, 512, k)),
    over_extents("K", "64x512xK", lambda k: (64, 512, k)),
    over_extents("K", "64x10xK", lambda k: (64, 10, k)),
)
