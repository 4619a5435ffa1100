"""The factorization machine as scikit-learn's estimators."""

from __future__ import annotations

import functools
import sys
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from numbers import Integral
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d

from lanekit.ffm._encoding import Categories, TableEncoding
from lanekit.ffm._model import DEFAULTS, Labelled, Model, Path, is_path
from lanekit.ffm._reports import Display, Report

_PARAMETERS = """
    X is a DataFrame of pandas or polars, an array, a sparse matrix, or the path of a libffm file.
    Each column is a field. Strings, categories and booleans are features, and numbers and times
    are blends of the nearest quantiles. Missing values and unseen categories need no care.

    Parameters
    ----------
    latent_dim : int
        The length of each latent vector. It costs as much as the next multiple of 4.
    epochs : int
        The most passes of `fit`.
    learning_rate : float
        AdaGrad's rate.
    lambda_linear, lambda_latent : float
        The L2 penalties.
    normalize : bool
        Whether each example is scaled to a norm of about 1.
    shuffle : bool
        Whether each pass takes the examples in a new random order.
    patience : int
        `fit` stops after this many passes without a new best `metric`, and keeps the best pass.
        0 never stops.
    metric : {"loss", "auc", "rmse"}
        What early stopping watches.
    validation_fraction : float
        The share of the rows that `fit` holds out if it has no `eval_set`, provided that it comes
        to 20 rows.
    min_count : int
        A feature gets weights only if it occurs this often in one call.
    categorical : list of names or positions, optional
        Columns of numbers, such as ids, that are categories.
    fields : list, optional
        The field of each column, by any names, so that several columns can share one.
    memory_limit : int
        The most bytes that the model may take while it is fitted.
    buffer_size : int
        The most bytes of a libffm file's examples that are in memory.
    n_jobs : int or None
        The threads, which change no bit. -1 is every CPU, and None `lanekit.get_num_threads()`.
    random_state : int, RandomState or None
        Seeds the first weights, the order, and which rows are held out.
    verbose : bool
        Whether fitting writes a bar, and a line for each epoch, to stderr.

    Attributes
    ----------
    n_iter_ : int
        The epochs that made the weights.
    history_ : list of dict
        The losses and scores of each epoch of the latest `fit` or `partial_fit`.
    n_features_in_, feature_names_in_
        The columns of fitting.
"""

_OWN_PARAMETERS = {"categorical", "fields", "n_jobs", "random_state", "verbose"}
"""The others are the native model's settings."""


class _FFM(BaseEstimator):  # type: ignore[misc]
    _objective: ClassVar[str]
    _model: Model

    def __init__(
        self,
        *,
        latent_dim: int = DEFAULTS["latent_dim"],
        epochs: int = DEFAULTS["epochs"],
        learning_rate: float = DEFAULTS["learning_rate"],
        lambda_linear: float = DEFAULTS["lambda_linear"],
        lambda_latent: float = DEFAULTS["lambda_latent"],
        normalize: bool = True,
        shuffle: bool = True,
        patience: int = DEFAULTS["patience"],
        metric: str = "loss",
        validation_fraction: float = DEFAULTS["validation_fraction"],
        min_count: int = 1,
        categorical: Sequence[Hashable] | None = None,
        fields: Any = None,
        memory_limit: int = 8 << 30,
        buffer_size: int = 256 << 20,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = 1,
        verbose: bool = False,
    ) -> None:
        self.latent_dim = latent_dim
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.lambda_linear = lambda_linear
        self.lambda_latent = lambda_latent
        self.normalize = normalize
        self.shuffle = shuffle
        self.patience = patience
        self.metric = metric
        self.validation_fraction = validation_fraction
        self.min_count = min_count
        self.categorical = categorical
        self.fields = fields
        self.memory_limit = memory_limit
        self.buffer_size = buffer_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, eval_set: Any = None) -> Self:
        """Fits afresh. After an error or Ctrl-C, the estimator is as it was.

        `eval_set` is what early stopping watches: `(X, y)`, `(X, y, sample_weight)`, or the path of
        a libffm file.
        """
        return self._train(None, _labelled(X, y, sample_weight), eval_set, more_epochs=None)

    def save(self, path: Path, *, checkpoint: bool = False) -> None:
        """Writes the model and its encoding in the C library's format.

        A checkpoint has AdaGrad's sums too, so that `partial_fit` goes on exactly as it would here.
        """
        self._fitted().save(path, checkpoint)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model that `save`, the shell's command or the C library wrote."""
        model = Model.load(path)
        settings, encoding = model.settings, model.encoding
        if (objective := settings.pop("objective")) != cls._objective:
            raise ValueError(f"{path} holds a model for {objective}, so it is no {cls.__name__}")
        del settings["workers"]
        settings["random_state"] = settings.pop("seed")
        if isinstance(encoding, TableEncoding):
            kinds = zip(encoding.names or range(encoding.width), encoding.columns, strict=True)
            settings["categorical"] = [it for it, kind in kinds if isinstance(kind, Categories)]
        if encoding is not None and not np.array_equal(encoding.fields, np.arange(encoding.width)):
            settings["fields"] = np.asarray(encoding.fields).tolist()
        return cls(**settings)._adopt(model, history=[])

    def _train(
        self,
        model: Model | None,
        training: Labelled,
        eval_set: Any,
        more_epochs: int | None,
        classes: Any = None,
    ) -> Self:
        settings = self._settings()
        if model is None:
            names = self.categorical
            categorical = [names] if isinstance(names, str) else () if names is None else names
            model = Model.new(settings, training, categorical, self.fields, classes)
        history = []
        display = (
            Display(model.classes is not None, more_epochs or self.epochs, *[sys.stderr] * 2)
            if self.verbose
            else None
        )

        def listen(report: Report) -> None:
            if report.epoch_done:
                scores = {name: getattr(report, name) for name in Report._fields[-4:]}
                history.append({name: it for name, it in scores.items() if it is not None})
            if display is not None:
                display(report)

        with display or nullcontext():
            model.train(settings, training, _validation(eval_set), more_epochs, listen)
        return self._adopt(model, history)

    def _adopt(self, model: Model, history: list[dict[str, float]]) -> Self:
        self._model, self.n_iter_, self.history_ = model, model.native.epoch_count, history
        for name in vars(self).keys() & {"n_features_in_", "feature_names_in_"}:
            delattr(self, name)
        if model.encoding is not None:
            self.n_features_in_ = model.encoding.width
            if model.encoding.names is not None:
                self.feature_names_in_ = np.array(model.encoding.names, dtype=object)
        if model.classes is not None:
            self.classes_ = model.classes
        return self

    def _settings(self) -> dict[str, Any]:
        settings = {k: v for k, v in self.get_params().items() if k not in _OWN_PARAMETERS}
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        elif not 0 <= int(seed) < 2**64:
            raise ValueError(f"`random_state` is {seed}; it must be from 0 to 2**64 - 1")
        return {**settings, "objective": self._objective, "seed": seed, "workers": self._workers()}

    def _workers(self) -> int:
        if self.n_jobs is None:
            return 0
        if not isinstance(self.n_jobs, Integral) or self.n_jobs == 0:
            raise ValueError(f"`n_jobs` is {self.n_jobs!r}; it must be an integer other than 0")
        jobs = self.n_jobs if self.n_jobs > 0 else _cpu_count() + 1 + self.n_jobs
        return min(max(int(jobs), 1), _MOST_WORKERS)

    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


