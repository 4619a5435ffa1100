"""Makes an unmodified gensim build, train and query its models through lanekit.

Importing this module does not import gensim; `enable` does.
"""

from lanekit.gensim._models.inference import infer_vectors
from lanekit.gensim._switch import disable, enable, is_enabled
from lanekit.gensim._vectors.neighbours import most_similar_batch

__all__ = ["disable", "enable", "infer_vectors", "is_enabled", "most_similar_batch"]
