"""Saved models and pickles."""

import copy
import json
import pickle
from datetime import date
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.exceptions import NotFittedError

import lanekit
from shop import (
    ONE_HOT_FIELDS,
    attachment,
    bits,
    classifier,
    clicks,
    one_hot,
    regressor,
    sales,
    saved,
    state,
    tensor_bytes,
    write_libffm,
)

X, Y = clicks()


@pytest.fixture(params=["table", "array", "sparse", "file", "regression"])
def case(request, tmp_path):
    """A fitted estimator, and rows for it."""
    settings = {"metric": "rmse", "min_count": 2, "shuffle": False, "random_state": 2**63}
    model, data = {
        "table": (classifier(normalize=False, fields=[0, 1, 0], **settings), (X, Y == 1)),
        "array": (classifier(validation_fraction=0.3), (X.to_numpy(), Y)),
        "sparse": (classifier(fields=ONE_HOT_FIELDS), (one_hot()[0] * 100, Y)),
        "file": (classifier(), (write_libffm(tmp_path / "rows", *one_hot()),)),
        "regression": (regressor(latent_dim=3), (X, sales()[1] / 3 + 1e9)),
    }[request.param]
    return model.fit(*data), data


def test_save_and_load_lose_nothing(case, tmp_path):
    model, data = case
    model.save(tmp_path / "model")
    loaded = type(model).load(str(tmp_path / "model"))
    assert bits(loaded, data[0]) == bits(model, data[0])
    assert loaded.predict(data[0]).tobytes() == model.predict(data[0]).tobytes()
    assert vars(loaded).keys() == vars(model).keys()
    ours = {"n_jobs": None, "categorical": None}
    assert loaded.get_params() | ours == model.get_params() | ours
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model").read_bytes()
    assert tensor_bytes(loaded.fit(*data)) == tensor_bytes(model)


def test_a_pickle_and_a_deep_copy_lose_nothing_and_share_nothing(case):
    model, data = case
    before = state(model)
    for other in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert (state(other), other.get_params()) == (before, model.get_params())
        assert bits(other, data[0]) == bits(model, data[0])
        assert state(other.partial_fit(*data)) != before == state(model)


def test_the_file_predicts_as_the_manual_says():
    model = classifier(fields=[0, 1, 0]).fit(X, Y)
    tensors, table = saved(model), attachment(model)["table"]
    rows = {feature: row for row, feature in enumerate(tensors["features"])}
    users, items, prices = table["columns"]
    for (user, item, price), found in zip(X[:20].values, model.decision_function(X), strict=False):
        entries = [(0, users["categories"][user], 1), (1, items["categories"][item], 1)]
        for feature, peak in zip(prices["features"], np.eye(len(prices["knots"])), strict=True):
            entries.append((0, feature, np.interp(price, prices["knots"], peak)))
        entries = [(field, rows[feature], x / np.sqrt(3)) for field, feature, x in entries]
        wanted = tensors["intercept"] + sum(tensors["linear"][i] * x for _, i, x in entries)
        for (f, i, x), (g, j, z) in combinations(entries, 2):
            wanted += x * z * tensors["latent"][i, g] @ tensors["latent"][j, f]
        assert found == pytest.approx(wanted, abs=1e-5)


def test_classes_that_json_lacks_can_only_be_pickled(tmp_path):
    classes = [date(2020, 1, 1), date(2021, 1, 1)]
    model = classifier().fit(X, [classes[bit] for bit in Y])
    assert pickle.loads(pickle.dumps(model)).classes_.tolist() == classes
    with pytest.raises(TypeError, match=r"of the type date\. Pickle the model"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_refusals(tmp_path):
    path = tmp_path / "model"
    with pytest.raises(NotFittedError):
        classifier().save(path)
    with pytest.raises(FileNotFoundError, match="model"):
        lanekit.FFMClassifier.load(path)
    classifier().fit(X, Y).save(path)
    with pytest.raises(ValueError, match="a model for classification, so it is no FFMRegressor"):
        lanekit.FFMRegressor.load(path)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (b'{"version":1', b'{"version":2', "its version is 2, from a later release"),
        (b'"columns"', b'"colunms"', "it lacks 'columns'"),
        (b'"fields":[0,1,2]', b'"fields":[0,1]  ', "its names, fields and columns differ"),
        (b'"knots":[0.', b'"knots":[99', "the knots of a column must rise"),
        (b'"classes":{', b'"classes":[', "Expecting"),
    ],
)
def test_a_damaged_encoding(tmp_path, old, new, text):
    classifier().fit(X, Y).save(path := tmp_path / "model")
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(ValueError, match=f"model: the encoding .* is unreadable: {text}"):
        lanekit.FFMClassifier.load(path)


# These files stand for those that users keep, and every release must open them. Never write them
# again, nor what they are recorded to predict.
STORED = Path(__file__).parent / "data"
TABLE = pd.DataFrame(
    {
        "user": ["u0", "u3", "unseen", None],
        "item": [1, 2, 5, 77],
        "price": [12.5, np.nan, 1e9, 300],
        "day": pd.to_datetime(["2024-01-05 12:00", "2024-02-01 00:00", None, "1999-01-01 00:00"]),
        "member": [True, False, None, True],
        "blank": [None, 1, None, 2],
    }
)
MATRIX = scipy.sparse.csr_array([[1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 700], [0] * 12 + [125]])


@pytest.mark.parametrize("source", ["pickle", "safetensors"])
def test_stored_models(source):
    if source == "pickle":
        of_table, of_matrix = pickle.loads((STORED / "ffm.pickle").read_bytes())
    else:
        of_table = lanekit.FFMClassifier.load(STORED / "ffm-table.safetensors")
        of_matrix = lanekit.FFMRegressor.load(STORED / "ffm-sparse.safetensors")
    recorded = json.loads((STORED / "ffm-predictions.json").read_text())
    # A CPU without a fused multiply-add rounds in its own way.
    assert of_table.decision_function(TABLE) == pytest.approx(recorded["table"], abs=1e-5)
    assert of_matrix.predict(MATRIX) == pytest.approx(recorded["sparse"], abs=1e-4, rel=0)
    assert of_table.classes_.tolist() == ["no", "yes"]
    assert of_table.get_params()["latent_dim"] == 2
    assert of_table.partial_fit(TABLE, ["no", "yes"] * 2).n_iter_ == 6
    assert of_matrix.partial_fit(MATRIX, [1e9, 1e9]).n_iter_ == 6
