"""A dense layer's copies and pickles have its very bits."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import lanekit
from arrays import BF16, STORAGES, sample
from support import run_python
from test_linear import ACTIVATIONS, BIAS, WEIGHT

# Outputs by inputs. They are packed as leftover columns alone, as whole panels, as a part-filled
# panel, and as panels with leftover columns.
SHAPES = [(1, 5), (3, 40), (32, 9), (1, 1), (21, 7), (35, 401)]
# -0, the least and the greatest subnormal, a subnormal bfloat16, and the greatest float.
FINITE = np.uint32([0x8000_0000, 1, 0x807F_FFFF, 0x0001_0000, 0x7F7F_FFFF]).view(np.float32)
# An infinity, a quiet NaN with a payload, and a signalling NaN.
NOT_FINITE = np.uint32([0xFF80_0000, 0x7FC1_2345, 0xFF80_0001]).view(np.float32)
SPECIAL = np.concatenate([FINITE, NOT_FINITE])
# A pickle of `stored_layers()`, which every release must open. Never write this file again.
STORED = Path(__file__).parent / "data" / "linear.pickle"


def stored_layers():
    weight = np.arange(-110, 111, dtype=np.float32).reshape(17, 13) / np.float32(7)
    bias, slopes = weight[:, 0], weight[:, 1]
    return [
        lanekit.Linear(weight),
        lanekit.Linear(weight, bias, activation="prelu", params=slopes, storage="bfloat16"),
        lanekit.Linear(weight, bias, activation="clamp", params=(-30, 20)),
        *(lanekit.Linear(np.tile(weight, 3), storage=it) for it in ("float16", "q8_0", "q4_0")),
    ]


def reloaded(layer):
    return pickle.loads(pickle.dumps(layer))


def assert_same(found, layer):
    x = np.concatenate([sample((5, layer.inputs)), np.eye(layer.inputs, dtype=np.float32)])
    assert type(found) is lanekit.Linear
    assert (repr(found), found.storage, found.nbytes) == (repr(layer), layer.storage, layer.nbytes)
    assert found(x).tobytes() == layer(x).tobytes()
    assert pickle.dumps(found) == pickle.dumps(layer)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("layout", ["outputs_by_inputs", "inputs_by_outputs"])
@pytest.mark.parametrize("has_bias", [False, True])
def test_any_shape_storage_and_layout(shape, storage, layout, has_bias):
    weight = sample(shape) if layout == "outputs_by_inputs" else sample(shape).T
    bias = sample(shape[0], seed=1) if has_bias else None
    layer = lanekit.Linear(weight, bias, layout=layout, storage=storage)
    assert_same(reloaded(layer), layer)


@pytest.mark.parametrize(("name", "params"), [case[:2] for case in ACTIVATIONS])
@pytest.mark.parametrize("storage", STORAGES)
def test_activations(name, params, storage):
    layer = lanekit.Linear(WEIGHT, BIAS, activation=name, params=params, storage=storage)
    assert_same(reloaded(layer), layer)


def test_copies_and_protocols():
    layer = lanekit.Linear(WEIGHT, BIAS, activation="elu", params=3, storage="bfloat16")
    assert_same(copy.copy(layer), layer)
    assert_same(copy.deepcopy(layer), layer)
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert_same(pickle.loads(pickle.dumps(layer, protocol)), layer)


@pytest.mark.parametrize("storage", ["float32", "bfloat16"])
@pytest.mark.parametrize("value", range(len(SPECIAL)))
def test_special_values_in_panels_and_leftover_columns(storage, value):
    weight = np.zeros((17, 4), np.float32)
    weight[:, 1] = SPECIAL[value]
    layer = lanekit.Linear(weight, storage=storage)
    assert_same(reloaded(layer), layer)


def test_the_pickle_has_every_bit_in_plain_order():
    weight, bias = np.resize(SPECIAL, (40, 35)), np.resize(SPECIAL, 35)
    layer = lanekit.Linear(
        weight, bias, activation="prelu", params=bias[::-1], layout="inputs_by_outputs"
    )
    arrays = [array.astype("<f4").tobytes() for array in (weight.T, bias, bias[::-1])]
    wanted = (40, 35, "float32", arrays[0], arrays[1], "prelu", arrays[2])
    assert layer.__reduce__()[1] == reloaded(layer).__reduce__()[1] == wanted


def test_bfloat16_is_pickled_as_rounded_and_usual_parameters_as_numbers():
    weight = sample((35, 40))
    weight[:, : len(FINITE)] = FINITE
    layer = lanekit.Linear(weight, activation="clamp", storage="bfloat16")
    halves = weight.astype(BF16).view(np.uint16).astype("<u2").tobytes()
    wanted = (40, 35, "bfloat16", halves, None, "clamp", np.array([0, 6], "<f4").tobytes())
    assert layer.__reduce__()[1] == reloaded(layer).__reduce__()[1] == wanted


@pytest.mark.parametrize(
    ("storage", "width"),
    [("float32", 4), ("bfloat16", 2), ("float16", 2), ("q8_0", 34 / 32), ("q4_0", 18 / 32)],
)
def test_size(storage, width):
    weight = sample((259, 320))
    assert (
        0 < len(pickle.dumps(lanekit.Linear(weight, storage=storage))) - width * weight.size < 200
    )


@pytest.mark.parametrize(("storage", "block_bytes"), [("q8_0", 34), ("q4_0", 18)])
def test_blocks_that_no_quantiser_would_give(storage, block_bytes):
    blocks = np.random.default_rng(0).integers(0, 256, (35, 3 * block_bytes), np.uint8)
    layer = reloaded(lanekit.Linear.from_blocks(blocks, storage=storage, inputs=70))
    assert layer.inputs == 70
    assert np.array_equal(layer.to_blocks(), blocks)


@pytest.mark.parametrize("isa", ["portable", "avx2"])
def test_another_back_end(isa, tmp_path, monkeypatch):
    cases = []
    for shape in SHAPES:
        for storage in STORAGES:
            options = {"weight": sample(shape), "bias": sample(shape[0]), "storage": storage}
            cases.append((options, pickle.dumps(lanekit.Linear(**options)), sample((5, shape[1]))))
    (tmp_path / "cases").write_bytes(pickle.dumps(cases))
    code = """
