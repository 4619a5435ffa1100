"""Attention, against numpy in float64."""

import numpy as np
import pytest

import lanekit
from arrays import BF16, LAYOUTS, assert_close, laid_out, no_copy, sample, wide
from producer import New

# Two sequences, with six heads of 5 queries on two heads of 9 keys.
Q, K, V = sample((2, 6, 5, 8)), sample((2, 2, 9, 8), seed=1), sample((2, 2, 9, 3), seed=2)
SEEN = sample((2, 1, 5, 9), seed=3) > 0
ADDED = np.where(SEEN, sample(SEEN.shape, np.float64, seed=4), -np.inf)


def assert_attention(found, q=Q, k=K, v=V, causal=False, scale=None, mask=0.0):
    k, v = (wide(it).repeat(q.shape[-3] // it.shape[-3], axis=-3) for it in (k, v))
    scale = q.shape[-1] ** -0.5 if scale is None else scale
    mask = np.where(mask, 0, -np.inf) if np.asarray(mask).dtype == bool else wide(mask)
    scores = scale * wide(q) @ k.swapaxes(-1, -2) + mask
    if causal:
        queries, keys = scores.shape[-2:]
        scores = np.where(np.tri(queries, keys, keys - queries), scores, -np.inf)
    weights = np.exp(scores)
    weights /= np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
    assert_close(found, weights @ v, weights @ abs(v))


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("scale", [None, 0.125, 0])
def test_options(causal, scale):
    found = lanekit.attention(Q, K, V, causal=causal, scale=scale)
    assert_attention(found, causal=causal, scale=scale)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout):
    q, k, v, mask = (laid_out(it, layout) for it in (Q, K, V, SEEN))
    assert_attention(lanekit.attention(q, k, v, mask=mask), mask=SEEN)
    out = laid_out(Q[..., :3], layout)
    assert lanekit.attention(q, k, v, out=out) is out
    assert_attention(out)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, BF16])
def test_a_new_result_has_the_type_of_q(dtype):
    q, k, v = Q.astype(dtype), K.astype(np.float16), V.astype(BF16)
    found = lanekit.attention(New(q), k, New(v))
    assert found.dtype == dtype
    assert_attention(found, q, k, v)


def test_heads_that_were_split_from_rows_can_be_joined_again():
    q = sample((5, 6, 8)).swapaxes(0, 1)
    assert lanekit.attention(q, K[0], K[1]).swapaxes(0, 1).flags.c_contiguous


@pytest.mark.parametrize(
    "mask",
    [
        SEEN,
        SEEN[0, 0, 0].tolist(),
        ADDED,
        ADDED[0, 0].tolist(),
        ADDED.astype(np.float32),
        ADDED.astype(BF16),
        np.broadcast_to(ADDED[:, :, :1], (2, 6, 5, 9)),
    ],
)
def test_masks(mask):
    assert_attention(lanekit.attention(Q, K, V, causal=True, mask=mask), causal=True, mask=mask)


def test_a_query_that_sees_no_key_gives_zeros():
    assert not lanekit.attention(Q, K, V, mask=False).any()
    assert not lanekit.attention(Q, K[:, :, :0], V[:, :, :0]).any()
    early = lanekit.attention(Q, K[:, :, :3], V[:, :, :3], causal=True)
    assert early.any(axis=(0, 1, 3)).tolist() == [False, False, True, True, True]


def test_no_queries():
    assert lanekit.attention(Q[:, :, :0], K, V).shape == (2, 6, 0, 3)


@pytest.mark.parametrize("place", range(3))
def test_out_may_be_an_input(place):
    inputs = list(sample((3, 2, 150, 8)))
    wanted = lanekit.attention(*inputs)
    assert np.array_equal(lanekit.attention(*inputs, out=inputs[place]), wanted)


@pytest.mark.parametrize("chunk", [1, 7, 130])
def test_a_query_has_the_same_bits_in_any_chunk(chunk):
    q, (k, v) = sample((4, 300, 16)), sample((2, 2, 300, 16), np.float16, seed=1)
    found = np.empty_like(q)
    for start in range(0, 300, chunk):
        new, seen = np.s_[:, start : start + chunk], np.s_[:, : start + chunk]
        lanekit.attention(q[new], k[seen], v[seen], causal=True, out=found[new])
    assert found.tobytes() == lanekit.attention(q, k, v, causal=True).tobytes()


def test_a_mapped_cache_and_a_broadcast_mask_are_not_copied(tmp_path):
    np.save(tmp_path / "cache.npy", sample((2, 2000, 2, 8), np.float16))
    k, v = np.load(tmp_path / "cache.npy", mmap_mode="r").swapaxes(1, 2)
    mask = np.broadcast_to(sample(2000, np.float64), (6, 5, 2000))
    # The first array of a subclass imports `numpy.ma`.
    lanekit.attention(Q[0], k, v)
    with no_copy(k):
        found = lanekit.attention(Q[0], k, v, mask=mask)
    assert_attention(found, Q[0], k, v, mask=mask)


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"q": wide(Q)}, TypeError, "`q.dtype` is float64; it must be .*float32"),
        ({"v": V.tolist()}, TypeError, "`v.dtype` is float64"),
        ({"mask": SEEN.astype(np.int64)}, TypeError, "`mask.dtype` is int64; it must be bool or"),
        ({"q": Q[0, 0]}, ValueError, r"`q.shape` is \(5, 8\); it must be \(..., heads, queries"),
        ({"q": Q[0, 0, 0, 0]}, ValueError, r"`q.shape` is \(\)"),
        ({"q": Q[:, :5]}, ValueError, "`k.shape` is .*; it must have a number of heads that"),
        ({"k": K[..., :7]}, ValueError, r"`k.shape` is \(2, 2, 9, 7\); .* of `q.shape`"),
        ({"k": K[0, 0, 0]}, ValueError, r"`k.shape` is \(8,\)"),
        ({"v": V[:, :, :8]}, ValueError, r"`v.shape` is \(2, 2, 8, 3\); .* of `k.shape`"),
        ({"v": V[0, 0, 0, 0]}, ValueError, r"`v.shape` is \(\)"),
        ({"mask": ADDED[..., :8]}, ValueError, r"`mask.shape` is \(2, 1, 5, 8\)"),
        ({"scale": np.nan}, ValueError, "`scale` is NaN; it must be finite"),
        ({"out": Q.copy()}, ValueError, r"`out.shape` is \(2, 6, 5, 8\)"),
    ],
)
def test_refusals(options, error, text):
    out = np.ones((2, 6, 5, 3), np.float32)
    for given in out, None:
        with pytest.raises(error, match=text):
            lanekit.attention(**({"q": Q, "k": K, "v": V, "out": given} | options))
    assert np.all(out == 1)
