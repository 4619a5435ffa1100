"""Makes an unmodified gensim train and score `Word2Vec` models through lanekit.

Importing this module does not import gensim; `enable` does.
"""

from lanekit.gensim._neighbours import most_similar_batch
from lanekit.gensim._switch import disable, enable, is_enabled

__all__ = ["disable", "enable", "is_enabled", "most_similar_batch"]
