"""Arrays, lists, sparse matrices and libffm files."""

import copy
import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from scipy.special import expit

import lanekit
from shop import (
    ONE_HOT_FIELDS,
    bits,
    classifier,
    clicks,
    one_hot,
    regressor,
    saved,
    write_libffm,
)

MATRIX, Y = one_hot()


def fit(X, y=Y, **arguments):
    return classifier(fields=ONE_HOT_FIELDS).fit(X, y, **arguments)


def test_arrays_and_lists_are_tables():
    array = np.random.default_rng(0).integers(0, 50, (len(Y), 3))
    wanted = bits(classifier().fit(pd.DataFrame(array), Y), array)
    views = [np.asfortranarray(array), np.repeat(array, 2, axis=1)[:, ::2], array.astype(">f4")]
    for X in [array.astype(np.uint8), array.tolist(), tuple(map(tuple, array)), *views]:
        assert bits(classifier().fit(X, Y), X) == wanted


def test_a_list_keeps_the_type_of_each_value():
    X = clicks()[0].assign(user=2**60 + np.arange(len(Y)) % 6)
    for table in X, X[["user", "price"]]:
        rows = list(table.itertuples(index=False))
        model = classifier(categorical=[0])
        assert bits(model.fit(rows, Y), rows) == bits(model.fit(table, Y), table)


def test_masked_values_are_missing():
    masked = np.ma.masked_greater(np.random.default_rng(0).normal(size=(len(Y), 2)), 1)
    model = classifier().fit(masked, Y)
    assert bits(model, masked) == bits(model, masked.filled(np.nan)) != bits(model, masked.data)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_every_sparse_format(layout, kind):
    X = getattr(scipy.sparse, f"{layout}_{kind}")(MATRIX.astype(np.float32))
    assert bits(fit(X), X) == bits(fit(MATRIX), MATRIX)


def untidy():
    """`MATRIX` with each entry in two halves, in falling order, and with a stored 0."""
    rows = [
        (np.r_[it.indices[::-1], it.indices, 0], np.r_[it.data[::-1] / 2, it.data / 2, 0])
        for it in scipy.sparse.csr_matrix(MATRIX)
    ]
    indices, data = map(np.concatenate, zip(*rows, strict=True))
    return scipy.sparse.csr_array((data, indices, np.arange(len(Y) + 1) * 7), MATRIX.shape)


def test_a_sparse_model_goes_by_the_values():
    model, dense = fit(untidy()), MATRIX.toarray()
    for X in untidy(), dense, np.where(dense == 0, np.nan, dense), pl.DataFrame(dense):
        assert bits(model, X) == bits(fit(MATRIX), MATRIX)


def test_a_model_of_a_table_takes_a_sparse_matrix():
    model = fit(MATRIX.toarray())
    assert bits(model, MATRIX) == bits(model, MATRIX.toarray())


def test_large_sparse_values_do_not_swamp():
    scaled = MATRIX @ scipy.sparse.diags_array([1.0] * 12 + [1e6])
    assert fit(scaled).score(scaled, Y) > fit(MATRIX).score(MATRIX, Y) - 0.03 > 0.7


def test_nor_does_a_column_that_fitting_never_had():
    def with_last(value):
        return scipy.sparse.hstack([MATRIX[:, :12], np.full((len(Y), 1), value)])

    model = fit(with_last(0.0))
    assert bits(model, with_last(1e9)) == bits(model, with_last(2.0))


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("has_eval_set", [False, True])
def test_a_libffm_file_gives_the_bits_of_its_matrix(tmp_path, compressed, has_eval_set):
    held_out = one_hot(300, seed=1)
    train = write_libffm(tmp_path / "train", MATRIX, Y)
    valid = write_libffm(tmp_path / "valid", *held_out)
    for path in (train, valid) * compressed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    of_file = classifier().fit(str(train), eval_set=valid if has_eval_set else None)
    of_matrix = fit(MATRIX, eval_set=held_out if has_eval_set else None)
    assert bits(of_file, valid) == bits(of_matrix, held_out[0])
    assert of_file.history_ == of_matrix.history_
    assert of_file.predict(valid).tolist() == of_matrix.predict(held_out[0]).tolist()
    assert saved(of_file)["latent"].tobytes() == saved(of_matrix)["latent"].tobytes()


