"""A layer's weights as GGUF's blocks, against the `gguf` package."""

import gguf
import numpy as np
import pytest

import lanekit
from arrays import BF16, LAYOUTS, STORAGES, laid_out, no_copy, sample, wide
from producer import New

TYPES = {
    "float32": gguf.GGMLQuantizationType.F32,
    "bfloat16": gguf.GGMLQuantizationType.BF16,
    "float16": gguf.GGMLQuantizationType.F16,
    "q8_0": gguf.GGMLQuantizationType.Q8_0,
    "q4_0": gguf.GGMLQuantizationType.Q4_0,
}
each_storage = pytest.mark.parametrize("storage", STORAGES)
each_quantised = pytest.mark.parametrize("storage", ["q8_0", "q4_0"])

RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.standard_normal((67, 512), np.float32)
WEIGHT, BIAS, X = NORMAL[:35, :96].copy(), sample(35), sample((5, 96), seed=1)


def with_peak(weight, peak):
    weight = weight.copy()
    weight[:, 5::32] = peak
    return weight


WEIGHTS = {
    "normal": NORMAL,
    # As in a checkpoint. Few bits give many ties, both in rounding and for the greatest magnitude.
    "bfloat16": (NORMAL * 0.02).astype(BF16),
    "halves": with_peak(RANDOM.integers(-254, 255, NORMAL.shape) / 2, 127),
    "sixteenths": RANDOM.integers(-16, 17, NORMAL.shape) / 16,
    "zeros": np.zeros((17, 64)),
    "negative zeros": -np.zeros((17, 64)),
    "mixed zeros": NORMAL * 0,
    "sparse": NORMAL * (abs(NORMAL) > 2.5),
    # The scales run from normal float16s, through subnormal ones, to 0.
    "tiny": NORMAL * np.logspace(-1, -30, len(NORMAL))[:, None],
    "huge": with_peak(NORMAL * 1e4, 65504),
}


def quantised(weight, storage):
    return gguf.quants.quantize(np.asarray(weight, np.float32), TYPES[storage])


def weights_of(layer):
    weight = gguf.quants.dequantize(layer.to_blocks(), TYPES[layer.storage])
    return wide(weight[:, : layer.inputs])


def padded(x):
    return np.pad(x, [(0, 0), (0, -x.shape[1] % 32)])


def assert_holds(layer, blocks):
    found = layer.to_blocks()
    assert found.dtype == np.uint8
    assert np.array_equal(found, blocks.view(np.uint8))


@each_storage
@pytest.mark.parametrize("weight", WEIGHTS.values(), ids=WEIGHTS)
def test_the_very_bytes(weight, storage):
    assert_holds(lanekit.Linear(weight, storage=storage), quantised(weight, storage))


@pytest.mark.parametrize(("storage", "most"), [("q8_0", 127 * 65504), ("q4_0", 8 * 65504)])
def test_the_greatest_scale(storage, most):
    weight = with_peak(NORMAL * (most / 8), -most)
    assert_holds(lanekit.Linear(weight, storage=storage), quantised(weight, storage))


@each_quantised
def test_weights_too_small_for_any_scale_are_zeros(storage):
    weight = NORMAL * np.logspace(-35, -45, len(NORMAL))[:, None]
    assert not weights_of(lanekit.Linear(weight, storage=storage)).any()


@each_quantised
@pytest.mark.parametrize("inputs", [1, 31, 33, 70])
def test_a_part_filled_block_is_padded_with_zeros(storage, inputs):
    weight, x = WEIGHT[:, :inputs], X[:, :inputs]
    layer = lanekit.Linear(weight.T, layout="inputs_by_outputs", storage=storage)
    blocks = quantised(padded(weight), storage)
    assert_holds(layer, blocks)
    again = lanekit.Linear.from_blocks(blocks, storage=storage, inputs=inputs)
    assert np.array_equal(again(x), layer(x))


@each_storage
def test_through_a_file(storage, tmp_path):
    options = {"storage": storage, "activation": "prelu", "params": BIAS[::-1]}
    layer, path = lanekit.Linear(WEIGHT, BIAS, **options), tmp_path / "model.gguf"
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tensor("ours", layer.to_blocks(), raw_dtype=TYPES[storage])
    writer.add_tensor("theirs", quantised(WEIGHT, storage), raw_dtype=TYPES[storage])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    ours, theirs = gguf.GGUFReader(path).tensors
    for tensor in ours, theirs:
        assert isinstance(tensor.data, np.memmap)
        assert not tensor.data.flags.writeable
        found = lanekit.Linear.from_blocks(tensor.data, BIAS, **options)
        assert (found.inputs, found.outputs, found.storage) == (96, 35, storage)
        assert found(X).tobytes() == layer(X).tobytes()


@each_storage
@pytest.mark.parametrize("layout", LAYOUTS)
def test_blocks_in_any_layout(storage, layout):
    blocks = quantised(WEIGHT, storage)
    for given in laid_out(blocks, layout), New(laid_out(blocks, layout)):
        assert_holds(lanekit.Linear.from_blocks(given, storage=storage), blocks)


