"""Made-up sales for the factorization machine, and ways to look at a fitted one."""

import json
import struct
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse

import lanekit

# Explicit, so that no test depends on how the defaults are tuned.
SETTINGS = {
    "latent_dim": 4,
    "epochs": 5,
    "learning_rate": 0.2,
    "lambda_linear": 2e-5,
    "lambda_latent": 2e-5,
    "patience": 2,
    "validation_fraction": 0.0,
    "n_jobs": 1,
}


def classifier(**settings):
    return lanekit.FFMClassifier(**{**SETTINGS, **settings})


def regressor(**settings):
    return lanekit.FFMRegressor(**{**SETTINGS, **settings})


def sales(rows=600, seed=0):
    """A table, and a score for each row. It is high if the user and the item are both odd or both
    even, which only their pair can tell, and if the price is low."""
    random = np.random.default_rng(seed)
    user, item = random.integers(0, 6, (2, rows))
    level = random.normal(size=rows)
    table = pd.DataFrame(
        {
            "user": [f"u{it}" for it in user],
            "item": [f"i{it}" for it in item],
            "price": np.exp(3 * level + 5),
        }
    )
    return table, np.where((user + item) % 2 == 0, 2.0, -2.0) - 1.5 * level


def clicks(rows=600, seed=0):
    """That table, with labels 0 and 1."""
    table, score = sales(rows, seed)
    noise = np.random.default_rng([seed, 1]).logistic(size=rows)
    return table, (score + noise > 0).astype(int)


ONE_HOT_FIELDS = [0] * 6 + [1] * 6 + [2]


def one_hot(rows=600, seed=0):
    """Those clicks as a sparse matrix with the fields `ONE_HOT_FIELDS`, and values up to 1."""
    table, y = clicks(rows, seed)
    ids = [np.eye(6)[table[name].str[1:].astype(int)] for name in ("user", "item")]
    price = np.ceil(table["price"].rank(pct=True) * 8) / 8
    return scipy.sparse.csr_array(np.column_stack([*ids, price])), y


def write_libffm(path, matrix, labels):
    lines = [
        f"{label} " + " ".join(f"{ONE_HOT_FIELDS[j]}:{j}:{row[j]}" for j in np.flatnonzero(row))
        for label, row in zip(labels, matrix.toarray(), strict=True)
    ]
    path.write_text("\n".join(lines) + "\n")
    return path


def bits(model, X):
    return getattr(model, "decision_function", model.predict)(X).tobytes()


def state(model):
    """All that the estimator has learnt."""
    learnt = {name: repr(it) for name, it in vars(model).items() if name.endswith("_")}
    return learnt, tensor_bytes(model)


def tensor_bytes(model):
    return {name: it.tobytes() for name, it in saved(model, checkpoint=True).items()}


def saved(model, checkpoint=False):
    """The tensors of its file."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder) / "model", checkpoint=checkpoint)
        content = path.read_bytes()
    (length,) = struct.unpack_from("<Q", content)
    header, body = json.loads(content[8 : 8 + length]), content[8 + length :]
    del header["__metadata__"]
    types = {"F32": "<f4", "U32": "<u4", "U8": "u1"}
    return {
        name: np.frombuffer(body[slice(*it["data_offsets"])], types[it["dtype"]]).reshape(
            it["shape"]
        )
        for name, it in header.items()
    }


def attachment(model):
    return json.loads(saved(model)["attachment"].tobytes())


def columns(model):
    """What its file says of each column, by name."""
    table = attachment(model)["table"]
    return dict(zip(table["names"], table["columns"], strict=True))
