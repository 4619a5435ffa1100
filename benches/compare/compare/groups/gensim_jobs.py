"""gensim's models as a script makes and uses them, with and without `lanekit.gensim.enable()`."""

from functools import partial

from compare.gensim_jobs import models, races
from compare.gensim_jobs.models import Model
from compare.native import Libraries
from compare.workload import Part, Study

WORKERS = {"one worker": 1, "two workers": 2}

WORD2VEC = [(models.WORD2VEC_CBOW, 4.5), (models.WORD2VEC_SKIP_GRAM, 5.0)]
FASTTEXT = [(models.FASTTEXT_CBOW, 2.5), (models.FASTTEXT_SKIP_GRAM, 3.0)]
DOC2VEC = [(models.DOC2VEC_DM, 3.0), (models.DOC2VEC_DBOW, 3.0)]
"""Each model, and its floor."""

INFERENCE_FLOORS = {"infer_vector": 3.0, "infer_vectors": 5.0}


def word2vec_group(_: Libraries) -> Study:
    return _training("Word2Vec", WORD2VEC)


def fasttext_group(_: Libraries) -> Study:
    return _training("FastText", FASTTEXT)


def doc2vec_group(_: Libraries) -> Study:
    return _training("Doc2Vec", DOC2VEC)


def inference_group(_: Libraries) -> Study:
    parts = {
        f"Inference, {model.architecture}": partial(races.inference, model, INFERENCE_FLOORS)
        for model in (models.DOC2VEC_DM, models.DOC2VEC_DBOW)
    }
    return Study("Doc2Vec's inference on one thread, per document, times as fast as gensim", parts)


def _training(kind: str, floors: list[tuple[Model, float]]) -> Study:
    parts: dict[str, Part] = {}
    for model, floor in floors:
        for name, workers in WORKERS.items():
            label = f"{model.architecture}, {name}"
            parts[label] = partial(races.training, label, model, workers, floor)
    return Study(f"{kind}'s vocabulary and one epoch, times as fast as gensim", parts)
