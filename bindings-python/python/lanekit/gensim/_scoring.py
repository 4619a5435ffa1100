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


def score_sentence(
    stock: Callable[..., float], model: Any, job: Any, *rest: Any, **named: Any
) -> float:
    """Replaces `score_sentence_sg` and `score_sentence_cbow`."""
    if not isinstance(job, _Job):
        return stock(model, job, *rest, **named)
    return job.failure.guard(lambda: job.scorer.score(job.sentence), 0.0)
