"""The three models that train through `Word2Vec.train`, and their kernels in gensim."""

from typing import Any, NamedTuple

from lanekit.gensim._stock import gensim_module


class Family(NamedTuple):
    """Names below `gensim.models`."""

    module_name: str
    # The functions of that module that train a job, and a `corpus_file`.
    job_kernels: tuple[str, ...]
    file_kernels: tuple[str, ...]

    @property
    def module(self) -> Any:
        return gensim_module(f"models.{self.module_name}")


_EPOCHS = "train_epoch_sg", "train_epoch_cbow"
_MODES = "dbow", "dm", "dm_concat"

WORD2VEC = Family("word2vec", ("train_batch_sg", "train_batch_cbow"), _EPOCHS)
FASTTEXT = Family("fasttext", ("train_batch_any",), _EPOCHS)
DOC2VEC = Family(
    "doc2vec",
    tuple(f"train_document_{mode}" for mode in _MODES),
    tuple(f"d2v_train_epoch_{mode}" for mode in _MODES),
)


def family_of(model: Any) -> Family:
    if isinstance(model, DOC2VEC.module.Doc2Vec):
        return DOC2VEC
    return FASTTEXT if isinstance(model, FASTTEXT.module.FastText) else WORD2VEC
