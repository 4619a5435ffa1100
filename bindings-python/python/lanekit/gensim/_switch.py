"""Puts lanekit's functions into gensim, and takes them out again."""

import functools
import importlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from lanekit.gensim._models import hooks, inference, kernels, producer, scoring, threads, training
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._vectors import analogies, vector_loading, vector_saving
from lanekit.gensim._vocab import raw_vocab, scan, subwords, tables, vocabulary

# These serve a call of CALLS that is under way, even after `disable`.
KERNELS = [
    *kernels.FUNCTIONS,
    Patch("word2vec.score_sentence_sg", scoring.score_sentence_sg),
    Patch("word2vec.score_sentence_cbow", scoring.score_sentence_cbow),
]
EPOCH_METHODS = [
    *kernels.METHODS,
    Patch("word2vec.Word2Vec._job_producer", training.read_guarded),
]
CALLS = [
    Patch("word2vec.Word2Vec.train", training.train),
    Patch("word2vec.Word2Vec.score", scoring.score),
]
# These need nothing else to stay in place.
PATCHES: list[Patch] = [
    *inference.PATCHES,
    *raw_vocab.PATCHES,
    *scan.PATCHES,
    *analogies.PATCHES,
    *vector_loading.PATCHES,
    *vector_saving.PATCHES,
    *vocabulary.PATCHES,
    *tables.PATCHES,
    *subwords.PATCHES,
    *producer.PATCHES,
]
OLDEST_GENSIM = (4, 3)

_lock = threading.RLock()
_enabled = False
# The calls of CALLS under way. They need the kernels to stay, even after `disable`.
_calls = 0
# What the replacements displaced, as (owner, name, original, replacement).
_displaced: list[tuple[object, str, object, object]] = []


def enable(*, share_negatives: bool = False) -> None:
    """Makes gensim's Word2Vec, FastText, Doc2Vec and KeyedVectors work through lanekit from now on.

    With `share_negatives`, several pairs of skip-gram use one set of negative samples. That is
    faster, but leaves gensim's random stream even with one worker.

    Raises `ImportError` if gensim is missing, or of a version that lanekit cannot serve.
    """
    global _enabled
    models = _import_gensim()
    with _lock:
        if not _displaced:
            _install(models)
        training.share_negatives = bool(share_negatives)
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
    paths = [patch.path for patch in (*KERNELS, *EPOCH_METHODS, *CALLS, *PATCHES)]
    paths += "word2vec.threading", "word2vec.Queue"
    if missing := [path for path in paths if not hasattr(*_place(models, path))]:
        raise ImportError(
            f"lanekit cannot serve this gensim {gensim.__version__}: "
            f"gensim.models has no {', '.join(missing)}",
            name="gensim",
        )
    return models


def _place(models: ModuleType, path: str) -> tuple[object, str]:
    """What has the attribute that a patch replaces, and its name."""
    *owners, name = path.split(".")
    owner: object = models
    for part in owners:
        owner = getattr(owner, part, None)
    return owner, name


def _install(models: ModuleType) -> None:
    module = models.word2vec
    _replace(module, "threading", threads.Threading(module.threading))
    _replace(module, "Queue", functools.partial(threads.new_queue, module.Queue))
    kinds: list[tuple[list[Patch], Callable[[Function, Function], Function]]] = [
        (KERNELS, lambda stock, function: hooks.Replacement(function, stock)),
        (EPOCH_METHODS, _always),
        (CALLS, _holding_kernels),
        (PATCHES, _stand_in),
    ]
    for patches, wrap in kinds:
        for path, function in patches:
            owner, name = _place(models, path)
            _replace(owner, name, wrap(getattr(owner, name), function))


def _always(stock: Function, function: Function) -> Function:
    @functools.wraps(stock)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return function(stock, *args, **kwargs)

    return wrapper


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


def _holding_kernels(stock: Function, method: Function) -> Function:
    @functools.wraps(stock)
    def wrapper(self: object, *args: Any, **kwargs: Any) -> Any:
        with _call() as enabled:
            if enabled:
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
