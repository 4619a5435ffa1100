"""The command `lanekit` on CSV: beside DataFrames, and as people save it."""

import gzip
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lanekit import FFMClassifier, FFMRegressor
from lanekit._shell import csv_file
from lanekit.ffm._model import Model
from shell import shell_fixture  # noqa: F401

ROWS = 300


def frame():
    random = np.random.default_rng(0)

    def pick(*values):
        return [values[at] for at in random.integers(len(values), size=ROWS)]

    return pd.DataFrame(
        {
            "count": random.integers(-5, 90, ROWS),
            "price": np.where(random.random(ROWS) < 0.1, np.nan, random.lognormal(3, 4, ROWS)),
            "member": pick(True, False),
            "maybe": pick(True, False, None),
            "town": pick("Köln", "NA", 'a "b", c', "two\nlines", "1.0", None),
            "shop": pick(7, 12, 10**15, np.nan),
            "zip": pick("007", "7", "07"),
            "part": pick("1_2", "1_3", "12"),
            "nothing": np.nan,
        }
    )


IDS = ["shop", "zip"]
BITS = (frame()["member"] ^ (np.random.default_rng(1).random(ROWS) < 0.2)).to_numpy(int)


def assert_predicts(shell, line, estimator, X):
    is_classifier = isinstance(estimator, FFMClassifier)
    expected = estimator.predict_proba(X)[:, 1] if is_classifier else estimator.predict(X)
    assert np.array_equal(shell.predictions(line), expected.astype(np.float32))


@pytest.mark.parametrize("classes", [[0, 1], [10, 9], [0.5, -1.0], [True, False], ["yes", "no"]])
def test_a_frame_and_its_file_give_the_same_model(shell, classes):
    X, y = frame(), np.array(classes)[BITS]
    X.assign(y=y).to_csv("t.csv")
    fitted = FFMClassifier(categorical=IDS).fit(X, y)
    fitted.save("python")
    out = shell.ok("train t.csv m --label y --categorical shop,zip")
    assert "numbers: 'count', 'price'\n" in out
    assert f"probability of '{max(classes)}'" in out
    assert_predicts(shell, "t.csv m", fitted, X)
    assert_predicts(shell, "t.csv python", fitted, X)
    loaded = FFMClassifier.load("m")
    assert np.array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    assert repr(loaded.classes_.tolist()) == repr(sorted(classes))
    scores = shell.ok("predict t.csv m out")
    assert scores.startswith("log-loss")
    assert shell.ok("predict t.csv python out --label y") == scores


def test_regression_with_weights_validation_and_ignored_columns(shell):
    X, y, weights = frame(), 1e6 + 1e4 * BITS, np.arange(ROWS) % 3 / 2
    whole = X.assign(y=y, w=weights, row=range(ROWS))
    whole[:220].to_csv("t.csv")
    whole[220:].drop(columns=["w", "row"]).iloc[:, ::-1].to_csv("v.csv")
    flags = "--label y --weight w --ignore row --categorical shop --categorical zip --regression"
    shell.ok(f"train t.csv m {flags} --validation v.csv")
    fitted = FFMRegressor(categorical=IDS).fit(X[:220], y[:220], weights[:220], (X[220:], y[220:]))
    assert_predicts(shell, "v.csv m", fitted, X[220:])


def test_continuing_with_new_categories(shell):
    X = frame()
    later = X.assign(town=X["town"].replace("Köln", "Bonn"), shop=X["shop"].replace(7, 8))
    X.assign(y=BITS).to_csv("t.csv")
    later.assign(y=BITS).to_csv("later.csv")
    shell.ok("train t.csv m --label y --categorical shop,zip --checkpoint")
    shell.ok("train later.csv m --continue m")
    fitted = FFMClassifier(categorical=IDS).fit(X, BITS).partial_fit(later, BITS)
    assert_predicts(shell, "later.csv m", fitted, later)
    assert "cannot change 'count'" in shell.error("train t.csv --continue m --categorical count")


def test_what_only_a_frame_can_teach(shell):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS) % 40, "D")
    X = pd.DataFrame(
        {
            "day": days,
            "holiday": days,
            "time": (days + pd.Timedelta("1.25s")).tz_localize("Europe/Berlin"),
            " padded": np.array([" a", "a", "a ", ""])[np.arange(ROWS) % 4],
            "word": np.array(["true", "TRUE", "1.0"])[np.arange(ROWS) % 3],
        }
    )
    X.loc[5, "day"] = pd.NaT
    X.to_csv("t.csv", index=False)
    fitted = FFMClassifier(categorical=["holiday"]).fit(X, BITS)
    fitted.save("m")
    assert_predicts(shell, "t.csv m", fitted, X)
    for column in ("day", "holiday"):
        X.assign(**{column: days.strftime("%d/%m/%Y")}).to_csv("t.csv")
        message = shell.error("predict t.csv m out")
        assert f"line 2, column '{column}': '01/01/2024' is not" in message
        assert "a date such as 2024-01-31" in message
    X.assign(day=45301).to_csv("t.csv")
    assert "column 'day' must hold dates" in shell.error("predict t.csv m out")


