"""Puts lanekit's functions into gensim, and takes them out again."""

import functools
import importlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from lanekit.gensim import (
    _analogies,
    _hooks,
    _scoring,
    _threads,
    _training,
    _vector_loading,
    _vector_saving,
    _vocabulary,
)
from lanekit.gensim._patches import Function, Patch

# Each replacement takes gensim's own function as its first argument.
KERNELS: dict[str, Function] = {
    "train_batch_sg": _training.train_batch_sg,
    "train_batch_cbow": _training.train_batch_cbow,
    "train_epoch_sg": functools.partial(_training.train_epoch, skip_gram=True),
    "train_epoch_cbow": functools.partial(_training.train_epoch, skip_gram=False),
    "score_sentence_sg": _scoring.score_sentence_sg,
    "score_sentence_cbow": _scoring.score_sentence_cbow,
}
METHODS: dict[str, Function] = {
    "train": _training.train,
    "score": _scoring.score,
}
PATCHES: list[Patch] = [
    *_analogies.PATCHES,
    *_vector_loading.PATCHES,
    *_vector_saving.PATCHES,
    *_vocabulary.PATCHES,
]
OLDEST_GENSIM = (4, 3)

_lock = threading.RLock()
_enabled = False
# The calls of METHODS under way. They need the kernels to stay, even after `disable`.
_calls = 0
# What the replacements displaced, as (owner, name, original, replacement).
_displaced: list[tuple[object, str, object, object]] = []


def enable(*, share_negatives: bool = False) -> None:
    """Makes each later `train` and `score` of a gensim `Word2Vec` run through lanekit.

    With `share_negatives`, several pairs of skip-gram use one set of negative samples. That is
    faster, but leaves gensim's random stream even with one worker.

    Raises `ImportError` if gensim is missing, or of a version that lanekit cannot serve.
    """
    global _enabled
    models = _import_gensim()
    with _lock:
        if not _displaced:
            _install(models)
        _training.share_negatives = bool(share_negatives)
        _enabled = True


def disable() -> None:
    """Restores gensim. A call that is under way finishes through lanekit."""
    global _enabled
    with _lock:
        _enabled = False
        _restore_if_idle()


def is_enabled() -> bool:
    """Whether the next `train` or `score` will run through lanekit."""
    return _enabled


def _import_gensim() -> ModuleType:
    oldest = ".".join(map(str, OLDEST_GENSIM))
    needs = f"lanekit.gensim needs gensim {oldest} or a later 4.x"
    try:
        gensim = importlib.import_module("gensim")
    except ImportError as error:
        raise ImportError(f"{needs}, which cannot be imported: {error}", name="gensim") from error
    version = tuple(int(part) for part in gensim.__version__.split(".")[:2] if part.isdecimal())
    if not OLDEST_GENSIM <= version < (5,):
        raise ImportError(f"{needs}, but found {gensim.__version__}", name="gensim")
    models: ModuleType = gensim.models
    hooks = [*KERNELS, "threading", "Queue"]
    if missing := [name for name in hooks if not hasattr(models.word2vec, name)]:
        raise ImportError(
            f"lanekit cannot serve this gensim {gensim.__version__}: "
            f"gensim.models.word2vec has no {', '.join(missing)}",
            name="gensim",
        )
    return models


def _install(models: ModuleType) -> None:
    module = models.word2vec
    for name, kernel in KERNELS.items():
        _replace(module, name, _hooks.Replacement(kernel, getattr(module, name)))
    _replace(module, "threading", _threads.Threading(module.threading))
    _replace(module, "Queue", functools.partial(_threads.new_queue, module.Queue))
    # Like the kernels, this serves a call that is under way even after `disable`.
    job_producer = models.Word2Vec._job_producer

    @functools.wraps(job_producer)
    def guarded(self: object, *args: Any, **kwargs: Any) -> Any:
        return _training.read_guarded(job_producer, self, *args, **kwargs)

    _replace(models.Word2Vec, "_job_producer", guarded)
    # These inherit from Word2Vec, but have kernels of their own.
    others = (models.Doc2Vec, models.FastText)
    for name, method in METHODS.items():
        _replace(models.Word2Vec, name, _wrap(getattr(models.Word2Vec, name), method, others))
    for path, function in PATCHES:
        *owners, name = path.split(".")
        owner = functools.reduce(getattr, owners, models)
        _replace(owner, name, _stand_in(getattr(owner, name), function))


def _stand_in(stock: Function, function: Function) -> Function:
    @functools.wraps(stock)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return function(stock, *args, **kwargs) if _enabled else stock(*args, **kwargs)

    return wrapper


def _replace(owner: object, name: str, replacement: object) -> None:
    _displaced.append((owner, name, getattr(owner, name), replacement))
    setattr(owner, name, replacement)


def _restore_if_idle() -> None:
    while _displaced and not _enabled and not _calls:
        owner, name, original, replacement = _displaced.pop()
        # Someone else's later wrapper stays. Ours, inside it, passes calls on while disabled.
        if getattr(owner, name, None) is replacement:
            setattr(owner, name, original)


def _wrap(stock: Function, method: Function, others: tuple[type, ...]) -> Function:
    @functools.wraps(stock)
    def wrapper(self: object, *args: Any, **kwargs: Any) -> Any:
        with _call() as enabled:
            if enabled and not isinstance(self, others):
                return method(stock, self, *args, **kwargs)
            return stock(self, *args, **kwargs)

    return wrapper


@contextmanager
def _call() -> Iterator[bool]:
    """Keeps the kernels in place, and tells whether the call may use them."""
    global _calls
    with _lock:
        _calls += 1
        enabled = _enabled
    try:
        yield enabled
    finally:
        with _lock:
            _calls -= 1
            _restore_if_idle()
