"""The command `lanekit` on libffm text: its flags, its stopping and its refusals."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest

from lanekit import FFMClassifier, FFMRegressor
from lanekit.ffm._model import Model
from shell import libffm_text, shell_fixture  # noqa: F401


@pytest.fixture(autouse=True)
def data(shell):
    Path("tr").write_text(libffm_text(600))
    Path("va").write_text(libffm_text(300, seed=1))


def validation_losses(out):
    return [float(it) for it in re.findall(r"validation log-loss ([\d.]+)", out)]


@pytest.mark.parametrize(
    ("flags", "parameters"),
    [
        ("", {}),
        ("-t 3", {"epochs": 3, "validation_fraction": 0}),
        ("-p va", {"epochs": 15, "validation_fraction": 0}),
        ("--validation-fraction 0", {"epochs": 15, "validation_fraction": 0}),
        ("-t 9 --validation-fraction 0.3", {"epochs": 9, "validation_fraction": 0.3}),
        ("-k 8 -r 0.1 -s 2", {"latent_dim": 8, "learning_rate": 0.1}),
        ("-l 0.01", {"lambda_linear": 0.01, "lambda_latent": 0.01}),
        ("-l 0.01 --lambda-linear 0", {"lambda_linear": 0, "lambda_latent": 0.01}),
        ("--no-norm --no-rand --on-disk", {"normalize": False, "shuffle": False}),
        ("--seed 7 --min-count 3", {"random_state": 7, "min_count": 3}),
        ("--metric auc --patience 5", {"metric": "auc", "patience": 5}),
    ],
)
def test_flags_give_the_estimators_model(shell, flags, parameters):
    shell.ok(f"train tr {flags} m")
    expected = FFMClassifier(**parameters).fit("tr").predict_proba("va")[:, 1]
    assert np.array_equal(shell.predictions("va m"), expected.astype(np.float32))


def test_regression(shell):
    Path("tr").write_text(re.sub(r"(?m)^1", "250.5", libffm_text(600)))
    assert "add --regression" in shell.error("train tr m")
    shell.ok("train tr m --regression")
    predicted = FFMRegressor().fit("tr").predict("tr")
    assert np.array_equal(shell.predictions("tr m"), predicted.astype(np.float32))
    rmse = np.sqrt(np.mean((predicted - np.loadtxt("tr", usecols=0)) ** 2))
    assert float(shell.ok("predict tr m out").removeprefix("RMSE ")) == pytest.approx(rmse, 1e-5)


@pytest.mark.parametrize(
    ("flags", "patience"),
    [("", 3), ("--validation va", 3), ("-p va --auto-stop", 1), ("-p va --patience 2", 2)],
)
def test_early_stopping_keeps_the_best_epoch(shell, flags, patience):
    out = shell.ok(f"train {flags} tr m -r 0.5")
    losses = validation_losses(out)
    best = np.argmin(losses) + 1
    assert len(losses) == best + patience
    assert f"kept epoch {best} of {len(losses)}\n" in out
    assert Model.load("m").native.epoch_count == best


def test_a_libffm_script(shell):
    Path("data").mkdir()
    Path("data/tr.gz").write_bytes(gzip.compress(Path("tr").read_bytes()))
    out = shell.ok("train -l 0.0001 -k 15 -t 30 -r 0.5 -s 4 -p va data/tr.gz")
    assert len(validation_losses(out)) == Model.load("tr.gz.model").native.epoch_count == 30
    assert "kept" not in out


def test_the_scores_are_those_of_the_predictions(shell):
    assert shell.ok("train tr m --quiet") == ""
    status, out, err = shell.run("predict va m -")
    predicted, labels = np.array(out.split(), float), np.loadtxt("va", usecols=0)
    loss = -np.mean(np.log(np.where(labels, predicted, 1 - predicted)))
    assert status == 0
    assert err.startswith(f"log-loss {loss:.5f}, AUC 0.")
    Path("bare").write_text(re.sub(r"(?m)^\d ", "", Path("va").read_text()))
    assert shell.run("predict bare m /dev/stdout") == (0, out, "")


@pytest.mark.parametrize("flag", ["", "--checkpoint"])
def test_continuing_keeps_the_sums_if_there_were_any(shell, flag):
    shell.ok(f"train tr m -t 1 {flag}")
    shell.ok("train --continue m va m")
    assert Model.load("m").native.has_sums == bool(flag)


def test_continuing(shell):
    shell.ok("train tr m -t 2 -k 8 -r 0.05 --checkpoint")
    expected = FFMClassifier(epochs=2, latent_dim=8, learning_rate=0.05, validation_fraction=0)
    expected = expected.fit("tr").partial_fit("va").predict_proba("va")[:, 1]
    shell.ok("train --continue m va m")
    assert np.array_equal(shell.predictions("va m"), expected.astype(np.float32))
    shell.ok("train --continue m va m -t 2 -r 0.5")
    assert Model.load("m").native.epoch_count == 5
    assert Model.load("m").settings["learning_rate"] == 0.5
    out = shell.ok("train --continue m tr m --validation va")
    assert f"kept epoch {Model.load('m').native.epoch_count - 5} of" in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "missing {train,predict}"),
        ("train", "missing TRAIN"),
        ("predict va m", "missing OUT"),
        ("train tr --latent 3", "unrecognized arguments: --latent"),
        ("train tr -k 0", "-k is 0; it must be at least 1"),
        ("train tr --latent-dim 0", "--latent-dim is 0"),
        ("train tr -t 1.5", "'1.5' is not a whole number"),
        ("train tr -t 0", "-t is 0"),
        ("train tr -r 0,2", "'0,2' is not a number"),
        ("train tr -l -1", "-l is -1"),
        ("train tr -s 0", "at least 1"),
        ("train tr --metric f1", "--metric is 'f1'"),
        ("train tr --regression --metric auc", "--metric is the AUC"),
        ("train tr --buffer-size 1k", "--buffer-size is 1024"),
        ("train tr --memory-limit 1.5K", "--memory-limit is 1536"),
        ("train tr --memory-limit lots", "'lots' is not a size"),
        ("train tr -t 1 -r 1e4 --no-norm", "-r is 10000; it must be lower"),
        ("train tr -t 3 --auto-stop", "--auto-stop needs a validation set"),
        ("train tr -p va --validation va", "--validation and -p each"),
        ("train tr --categorical a", "--categorical is for CSV, which needs --label"),
        ("train tr --continue m -k 8", "-k cannot change m, which was fitted with 4"),
        ("train tr --continue m --regression", "--regression cannot change m"),
        ("train tr --continue m --no-norm", "--no-norm cannot change m"),
        ("train tr --continue m --validation-fraction 0.2", "--continue holds out no share"),
        ("train absent", "cannot read absent: No such file"),
        ("train tr -p absent", "cannot read absent: No such file"),
        ("train . m", "cannot read .: Is a directory"),
        ("train bad m", "bad, line 2: `0:x:1` is not an entry"),
        ("train table m", "for a CSV file, add --label COLUMN"),
        ("train tr ./tr", "MODEL would overwrite TRAIN"),
        ("train tr link -p va", "MODEL would overwrite -p"),
        ("predict va m link", "OUT would overwrite DATA"),
        ("predict va m m", "OUT would overwrite MODEL"),
        ("predict va tr out", "tr: "),
        ("predict bad m tr", "bad, line 2"),
        ("predict table m out", "a model of libffm text takes no CSV"),
        ("predict va m out --label y", "--label is for CSV, but m is for libffm text"),
        # The bad line shows that the data has not been read.
        ("train bad absent/m", "cannot write absent/m: No such file"),
        ("train bad absent/../m", "cannot write absent/../m: No such file"),
        ("train bad .", "cannot write .: Is a directory"),
        ("train bad tr/m", "cannot write tr/m: Not a directory"),
        (f"train bad {'m' * 300}", "File name too long"),
    ],
)
def test_a_mistake_gets_one_line(shell, line, cause):
    shell.ok("train tr m -t 1")
    Path("bad").write_text("1 0:1:1\n0 0:x:1\n")
    Path("table").write_text("epochs,y\n3,1\n")
    Path("link").symlink_to("va")
    assert cause in shell.error(line)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_disk(shell):
    shell.ok("train tr m -t 1")
    for line in ("train tr /dev/full -t 1", "predict va m /dev/full"):
        assert shell.error(line) == "lanekit: cannot write /dev/full: No space left on device"
