"""`Word2Vec.score` through lanekit."""

from collections.abc import Callable, Hashable, Iterable
from inspect import BoundArguments
from typing import Any, NamedTuple

from lanekit._native import Scorer
from lanekit.gensim._errors import Failure, checking_model
from lanekit.gensim._paths import paths_of


class _Job(NamedTuple):
    """What gensim carries to a worker in place of a sentence."""

    sentence: Iterable[Hashable]
    scorer: Scorer
    failure: Failure

    def score(self, skip_gram: bool) -> float:
        return self.failure.guard(lambda: self.scorer.score(skip_gram, self.sentence), 0.0)


def score(stock: Callable[..., Any], call: BoundArguments) -> Any:
    """Replaces the method."""
    model, failure = call.arguments["self"], Failure()
    # gensim refuses any other model in its own words.
    if model.hs and len(model.wv):
        with checking_model("score with"):
            scorer = Scorer(model, paths_of(model))
        sentences = call.arguments["sentences"]
        call.arguments["sentences"] = (_Job(sentence, scorer, failure) for sentence in sentences)
    scores = stock(*call.args, **call.kwargs)
    failure.raise_if_any()
    return scores


# These have the parameters of gensim's functions, which a subclass may pass by name.


def score_sentence_sg(stock: Callable[..., float], model: Any, sentence: Any, _work: Any) -> float:
    if isinstance(sentence, _Job):
        return sentence.score(skip_gram=True)
    return stock(model, sentence, _work)


def score_sentence_cbow(
    stock: Callable[..., float], model: Any, sentence: Any, _work: Any, _neu1: Any
) -> float:
    if isinstance(sentence, _Job):
        return sentence.score(skip_gram=False)
    return stock(model, sentence, _work, _neu1)