def test_a_model_of_read_csv_predicts_the_raw_file(shell):
    rows = "".join(
        f'0{at % 5}, t{at % 3},{["NA", "x", "y"][at % 3]}, "q{at % 2}"\n' for at in range(ROWS)
    )
    Path("t.csv").write_text("id,padded,gaps,quoted\n" + rows)
    X = pd.read_csv("t.csv")
    fitted = FFMClassifier(categorical=["id"]).fit(X, BITS)
    fitted.save("m")
    assert_predicts(shell, "t.csv m", fitted, X)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%MZ"])
def test_a_model_of_the_raw_file_predicts_what_read_csv_makes_of_it(shell, form):
    times = pd.date_range("2024-01-10", periods=5, freq="12h").strftime(form)
    rows = (
        f"{y},{times[at % 5]}, {['Private', '?', ''][at % 3]},{'x' * (at % 2)}, {at % 7 > 2}\n"
        for at, y in enumerate(BITS)
    )
    Path("t.csv").write_text("y,day,padded,gaps,flag\n" + "".join(rows))
    shell.ok("train t.csv m --label y -t 5")
    model, X = FFMClassifier.load("m"), pd.read_csv("t.csv")
    for table in X, X.fillna(""), X.assign(day=pd.to_datetime(X["day"])):
        assert_predicts(shell, "t.csv m", model, table)


def test_a_regression_far_from_zero_keeps_its_digits(shell):
    X, y = frame()[["count", "member"]], 1e9 + BITS
    X.assign(y=y).to_csv("t.csv")
    shell.ok("train t.csv m --label y --regression")
    shell.ok("predict t.csv m out")
    assert np.array_equal(np.loadtxt("out"), FFMRegressor.load("m").predict(X))
    assert np.mean((np.loadtxt("out") - y) ** 2) < 0.8 * np.var(y)


def test_columns_without_names(shell):
    X = frame()[["count", "town"]].set_axis([1, 2], axis=1)
    pd.concat([pd.Series(BITS), X], axis=1).to_csv("t.csv", header=False, index=False)
    X.to_csv("bare.csv", header=False, index=False)
    assert "add --no-header" in shell.error("train t.csv m --label 0")
    shell.ok("train t.csv m --label 0 --no-header")
    fitted = FFMClassifier().fit(X.to_numpy(), BITS)
    fitted.save("array")
    for line in ("t.csv m", "bare.csv m", "bare.csv array", "t.csv array --label 0"):
        assert_predicts(shell, f"{line} --no-header", fitted, X.to_numpy())
    assert "takes 2 columns, and not 3" in shell.error("predict t.csv array out --no-header")


def test_a_sparse_model_is_refused(shell):
    FFMClassifier().fit(sparse.csr_array(np.eye(4)), [0, 1, 0, 1]).save("m")
    Path("t.csv").write_text(CLEAN)
    assert "fitted to a sparse matrix" in shell.error("predict t.csv m out")


def test_packed_texts_read_the_same(shell, monkeypatch):
    frame().assign(y=BITS).to_csv("t.csv")
    shell.ok("train t.csv whole --label y")
    monkeypatch.setattr(csv_file, "_CHUNK_CELLS", 1)
    monkeypatch.setattr(csv_file, "_MOST_UNPACKED", 1)
    shell.ok("train t.csv packed --label y")
    assert Path("packed").read_bytes() == Path("whole").read_bytes()


CLEAN = "size,town,ok,y\n" + "".join(
    f"{'' if at == 3 else at * 100.5},{['Köln', 'Bonn'][at % 2]},{at % 3 > 0},{at % 4 // 3}\n"
    for at in range(60)
)

