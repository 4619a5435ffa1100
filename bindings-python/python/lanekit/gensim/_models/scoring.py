"""`Word2Vec.score` through lanekit."""

from collections.abc import Callable
from typing import Any

from lanekit._native import Scorer
from lanekit.gensim._models.errors import checking_model
from lanekit.gensim._models.paths import paths_of
from lanekit.gensim._models.threads import ThreadGroup, current_group


class _Scoring(ThreadGroup):
    """What the workers of one call share."""

    def __init__(self, model: Any) -> None:
        self.model = model
        with checking_model("score with"):
            self.scorer = Scorer(model, paths_of(model))
        super().__init__()


def score(stock: Callable[..., Any], model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Replaces the method."""
    if not model.hs or not len(model.wv):
        # gensim refuses such a model in its own words.
        return stock(model, *args, **kwargs)
    scoring = _Scoring(model)
    try:
        scores = stock(model, *args, **kwargs)
    finally:
        scoring.close()
    scoring.raise_if_failed()
    return scores


# These have the parameters of gensim's functions, which a subclass may pass by name.


def score_sentence_sg(stock: Callable[..., float], model: Any, sentence: Any, _work: Any) -> float:
    if scorer := _scorer_of(model):
        return scorer.score(skip_gram=True, sentence=sentence)
    return stock(model, sentence, _work)


def score_sentence_cbow(
    stock: Callable[..., float], model: Any, sentence: Any, _work: Any, _neu1: Any
) -> float:
    if scorer := _scorer_of(model):
        return scorer.score(skip_gram=False, sentence=sentence)
    return stock(model, sentence, _work, _neu1)


def _scorer_of(model: Any) -> Scorer | None:
    group = current_group()
    return group.scorer if isinstance(group, _Scoring) and group.model is model else None
