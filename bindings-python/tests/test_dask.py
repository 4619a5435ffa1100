"""Layers and models give the local bits on the workers of a Dask cluster."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import lanekit
from arrays import sample
from shop import classifier, clicks, regressor, sales, state


@pytest.fixture(scope="module")
def client():
    """Dask computes on two worker processes while this lives."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # The scheduler serves HTTP even without a dashboard. Give that a free loopback port.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("storage", ["float32", "bfloat16", "q4_0"])
def test_map_blocks_with_a_layer(client, storage):
    layer = lanekit.Linear(sample((35, 401)), sample(35), activation="gelu", storage=storage)
    x = sample((300, 401), seed=1)
    rows = da.from_array(x, chunks=((1, 7, 92, 200), -1))
    y = rows.map_blocks(layer, chunks=(rows.chunks[0], layer.outputs), dtype=np.float32)
    assert y.shape == (300, 35)
    assert client.compute(y).result().tobytes() == layer(x).tobytes()


def partitioned(table):
    """It in four partitions, of which the second is empty."""
    parts = [table[:1], table[:0], table[1:250], table[250:]]
    return dd.from_map(lambda at: parts[at], range(4), meta=table[:0]), parts


def test_map_partitions_with_an_estimator(client):
    table, y = clicks()
    table = table.assign(item=table["item"].astype("category"), new=table["price"] > 99)
    table["day"] = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(table.index, "h")
    table.loc[::7, ["user", "price"]] = None
    model, frame = classifier().fit(table, y), partitioned(table)[0]

    # Without `meta`, Dask learns the type of the result from a call on made-up rows.
    both = frame.map_partitions(model.predict_proba)
    assert client.compute(both).result().tobytes() == model.predict_proba(table).tobytes()
    series = frame.map_partitions(lambda part: pd.Series(model.predict(part), part.index))
    assert client.compute(series).result().equals(pd.Series(model.predict(table)))


def test_map_blocks_with_an_estimator(client):
    x = sample((300, 5))
    model = regressor().fit(x, x[:, 0] * x[:, 1])
    rows = da.from_array(x, chunks=((1, 0, 99, 200), -1))
    y = rows.map_blocks(model.predict, drop_axis=1, dtype=float)
    assert client.compute(y).result().tobytes() == model.predict(x).tobytes()


def test_partial_fit_over_partitions_here_and_on_the_workers(client):
    def learn(model, part):
        return model.partial_fit(part.drop(columns="y"), part["y"])

    table, y = sales()
    frame, parts = partitioned(table.assign(y=y))
    local, fetching, travelling = regressor(), regressor(), regressor()
    for part, partition in zip(parts, frame.to_delayed(), strict=True):
        learn(local, part)
        learn(fetching, partition.compute())
        travelling = client.submit(learn, travelling, client.compute(partition))
    assert local.n_iter_ == 3
    assert state(fetching) == state(travelling.result()) == state(local)