SAVED = {
    "Excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n\n", 5) + "\n",
    "bare delimiters": CLEAN.replace("\n", "\n,,,\n", 2) + ",,,",
    "delimiter at the end": CLEAN.replace("\n", ",\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "padding": CLEAN.replace(",", " , "),
    "space and quote": re.sub(r",([^,\n]+)", r', "\1"', CLEAN),
    "capitals": CLEAN.replace("True", "TRUE").replace("False", "false", 3),
    "separate accent": CLEAN.replace("ö", "o\u0308", 1),
    **{it: CLEAN.replace("\n,", f"\n{it},") for it in ("NA", "n/a", "NULL", "?", "nan")},
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it(shell, text):
    Path("clean").write_bytes(CLEAN.encode())
    Path("saved").write_bytes(text.encode())
    shell.ok("train clean m --label y -t 2")
    shell.ok("train saved other --label y -t 2")
    assert Path("other").read_bytes() == Path("m").read_bytes()
    assert np.array_equal(shell.predictions("saved m"), shell.predictions("clean m"))


def test_a_file_to_predict(shell):
    Path("clean").write_bytes(CLEAN.encode())
    shell.ok("train clean m --label y -t 2")
    expected = shell.predictions("clean m")
    for text, flags in [
        (CLEAN.replace("size,town", "SIZE,Town"), ""),
        (CLEAN.replace(",", "|"), "--delimiter |"),
        (re.sub(r"\d\n", "\n", CLEAN), ""),
        (re.sub(r"1\n", "unknown\n", CLEAN), "--ignore y"),
    ]:
        Path("new").write_bytes(text.encode())
        assert np.array_equal(shell.predictions(f"new m {flags}"), expected)
    # Each row needs its line, even if all its values are missing.
    Path("new").write_text("ok,town,size\n,,\nTrue,Ulm,3\n")
    assert len(shell.predictions("new m")) == 2
    assert Model.load("m").label == "y"


def line_7(row):
    lines = CLEAN.splitlines(keepends=True)
    return "".join([*lines[:6], row + "\n", *lines[6:]])


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("\n", "", "t: the file is empty"),
        ("a,y\n", "", "no row below its header"),
        ("Report\n" + CLEAN, "", "line 1: no column 'y' for --label among 'Report'"),
        (line_7("1,a,True"), "", "line 7: the row has 3 cells, but line 1 has 4"),
        (line_7('1,"a\nb",True,0\n\n1,a,b,True,0'), "", "line 10: the row has 5 cells"),
        (line_7('1,"a,True,0'), "", "line 7: unexpected end of data; check the row's quotes"),
        (line_7(",,,\n1,a,True,"), "", "line 8, column 'y': a blank is no label"),
        (line_7("1,a,True,2"), "", "line 7, column 'y': '2' is a third label beside '0', '1'"),
        (line_7("1,a,True,x"), "--regression", "line 7, column 'y': 'x' is not a number"),
        (line_7("1,a,True,inf"), "--regression", "line 7, column 'y': 'inf' is no label"),
        ("a,y\n1,u\n2,u\n", "", "'u' is the only label"),
        (line_7("#DIV/0!,a,True,0"), "", "lanekit: t, line 7, column 'size': '#DIV/0!' is not"),
        (CLEAN.replace(",", ";").replace(".", ","), "", "line 2, column 'size': '0,0' is not"),
        (CLEAN, "--weight size", "line 5, column 'size': a blank is no weight"),
        ("w,a,y\n0,u,0\n0,v,1\n", "--weight w", "some must be above 0"),
        (CLEAN, "--categorical twon", "no column 'twon' for --categorical"),
        (CLEAN, "--ignore y", "--ignore names the column of labels"),
        (CLEAN, "--ignore size,town,ok", "no column is left"),
        (CLEAN, "--delimiter ::", "'::' cannot separate cells"),
        (CLEAN.replace("ok", "size"), "", "2 columns are named 'size'"),
        (CLEAN.encode("latin-1"), "", "line 2: the text is not UTF-8"),
        ((CLEAN + "1,a,True,0\n" * 2000).encode() + b"\xff", "", "line 2062: the text is not"),
        (gzip.compress(CLEAN.encode())[:-20], "", "the gzip data is damaged"),
    ],
    ids=lambda it: it[:20] if isinstance(it, str) else "bytes",
)
def test_a_bad_file_to_train(shell, text, flags, cause):
    Path("t").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert cause in shell.error(f"train t m --label y {flags}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (line_7("big,a,True,0"), "lanekit: t, line 7, column 'size': 'big' is not a number"),
        (line_7("2024-01-31,a,True,0"), "line 7, column 'size': '2024-01-31' is not a number"),
        (line_7("1,a,True,yes"), "line 7, column 'y': 'yes' is neither of the model's labels"),
        (CLEAN.replace("town", "city"), "no column 'town' for the model"),
        (CLEAN.partition("\n")[2], "add --no-header"),
    ],
    ids=range(5),
)
def test_a_bad_file_to_predict(shell, text, cause):
    Path("t").write_bytes(CLEAN.encode())
    shell.ok("train t m --label y -t 1")
    Path("t").write_bytes(text.encode())
    assert cause in shell.error("predict t m out")
