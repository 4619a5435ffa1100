"""onnxruntime as a peer, with everything prepared ahead of the timed call."""

from collections.abc import Mapping

import onnx
import onnxruntime

from compare.arrays import Array, Floats
from compare.workload import Call

NAME = "onnxruntime"

GELUS = ("Gelu", "com.microsoft.Gelu")
"""The standard operator and onnxruntime's own. Both are the erf form."""

Arrays = Mapping[str, Array]


def graph(
    nodes: str,
    inputs: Arrays,
    outputs: Arrays,
    constants: Arrays,
    opset: int = 21,
    any_rows: bool = False,
) -> bytes:
    """A model from `nodes`, in ONNX's text syntax, for arrays like these.

    The constants are initializers, so weights are pre-packed. With `any_rows`, the first axis of
    the inputs and outputs may have any length.
    """
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : {opset}, "com.microsoft" : 1]> '
        f"peer () => () {{ {nodes} }}"
    )
    for declared, named in (model.graph.input, inputs), (model.graph.output, outputs):
        for name, array in named.items():
            kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            shape = ("rows", *array.shape[1:]) if any_rows else array.shape
            declared.append(onnx.helper.make_tensor_value_info(name, kind, shape))
    for name, array in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    serialised: bytes = model.SerializeToString()
    return serialised


class Session:
    """A model with all of onnxruntime's optimisations, on a number of threads."""

    def __init__(self, model: bytes, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"]
        )

    def bind(self, inputs: Arrays, outputs: Arrays) -> Call:
        """A call that works in the caller's arrays, which are contiguous."""
        binding = self._session.io_binding()
        for bind, named in (binding.bind_input, inputs), (binding.bind_output, outputs):
            for name, array in named.items():
                bind(name, "cpu", 0, array.dtype, array.shape, array.ctypes.data)

        # The binding holds only addresses, so the call keeps the arrays alive.
        def run(_arrays: object = (inputs, outputs)) -> None:
            self._session.run_with_iobinding(binding)

        return run


def model(nodes: str, x: Floats, y: Floats, constants: Arrays | None = None) -> Call:
    """Computes `y` from `x` on one thread."""
    inputs, outputs = {"x": x}, {"y": y}
    return Session(graph(nodes, inputs, outputs, constants or {})).bind(inputs, outputs)
