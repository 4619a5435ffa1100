"""CPU kernels for machine learning.

Softmax, arithmetic, dense layers and attention take numpy arrays and any CPU array that offers
DLPack. `lanekit.gensim.enable()` speeds up gensim's word2vec. `FFMClassifier` and `FFMRegressor`
are scikit-learn estimators of a factorization machine.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from lanekit import gensim
from lanekit._native import (
    VERSION,
    Linear,
    add,
    attention,
    divide,
    divide_backward,
    gated_activation,
    get_num_threads,
    isa,
    log_softmax,
    log_softmax_backward,
    multiply,
    rms_norm,
    rotary,
    rotary_tables,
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
    "attention",
    "divide",
    "divide_backward",
    "gated_activation",
    "gensim",
    "get_num_threads",
    "isa",
    "log_softmax",
    "log_softmax_backward",
    "multiply",
    "rms_norm",
    "rotary",
    "rotary_tables",
    "set_num_threads",
    "softmax",
    "softmax_backward",
    "subtract",
]
__version__: str = VERSION

# The estimators need scikit-learn, which takes a second to import. So they are loaded on first use,
# and `from lanekit import *` leaves them out.
if TYPE_CHECKING:
    from lanekit.ffm._estimators import FFMClassifier as FFMClassifier
    from lanekit.ffm._estimators import FFMRegressor as FFMRegressor
else:

    def __getattr__(name: str) -> type:
        if name not in ("FFMClassifier", "FFMRegressor"):
            raise AttributeError(f"module 'lanekit' has no attribute {name!r}")
        try:
            from lanekit.ffm import _estimators
        except ModuleNotFoundError as error:
            advice = f"lanekit.{name} needs scikit-learn: pip install 'lanekit[sklearn]'"
            raise ModuleNotFoundError(advice, name=error.name) from error
        return getattr(_estimators, name)
