"""CPU kernels for machine learning. `lanekit.gensim.enable()` speeds up gensim's word2vec."""

from lanekit import gensim
from lanekit._native import VERSION, isa

__all__ = ["__version__", "gensim", "isa"]
__version__: str = VERSION
