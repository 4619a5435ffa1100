"""onnxruntime as a peer, with everything prepared ahead of the timed call."""

from collections.abc import Mapping

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from compare.arrays import Floats

NAME = "onnxruntime"

GELUS = ("Gelu", "com.microsoft.Gelu")
"""The standard operator and onnxruntime's own. Both are the erf form."""


class Model:
    """Computes `y` from `x` on one thread, in the caller's arrays.

    `nodes` is in ONNX's text syntax. The constants are initializers, so weights are pre-packed.
    """

    def __init__(
        self,
        nodes: str,
        x: Floats,
        y: Floats,
        constants: Mapping[str, NDArray[np.generic]] | None = None,
    ) -> None:
        model = onnx.parser.parse_model(
            f'<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]> '
            f"peer (float{list(x.shape)} x) => (float{list(y.shape)} y) {{ {nodes} }}"
        )
        for name, array in (constants or {}).items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
        self._arrays = x, y  # The binding holds only their addresses.
        self._binding = self._session.io_binding()
        self._binding.bind_input("x", "cpu", 0, x.dtype, x.shape, x.ctypes.data)
        self._binding.bind_output("y", "cpu", 0, y.dtype, y.shape, y.ctypes.data)

    def __call__(self) -> None:
        self._session.run_with_iobinding(self._binding)