def test_a_regression_of_a_libffm_file(tmp_path):
    y = 1000 + 50 * MATRIX.toarray()[:, 0]
    path = write_libffm(tmp_path / "train", MATRIX, y)
    assert regressor(epochs=20).fit(path).score(path, y) > 0.95


def test_a_model_of_the_c_library_predicts_what_it_does_in_c(tmp_path):
    stored = Path(__file__).parents[2] / "tests/vectors/ffm-model-v1.safetensors"
    (tmp_path / "rows").write_text("0:70000:1 1:4294967295:1 2:41:0.5\n1:0:3\n")
    model = lanekit.FFMClassifier.load(stored)
    assert (model.latent_dim, model.learning_rate, model.normalize) == (5, 0.3, False)
    found = model.predict_proba(tmp_path / "rows")[:, 1]
    assert found == pytest.approx([0.729_295_313, 0.421_500_146], abs=1e-6)
    assert found == pytest.approx(expit(model.decision_function(tmp_path / "rows")), abs=1e-15)


def test_files_and_columns_do_not_mix(tmp_path):
    path = write_libffm(tmp_path / "train", MATRIX, Y)
    with pytest.raises(TypeError, match="takes only the path of a file"):
        classifier().fit(path).predict(MATRIX)
    with pytest.raises(TypeError, match=r"validation: .* takes no libffm file"):
        fit(MATRIX, eval_set=path)
    with pytest.raises(ValueError, match="has its own labels"):
        classifier().fit(path, Y)
    with pytest.raises(ValueError, match="no columns for `categorical` or `fields`"):
        fit(path, None)


def test_a_bad_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        classifier().fit(tmp_path / "absent")
    (tmp_path / "bad").write_text("1 0:1:1\n0 0:x:1\n")
    with pytest.raises(ValueError, match=r"bad.* line 2"):
        classifier().fit(tmp_path / "bad")


@pytest.mark.parametrize(
    ("X", "error", "text"),
    [
        (pl.LazyFrame({"a": Y}), TypeError, "X is a LazyFrame of polars"),
        (pa.table({"a": Y}), TypeError, "X is a Table of pyarrow"),
        (pd.Series(Y), ValueError, r"X has the shape \(600,\)"),
        (scipy.sparse.coo_array(Y), ValueError, r"X has the shape \(600,\)"),
        (pd.DataFrame({"a": Y * 1j}), ValueError, "column 'a': Complex"),
        (MATRIX * np.inf, ValueError, r"column \d of X holds an infinity"),
        (scipy.sparse.eye_array(600, 5000), ValueError, "5000 fields are too many .* `fields`"),
    ],
)
def test_refusals(X, error, text):
    with pytest.raises(error, match=text):
        classifier().fit(X, Y)


def test_a_sparse_matrix_has_no_categorical_column():
    with pytest.raises(ValueError, match="`categorical` is for tables"):
        classifier(categorical=[0]).fit(MATRIX, Y)


@pytest.mark.parametrize("kind", ["pandas", "polars", "array", "objects", "csr", "coo"])
def test_inputs_are_never_modified(kind):
    table = clicks()[0].mask(np.arange(1800).reshape(-1, 3) % 7 == 0)
    X = {
        "pandas": table,
        "polars": pl.from_pandas(table),
        "array": table[["price"]].to_numpy(copy=True),
        "objects": table.to_numpy(copy=True),
        "csr": untidy(),
        "coo": untidy().tocoo(),
    }[kind]
    given = X, Y * 3.0 + 1, np.linspace(0, 5, len(Y))
    before = pickle.dumps(copy.deepcopy(given))
    regressor().fit(*given, eval_set=given).partial_fit(*given).predict(X)
    assert pickle.dumps(copy.deepcopy(given)) == before
