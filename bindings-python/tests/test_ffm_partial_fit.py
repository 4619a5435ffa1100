"""Learning a part at a time."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.exceptions import NotFittedError

import lanekit
from shop import (
    ONE_HOT_FIELDS,
    bits,
    classifier,
    clicks,
    columns,
    one_hot,
    regressor,
    sales,
    state,
    write_libffm,
)

X, Y = clicks()
LATER, LATER_Y = clicks(seed=1)
LATER["user"] = LATER["user"].replace("u0", "new")
TEST, SCORES = sales(seed=99)


def streamed(model, parts=12):
    for seed in range(1, 1 + parts):
        model.partial_fit(*sales(500, seed))
    return model


def test_parts_add_up():
    model = streamed(regressor())
    assert (model.n_iter_, len(model.history_)) == (12, 1)
    last_alone = regressor().partial_fit(*sales(500, 12))
    assert model.score(TEST, SCORES) > last_alone.score(TEST, SCORES) > 0.9


def test_new_categories_are_learnt_and_old_ones_kept():
    model = regressor()
    for cities, y in (["a", "b"], [10, 30]), (["c", "b", "d"], [0, 30, 40]):
        for _ in range(5):
            model.partial_fit([[city] for city in cities] * 100, y * 100)
    found = model.predict([["a"], ["b"], ["c"], ["d"]])
    assert found == pytest.approx([10, 30, 0, 40], abs=4)


def test_a_first_part_with_one_class_needs_the_classes():
    words = np.array(["no", "yes"])[Y]
    with pytest.raises(ValueError, match=r"only one class, 'yes'.* `classes`"):
        classifier().partial_fit(X[Y == 1], words[Y == 1])
    model = classifier().partial_fit(X[Y == 1], words[Y == 1], classes=["yes", "no"])
    for _ in range(10):
        model.partial_fit(X, words)
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.score(X, words) > 0.8
    with pytest.raises(ValueError, match=r"`classes` is \[0, 1\], but the model has \['no', 'yes'"):
        model.partial_fit(X, words, classes=np.array([0, 1]))


@pytest.mark.parametrize("first", ["missing", "constant", "cheap", "one row"])
def test_a_poor_first_part_does_no_lasting_harm(first):
    table, y = sales(500)
    kept = {"cheap": table["price"] < 10, "one row": table.index == 0}.get(first, slice(None))
    if first == "missing":
        table = table.assign(user=np.nan, price=None)
    elif first == "constant":
        table = table.assign(price=0)
    model = streamed(regressor().partial_fit(table[kept], y[kept]))
    assert model.score(TEST, SCORES) > 0.93


def test_parts_like_the_first_add_no_knots():
    model = streamed(regressor(), 1)
    before = columns(model)["price"]
    streamed(model).partial_fit(TEST[:1].assign(price=1e30), SCORES[:1])
    assert columns(model)["price"] == before


def test_a_regression_can_start_with_one_label():
    model = regressor().partial_fit(TEST[:1], SCORES[:1] + 1e9)
    for seed in range(12):
        table, y = sales(500, seed)
        model.partial_fit(table, y + 1e9)
    assert model.score(TEST, SCORES + 1e9) > 0.9


def test_a_checkpoint_and_a_pickle_go_on_with_the_same_bits(tmp_path):
    model = classifier().fit(X, Y)
    model.save(tmp_path / "checkpoint", checkpoint=True)
    model.save(tmp_path / "plain")
    checkpoint, plain = (
        lanekit.FFMClassifier.load(tmp_path / it) for it in ("checkpoint", "plain")
    )
    pickled, before = pickle.loads(pickle.dumps(model)), model.score(LATER, LATER_Y)
    for it in model, checkpoint, plain, pickled:
        it.partial_fit(LATER, LATER_Y).partial_fit(LATER, LATER_Y)
    assert state(checkpoint) == state(pickled) == state(model) != state(plain)
    assert plain.n_iter_ == 7
    assert plain.score(LATER, LATER_Y) > before


@pytest.mark.parametrize(
    ("settings", "table", "y", "text"),
    [
        ({}, LATER, LATER_Y * 2, "the label 2 is neither"),
        ({}, LATER.assign(price="free"), LATER_Y, "column 'price' must hold numbers"),
        ({}, LATER[["user"]], LATER_Y, "X lacks"),
        ({"learning_rate": 1e9}, LATER.assign(price=-LATER["price"]), LATER_Y, "`learning_rate`"),
        ({"latent_dim": 8}, LATER, LATER_Y, "`latent_dim` is 8; it must be 4"),
        ({"normalize": False}, LATER, LATER_Y, "`normalize` cannot change"),
        ({"memory_limit": 100}, LATER, LATER_Y, "`memory_limit`"),
    ],
)
def test_a_failed_call_changes_nothing(settings, table, y, text):
    model, twin = classifier().fit(X, Y), classifier().fit(X, Y)
    with pytest.raises(ValueError, match=text):
        model.set_params(**settings).partial_fit(table, y)
    assert state(model) == state(twin)
    model.set_params(**twin.get_params())
    assert state(model.partial_fit(LATER, LATER_Y)) == state(twin.partial_fit(LATER, LATER_Y))


def test_a_failed_call_leaves_the_saved_settings(tmp_path):
    model = classifier().fit(X, Y)
    with pytest.raises(ValueError, match="`learning_rate`"):
        model.set_params(learning_rate=1e9).partial_fit(LATER, LATER_Y)
    model.save(tmp_path / "model")
    assert lanekit.FFMClassifier.load(tmp_path / "model").learning_rate == 0.2


def test_a_failed_call_leaves_a_sparse_columns_scale_open():
    matrix, y = one_hot()
    without = matrix @ scipy.sparse.diags_array([1.0] * 12 + [0.0])
    model = classifier(fields=ONE_HOT_FIELDS).partial_fit(without, y)
    before = state(model)
    with pytest.raises(ValueError, match="`memory_limit`"):
        model.set_params(memory_limit=100).partial_fit(matrix * 1e6, y)
    assert state(model) == before


def test_an_empty_part_is_skipped():
    model = classifier().partial_fit(X[:0], Y[:0], classes=[0, 1])
    with pytest.raises(NotFittedError):
        model.predict(X)
    before = state(model.partial_fit(X, Y))
    assert state(model.partial_fit(X[:0], pd.Series([])).partial_fit([], [])) == before
    with pytest.raises(ValueError, match=r"y has the shape \(0,\)"):
        model.partial_fit(X, [])


def test_files_go_on_as_their_matrices_do(tmp_path):
    of_files, of_matrices = classifier(), classifier(fields=ONE_HOT_FIELDS)
    for seed in range(3):
        matrix, y = one_hot(seed=seed)
        of_files.partial_fit(path := write_libffm(tmp_path / "part", matrix, y))
        of_matrices.partial_fit(matrix, y)
    assert bits(of_files, path) == bits(of_matrices, matrix)


def test_fit_starts_afresh():
    model = classifier().partial_fit(LATER, LATER_Y)
    assert state(model.fit(X, Y)) == state(classifier().fit(X, Y))
