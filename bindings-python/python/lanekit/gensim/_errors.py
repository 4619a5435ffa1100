"""Brings errors to the caller's thread. gensim waits for ever for a thread that has raised."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def checking_model(verb: str) -> Iterator[None]:
    """Says who refused a model, since the code that the caller sees is all gensim's."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"lanekit cannot {verb} this model: {error}") from None


class Failure:
    """The first error among the threads of one call."""

    def __init__(self) -> None:
        self._errors: list[BaseException] = []

    @property
    def happened(self) -> bool:
        return bool(self._errors)

    def record(self, error: BaseException) -> None:
        self._errors.append(error)

    def guard(self, work: Callable[[], T], otherwise: T) -> T:
        """The result of `work`; or `otherwise`, if it fails or earlier work has."""
        if not self._errors:
            try:
                return work()
            except BaseException as error:  # noqa: BLE001 (a Rust panic is no Exception)
                self.record(error)
        return otherwise

    def raise_if_any(self) -> None:
        if self._errors:
            raise self._errors[0]