import pathlib, pickle, sys, lanekit
for options, stored, x in pickle.loads(pathlib.Path(sys.argv[1]).read_bytes()):
    layer = lanekit.Linear(**options)
    assert pickle.dumps(layer) == stored
    assert pickle.loads(stored)(x).tobytes() == layer(x).tobytes()
print(lanekit.isa())
"""
    here = lanekit.isa()
    monkeypatch.setenv("LANEKIT_ISA", isa)
    if run_python(code, tmp_path / "cases") == here:
        pytest.skip(f"the ceiling {isa} gives the back end in use")


def test_a_stored_pickle():
    for found, layer in zip(pickle.loads(STORED.read_bytes()), stored_layers(), strict=True):
        assert_same(found, layer)


@pytest.mark.parametrize(
    ("place", "value", "text"),
    [
        (0, 2**62, "`blocks` is 588 bytes long"),
        (2, "int4", "`storage` is 'int4'"),
        (3, bytes(587), "`blocks` is 587 bytes long; it must have 588"),
        (4, b"", "the pickle's `bias` has 0 bytes; it must have 84"),
        (5, "sine", "`activation` is 'sine'"),
        (6, bytes(4), "the pickle's `params` has 4 bytes; it must have 8"),
    ],
)
def test_a_damaged_pickle(place, value, text):
    make, arguments = lanekit.Linear(WEIGHT, BIAS, activation="clamp").__reduce__()
    with pytest.raises(ValueError, match=text):
        make(*arguments[:place], value, *arguments[place + 1 :])
