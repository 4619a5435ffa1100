"""A sample of the other functions, types and layouts of the two tensor families."""

from dataclasses import replace

import numpy as np

from compare.native import Libraries
from compare.tensors.arithmetic import SQUARE, Arithmetic, DivGradients
from compare.tensors.problem import Work
from compare.tensors.rows import against_peers, brisk
from compare.tensors.softmax import Softmax
from compare.workload import Family

DIV = Arithmetic(SQUARE, SQUARE)

IN_F32: dict[str, Work] = {
    "Multiply 1024x1024": replace(DIV, operation="Multiply"),
    "Sum 1024x1024": replace(DIV, operation="Sum"),
    "SumDim 1024x1024, last axis": Arithmetic(SQUARE, (1024,), axis=1, operation="Sum"),
    "Div 1024x1024, divisor transposed": replace(DIV, b_transposed=True),
    "DivBackward 1024x1024": DivGradients(SQUARE, SQUARE),
    "DivDimBackward 1024x1024, first axis": DivGradients(SQUARE, (1024,), axis=0),
    "DivDimBackward 1024x1024, last axis": DivGradients(SQUARE, (1024,), axis=1),
}
IN_F64: dict[str, Work] = {
    "f64 Div 1024x1024": DIV,
    "f64 softmax 4096x128, last axis": Softmax((4096, 128), -1),
    "f64 softmax 1024x1024, first axis": Softmax(SQUARE, 0),
}


def family(libraries: Libraries) -> Family:
    rows = [
        brisk(against_peers(libraries, label, work, kind))
        for kind, works in ((np.float32, IN_F32), (np.float64, IN_F64))
        for label, work in works.items()
    ]
    return Family("Other functions and types on tensors", rows, [])
