"""The inner product with GELU fused, against onnxruntime's product and GELU."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from compare import arrays
from compare.layers import peers, subjects
from compare.layers.layer import Layer
from compare.layers.subjects import Subject
from compare.native import Libraries
from compare.workload import Contender, Group, Row, Rule, Target

SIZE = (128, 1536, 384)
SUBJECTS = {"InnerProduct32f": subjects.inner_product, "lk_linear": subjects.linear}


def group(libraries: Libraries) -> Group:
    rows = [
        Row(f"{name} {arrays.label(SIZE)}", partial(prepare, libraries, subject))
        for name, subject in SUBJECTS.items()
    ]
    target = Target("Fused GELU", rows, Rule.EACH, 0.95)
    return Group("Inner product with bias and GELU, MxNxK", rows, [target])


@contextmanager
def prepare(libraries: Libraries, subject: Subject) -> Iterator[list[Contender]]:
    layer = replace(Layer.random(SIZE), gelu=True)
    # Products of unit variance, as in a trained network, fall where GELU is curved.
    layer.weights[...] *= 3 / math.sqrt(len(layer.weights))
    with subject(libraries, layer) as contender:
        yield [contender, *peers.onnxruntime(layer)]
