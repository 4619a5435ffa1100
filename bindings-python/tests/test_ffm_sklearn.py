"""The estimators among scikit-learn's tools, and the package without scikit-learn."""

import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import lanekit
from shop import bits, classifier, clicks, regressor, sales
from support import run_python


@pytest.fixture(scope="module", autouse=True)
def no_worker_is_left():
    yield
    get_reusable_executor(reuse=True).shutdown()


@pytest.mark.parametrize("name", ["FFMClassifier", "FFMRegressor"])
def test_check_estimator(name):
    results = check_estimator(getattr(lanekit, name)(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("first", ["imputer", "one-hot", "pandas", "polars"])
def test_pipelines(first):
    step = {
        "imputer": SimpleImputer(strategy="most_frequent"),
        "one-hot": make_column_transformer(
            (OneHotEncoder(), ["user", "item"]), remainder="passthrough", sparse_threshold=1
        ),
    }.get(first) or make_column_transformer(("passthrough", [0, 1, 2])).set_output(transform=first)
    pipeline = make_pipeline(step, classifier(epochs=20)).fit(*clicks(2000))
    assert pipeline.score(*clicks(seed=1)) > 0.72


def test_a_grid_search_on_two_processes_is_the_one_on_one():
    X, y = clicks()
    grid = {"latent_dim": np.array([2, 4]), "learning_rate": np.array([1e-4, 0.3])}
    one, two = (
        GridSearchCV(classifier(), grid, scoring="roc_auc", cv=2, n_jobs=jobs, error_score="raise")
        for jobs in (1, 2)
    )
    scores = [search.fit(X, y).cv_results_["mean_test_score"].tolist() for search in (one, two)]
    assert scores[0] == scores[1]
    assert two.best_params_["learning_rate"] == 0.3
    assert bits(one, X) == bits(two, X)


def test_cross_val_score_with_weights_on_two_processes():
    X, y = sales()
    arguments = {"cv": 2, "params": {"sample_weight": 1 + np.arange(len(y)) % 3}}
    one, two = (cross_val_score(regressor(epochs=20), X, y, n_jobs=n, **arguments) for n in (1, 2))
    assert one.tolist() == two.tolist()
    assert two.min() > 0.8


def test_a_clone_has_the_parameters_and_nothing_learnt():
    model = classifier(categorical=["user"], fields=["who", "what", "what"]).fit(*clicks())
    assert clone(model).get_params() == model.get_params()
    assert not hasattr(clone(model), "classes_")


def test_import_loads_only_numpy_and_the_estimators_ask_for_scikit_learn():
    code = """
import sys
from lanekit import *
import lanekit
print(*sorted(sys.modules.keys() & {"sklearn", "pandas", "polars", "scipy", "lanekit.ffm"}), "|")
sys.modules["sklearn"] = sys.modules["joblib"] = None
try:
    lanekit.FFMRegressor
except ModuleNotFoundError as error:
    print(error)
print(hasattr(lanekit, "FFM"))
"""
    assert run_python(code).splitlines() == [
        "|",
        "lanekit.FFMRegressor needs scikit-learn: pip install 'lanekit[sklearn]'",
        "False",
    ]
