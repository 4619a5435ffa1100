"""The wording of a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def checking_model(verb: str) -> Iterator[None]:
    """Says who refused a model, since the code that the caller sees is all gensim's."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"lanekit cannot {verb} this model: {error}") from None
