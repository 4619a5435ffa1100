"""The factorization machine as scikit-learn's estimators."""

from __future__ import annotations

import functools
import sys
from collections.abc import Hashable, Iterable, Sequence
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
from lanekit.ffm._labels import as_array
from lanekit.ffm._model import DEFAULTS, Labelled, Model, Path, is_empty, is_path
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
        training, validation = _labelled(X, y, sample_weight), _validation(eval_set)
        return self._train(self._new_model(training), training, validation)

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
        # The model has 32-bit floats, so 0.2 would come back as 0.20000000298.
        settings |= {k: float(str(np.float32(v))) for k, v in settings.items() if type(v) is float}
        if isinstance(encoding, TableEncoding):
            kinds = zip(encoding.names or range(encoding.width), encoding.columns, strict=True)
            settings["categorical"] = [it for it, kind in kinds if isinstance(kind, Categories)]
        if encoding is not None and not np.array_equal(encoding.fields, np.arange(encoding.width)):
            settings["fields"] = np.asarray(encoding.fields).tolist()
        return cls(**settings)._adopt(model, model.native.epoch_count, history=[])

    def _new_model(self, training: Labelled, classes: Any = None) -> Model:
        names: Any = () if self.categorical is None else self.categorical
        is_one = isinstance(names, str) or not isinstance(names, Iterable)
        categorical = [names] if is_one else list(names)
        return Model.new(self._settings(), training, categorical, self.fields, classes)

    def _continue(self, training: Labelled, classes: Any = None) -> Self:
        if is_empty(training):
            return self
        model = self._model if hasattr(self, "_model") else self._new_model(training, classes)
        if classes is not None:
            given, own = as_array(classes).tolist(), np.asarray(model.classes).tolist()
            if set(given) != set(own):
                raise ValueError(f"`classes` is {given}, but the model has {own}")
        return self._train(model, training, more_epochs=1)

    def _train(
        self,
        model: Model,
        training: Labelled,
        validation: Labelled | None = None,
        more_epochs: int | None = None,
    ) -> Self:
        history = []
        is_classifier, epochs = model.classes is not None, more_epochs or self.epochs
        display = Display(is_classifier, epochs, sys.stderr, sys.stderr) if self.verbose else None

        def listen(report: Report) -> None:
            if report.epoch_done:
                history.append(report.scores())
            if display is not None:
                display(report)

        settings = {**self._settings(), "seed": self._seed()}
        with display or nullcontext():
            epoch_count = model.train(settings, training, validation, more_epochs, listen)
        return self._adopt(model, epoch_count, history)

    def _adopt(self, model: Model, epoch_count: int, history: list[dict[str, float]]) -> Self:
        self._model, self.n_iter_, self.history_ = model, epoch_count, history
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
        """The native model's, but for the seed."""
        settings = {k: v for k, v in self.get_params().items() if k not in _OWN_PARAMETERS}
        return {**settings, "objective": self._objective, "workers": self._workers()}

    def _seed(self) -> int:
        seed = self.random_state
        if not isinstance(seed, Integral):
            if not isinstance(seed, np.random.RandomState | None):
                raise TypeError(
                    f"`random_state` is {seed!r}; it must be an integer, a RandomState or None"
                )
            return int(check_random_state(seed).randint(2**31 - 1))
        if not 0 <= int(seed) < 2**64:
            raise ValueError(f"`random_state` is {seed}; it must be from 0 to 2**64 - 1")
        return int(seed)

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

        The first call needs `classes`, unless its labels have both. An empty part is skipped.
        """
        return self._continue(_labelled(X, y, sample_weight), classes)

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

        An empty part is skipped.
        """
        return self._continue(_labelled(X, y, sample_weight))

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The expected label."""
        return self._fitted().predict(X, self._workers())


def _labelled(X: Any, y: Any = None, sample_weight: Any = None) -> Labelled:
    if y is not None and (y := as_array(y)).ndim == 2 and y.shape[1] == 1:
        y = column_or_1d(y, warn=True)
    return Labelled(X, y, sample_weight)


def _validation(eval_set: Any) -> Labelled | None:
    # XGBoost and LightGBM take a list of sets.
    if isinstance(eval_set, list) and len(eval_set) == 1:
        eval_set = eval_set[0]
    if eval_set is None:
        return None
    if is_path(eval_set):
        return Labelled(eval_set)
    is_one_set = isinstance(eval_set, tuple | list) and len(eval_set) in (2, 3)
    if is_one_set and not isinstance(eval_set[0], tuple) and not is_path(eval_set[0]):
        return _labelled(*eval_set)
    raise ValueError("`eval_set` must be one set: (X, y), (X, y, sample_weight) or a path")
