"""CPU kernels for machine learning.

Softmax, arithmetic and dense layers take numpy arrays and any CPU array that offers DLPack.
`lanekit.gensim.enable()` speeds up gensim's word2vec.
"""

from contextlib import suppress

from lanekit import gensim
from lanekit._native import (
    VERSION,
    Linear,
    add,
    divide,
    divide_backward,
    get_num_threads,
    isa,
    log_softmax,
    log_softmax_backward,
    multiply,
    set_num_threads,
    softmax,
    softmax_backward,
    subtract,
)

# threadpoolctl is optional, and learns of a library only by a call.
with suppress(ImportError):
    from lanekit import _threadpoolctl  # noqa: F401

__all__ = [
    "Linear",
    "__version__",
    "add",
    "divide",
    "divide_backward",
    "gensim",
    "get_num_threads",
    "isa",
    "log_softmax",
    "log_softmax_backward",
    "multiply",
    "set_num_threads",
    "softmax",
    "softmax_backward",
    "subtract",
]
__version__: str = VERSION
