"""The three models that train through `Word2Vec.train`, and their kernels in gensim."""

from typing import Any, NamedTuple

from lanekit.gensim._stock import gensim_module


class Kernels(NamedTuple):
    """Some functions of a family's module."""

    names: tuple[str, ...]
    # The module that they come from, if lanekit leaves them in place and replaces their callers.
    home: str | None = None


class Family(NamedTuple):
    """Names below `gensim.models`."""

    module_name: str
    # What trains a job, and a `corpus_file`.
    job_kernels: Kernels
    file_kernels: Kernels

    @property
    def module(self) -> Any:
        return gensim_module(f"models.{self.module_name}")


_EPOCHS = Kernels(("train_epoch_sg", "train_epoch_cbow"))
_MODES = "dbow", "dm", "dm_concat"

WORD2VEC = Family("word2vec", Kernels(("train_batch_sg", "train_batch_cbow")), _EPOCHS)
FASTTEXT = Family("fasttext", Kernels(("train_batch_any",)), _EPOCHS)
# Its kernels take one document at a time.
DOC2VEC = Family(
    "doc2vec",
    Kernels(tuple(f"train_document_{mode}" for mode in _MODES), "models.doc2vec_inner"),
    Kernels(tuple(f"d2v_train_epoch_{mode}" for mode in _MODES), "models.doc2vec_corpusfile"),
)


def family_of(model: Any) -> Family:
    if isinstance(model, DOC2VEC.module.Doc2Vec):
        return DOC2VEC
    return FASTTEXT if isinstance(model, FASTTEXT.module.FastText) else WORD2VEC
