"""The general matrix product, which packs nothing ahead, against OpenBLAS in the same layout."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from compare import arrays
from compare.layers import peers, subjects
from compare.layers.layer import NINE_SIZES, Layer, Size
from compare.native import Libraries
from compare.workload import Contender, Group, Row, Rule, Target

TRANSPOSED = {"NN": False, "NT": True}
FLOOR_AT_FOUR = {"NN": 1.75, "NT": 2.25}


def group(libraries: Libraries) -> Group:
    rows: list[Row] = []
    targets: list[Target] = []
    for form, transposed in TRANSPOSED.items():
        in_form = partial(prepare, libraries, transposed)
        by_size = {
            size: Row(f"{form} {arrays.label(size)}", partial(in_form, size)) for size in NINE_SIZES
        }
        one = [row for (m, _, _), row in by_size.items() if m == 1]
        from_four = [row for (m, _, _), row in by_size.items() if m >= 4]
        four = [row for (m, _, _), row in by_size.items() if m == 4]
        rows += by_size.values()
        targets += [
            Target(f"Gemm32f{form}, M of 1", one, Rule.EACH, 0.8),
            Target(f"Gemm32f{form}, M of 4 or more", from_four, Rule.EACH, 0.92),
            Target(f"Gemm32f{form}, M of 4", four, Rule.EACH, FLOOR_AT_FOUR[form]),
        ]
    return Group("Matrix product, MxNxK", rows, targets)


@contextmanager
def prepare(libraries: Libraries, transposed: bool, size: Size) -> Iterator[list[Contender]]:
    layer = Layer.random(size)
    if transposed:
        layer = layer.with_transposed_weights()
    with subjects.gemm(libraries, layer) as subject:
        yield [subject, *peers.openblas_product(layer)]