def test_a_matrix_of_bfloat16():
    weight = WEIGHT.astype(BF16)
    assert_holds(lanekit.Linear.from_blocks(weight.T, storage="bfloat16"), weight.T.copy())


def test_a_layer_shares_no_memory_and_needs_no_temporary():
    blocks = quantised(NORMAL, "q8_0")
    with no_copy(blocks):
        layer = lanekit.Linear.from_blocks(blocks, storage="q8_0")
    blocks[...] = layer.to_blocks()[...] = 0
    assert_holds(layer, quantised(NORMAL, "q8_0"))


@each_quantised
@pytest.mark.parametrize("inputs", [1, 70, 512])
def test_the_error_bound(storage, inputs):
    layer = lanekit.Linear(NORMAL[:, :inputs], storage=storage)
    # The blocks' magnitudes differ widely, so one scale for a whole row would miss the bound.
    magnitudes = 10 ** np.random.default_rng(1).uniform(-6, 6, (9, 16))
    x = (NORMAL[:9] * magnitudes.repeat(32, axis=1))[:, :inputs].astype(np.float32)
    peaks = abs(wide(padded(x))).reshape(9, -1, 32).max(axis=2).repeat(32, axis=1)[:, :inputs]
    weight = weights_of(layer).T
    roundoff = 32 * 2.0**-24 * abs(x)
    assert np.all(abs(layer(x) - x @ weight) <= (peaks / 254 + roundoff) @ abs(weight))


@each_quantised
def test_each_input_is_within_the_bound(storage):
    # With this weight, a block's scale is exactly 1.
    unit = {"q8_0": 127, "q4_0": -8}[storage]
    x = NORMAL[:, :160] * np.float32([1e-4, 1e4, 1, 1e2, 1e-2]).repeat(32)
    seen = wide(lanekit.Linear(unit * np.eye(160), storage=storage)(x)) / unit
    errors, peaks = (abs(it).reshape(-1, 32).max(axis=1) for it in (seen - x, wide(x)))
    assert np.all(errors <= peaks * (1 / 254 + 2.0**-21))


@each_storage
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_shows_in_its_row_alone(storage, value):
    layer, x = lanekit.Linear(WEIGHT, BIAS, storage=storage), X.copy()
    x[2, 40] = value
    found = layer(x)
    assert not np.isfinite(found[2]).any()
    assert np.array_equal(np.delete(found, 2, axis=0), np.delete(layer(X), 2, axis=0))


@each_storage
def test_a_row_has_the_same_bits_alone(storage):
    layer, x = lanekit.Linear(NORMAL, storage=storage), sample((29, 512))
    assert np.array([layer(row) for row in x]).tobytes() == layer(x).tobytes()


@pytest.mark.parametrize("storage", ["float16", "q8_0", "q4_0"])
@pytest.mark.parametrize("value", [1e7, -np.inf, np.nan])
def test_a_weight_that_the_format_cannot_hold(storage, value):
    weight = WEIGHT.copy()
    weight[1, 4] = value
    with pytest.raises(ValueError, match=r"^`weight` is \S+ at element 100; it must lie in"):
        lanekit.Linear(weight, storage=storage)


BLOCKS = quantised(WEIGHT, "q8_0")


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"blocks": WEIGHT}, TypeError, "`blocks.dtype` is float32; it must be uint8, as"),
        ({"blocks": WEIGHT, "storage": "float16"}, TypeError, "it must be uint8 or float16, as"),
        ({"blocks": BLOCKS.ravel()}, ValueError, r"`blocks.shape` is \(3570,\); it must have two"),
        ({"blocks": BLOCKS[:0]}, ValueError, r"`blocks.shape` is \(0, 102\)"),
        ({"blocks": BLOCKS[:, :0]}, ValueError, r"`blocks.shape` is \(35, 0\)"),
        ({"storage": "q4_0"}, ValueError, r"\(35, 102\); it must end in a multiple of 18, as"),
        ({"storage": "q4_k"}, ValueError, "`storage` is 'q4_k'; it must be one of 'float32'"),
        ({"inputs": 64}, ValueError, "`inputs` is 64; it must lie in 65 to 96, as"),
        ({"inputs": 97}, ValueError, "`inputs` is 97"),
        ({"inputs": -1}, ValueError, "`inputs` is -1"),
        ({"inputs": 50, "storage": "float16"}, ValueError, "`inputs` is 50; it must be 51, as"),
        ({"bias": BIAS[1:]}, ValueError, r"`bias.shape` is \(34,\); it must be \(35,\)"),
        ({"activation": "prelu"}, ValueError, "`params` is None"),
    ],
)
def test_bad_blocks(options, error, text):
    with pytest.raises(error, match=text):
        lanekit.Linear.from_blocks(**({"blocks": BLOCKS, "storage": "q8_0"} | options))
