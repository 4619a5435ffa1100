"""Inner products with fewer outputs than a tile is wide, against OpenBLAS and onnxruntime."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from compare import arrays
from compare.layers import peers, subjects
from compare.layers.layer import Layer, Size
from compare.native import Libraries
from compare.workload import Contender, Group, Row, each_and_mean

SIZES = tuple((m, n, 4096) for m in (1, 128) for n in (1, 10))


def group(libraries: Libraries) -> Group:
    rows = [Row(arrays.label(size), partial(prepare, libraries, size)) for size in SIZES]
    targets = each_and_mean("Narrow layers", rows, 0.72, 0.95)
    return Group("Narrow layers with bias, MxNxK", rows, targets)


@contextmanager
def prepare(libraries: Libraries, size: Size) -> Iterator[list[Contender]]:
    layer = Layer.random(size)
    with subjects.inner_product(libraries, layer) as subject:
        yield [subject, *peers.openblas(libraries, layer), *peers.onnxruntime(layer)]
