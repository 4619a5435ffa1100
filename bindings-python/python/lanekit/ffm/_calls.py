"""Keeps a fit apart from the other calls on its model, whose encoding and weights it changes.

Of two calls that conflict, the later is refused. To wait could hang: a signal handler runs within
a fit, and may use the model, or join a thread that does.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from itertools import takewhile
from typing import Concatenate, ParamSpec, Protocol, TypeVar

Calls = dict[object, bool]
"""The calls under way, the oldest first, and whether each is a fit."""


class _Shared(Protocol):
    calls: Calls


_Model = TypeVar("_Model", bound=_Shared)
_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")
_Method = Callable[Concatenate[_Model, _Arguments], _Result]


def reads(method: _Method[_Model, _Arguments, _Result]) -> _Method[_Model, _Arguments, _Result]:
    """Marks a method that many threads may call at once."""
    return _guarded(method, is_fit=False)


def fits(method: _Method[_Model, _Arguments, _Result]) -> _Method[_Model, _Arguments, _Result]:
    """Marks a method that needs the model to itself."""
    return _guarded(method, is_fit=True)


def _guarded(
    method: _Method[_Model, _Arguments, _Result], is_fit: bool
) -> _Method[_Model, _Arguments, _Result]:
    @functools.wraps(method)
    def call(model: _Model, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        own = object()
        try:
            # Each of these two steps is atomic, so they need no lock.
            model.calls[own] = is_fit
            calls = model.calls.copy()
            earlier = [calls[it] for it in takewhile(lambda it: it is not own, calls)]
            if any(earlier) or (is_fit and earlier):
                raise RuntimeError(
                    f"the model is being {'fitted' if any(earlier) else 'used'} by a call that has "
                    "not returned, as in another thread; `partial_fit` needs it to itself"
                )
            return method(model, *args, **kwargs)
        finally:
            model.calls.pop(own, None)

    return call