_MOST_WORKERS = 1024
_cpu_count = functools.cache(joblib.cpu_count)


class FFMClassifier(ClassifierMixin, _FFM):  # type: ignore[misc]
    __doc__ = f"A field-aware factorization machine for labels of any two values.\n{_PARAMETERS}"
    __module__ = "lanekit"
    _objective = "classification"

    def partial_fit(
        self, X: Any, y: Any = None, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """Takes one pass over more rows, whose new categories get weights too.

        The first call needs `classes`, unless its labels have both. It also places the quantiles.
        """
        model = getattr(self, "_model", None)
        if model is not None and classes is not None and set(classes) != set(self.classes_):
            raise ValueError(f"`classes` is {classes}, but the model has {self.classes_.tolist()}")
        return self._train(model, _labelled(X, y, sample_weight), None, 1, classes)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The log-odds of `classes_[1]`."""
        return self._fitted().respond(X, self._workers()).astype(np.float64)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probabilities of `classes_`, in a row for each example."""
        second = self._fitted().predict(X, self._workers())
        return np.column_stack([1 - second, second])

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier class."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class FFMRegressor(RegressorMixin, _FFM):  # type: ignore[misc]
    __doc__ = f"A field-aware factorization machine for numbers of any scale.\n{_PARAMETERS}"
    __module__ = "lanekit"
    _objective = "regression"

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Takes one pass over more rows, whose new categories get weights too.

        The first call places the quantiles.
        """
        return self._train(getattr(self, "_model", None), _labelled(X, y, sample_weight), None, 1)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The expected label."""
        return self._fitted().predict(X, self._workers())


def _labelled(X: Any, y: Any = None, sample_weight: Any = None) -> Labelled:
    if y is not None and np.ndim(y := np.asarray(y)) == 2 and y.shape[1] == 1:
        y = column_or_1d(y, warn=True)
    return Labelled(X, y, sample_weight)


def _validation(eval_set: Any) -> Labelled | None:
    # XGBoost and LightGBM take a list of sets.
    if isinstance(eval_set, list) and len(eval_set) == 1:
        eval_set = eval_set[0]
    if eval_set is None or is_path(eval_set):
        return eval_set and Labelled(eval_set)
    is_one_set = isinstance(eval_set, tuple | list) and len(eval_set) in (2, 3)
    if is_one_set and not isinstance(eval_set[0], tuple):
        return _labelled(*eval_set)
    raise ValueError("`eval_set` must be one set: (X, y), (X, y, sample_weight) or a path")
