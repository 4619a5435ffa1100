"""Layers and models give the local bits on the workers of a Dask cluster."""

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import lanekit
from arrays import sample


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


@pytest.mark.parametrize("storage", ["float32", "bfloat16"])
def test_map_blocks_with_a_layer(client, storage):
    layer = lanekit.Linear(sample((35, 401)), sample(35), activation="gelu", storage=storage)
    x = sample((300, 401), seed=1)
    rows = da.from_array(x, chunks=((1, 7, 92, 200), -1))
    y = rows.map_blocks(layer, chunks=(rows.chunks[0], layer.outputs), dtype=np.float32)
    assert y.shape == (300, 35)
    assert client.compute(y).result().tobytes() == layer(x).tobytes()
