//! The narrow storages of a layer, attention, and the steps between.

use lanekit::ffi::linear::*;

use super::groups::Group;
use crate::attention::{Attention, ROUTES, Shape, gated, rms_norm, rotary};
use crate::linear::call::{Linear, STORAGES};
use crate::products::Operands;
use crate::support::activation::{Activation, SWISH};
use crate::support::tensor::Dtype::{Bf16, Bool, F16, F32};
use crate::support::tensor::*;
use crate::support::*;

pub const GROUPS: &[Group] = &[
    ("linear_f16", |at| layers(LK_STORE_F16, at)),
    ("linear_q8_0", |at| layers(LK_STORE_Q8_0, at)),
    ("linear_q4_0", |at| layers(LK_STORE_Q4_0, at)),
    ("weight_blocks", weight_blocks),
    ("attention", |at| attention(F32, at)),
    ("rms_norms", |at| [F32, Bf16].map(|dtype| rms_norms(dtype, at)).concat()),
    ("rotations", |at| [F32, Bf16].map(|dtype| rotations(dtype, at)).concat()),
    ("rotary_tables", rotary_tables),
    ("gated_activations", |at| [F32, Bf16].map(|dtype| gated_activations(dtype, at)).concat()),
];

/// This is apart because Bochs rounds ties to binary16 wrongly.
pub const BINARY16: &[Group] = &[("transformer_steps_to_f16", |at| {
    [attention, rms_norms, rotations, gated_activations].map(|step| step(F16, at)).concat()
})];

/// Each height of a tile, a partial block, and several blocks of K.
fn layers(storage: LkWeightStorage, placement: Placement) -> Vec<f32> {
    let run = |sizes @ [m, n, _]: [usize; 3]| {
        let activation = Activation::new(SWISH, &[1.0]);
        let operands = Operands { activation, ..Operands::seeded(sizes) }.without_ties();
        let blocks = Linear::stored_as(storage, true, &operands).blocks(placement);
        let layer = Linear::from_blocks(storage, &blocks, &operands);
        layer.forward(&operands.a, Some(&floats(4, m * n)), placement)
    };
    let tiles = (1..=7).map(|m| [m, 85, 224]);
    tiles.chain([[1, 1, 1], [13, 31, 50], [3, 3, 6201], [3, 17, 6201]]).flat_map(run).collect()
}

fn weight_blocks(placement: Placement) -> Vec<f32> {
    let operands = Operands::seeded([1, 19, 100]).without_ties();
    let blocks = STORAGES.map(|it| Linear::stored_as(it, true, &operands).blocks(placement));
    blocks.concat().into_iter().map(f32::from).collect()
}

/// Each route with each type of cache, and with each way to hide keys.
fn attention(output: Dtype, placement: Placement) -> Vec<f32> {
    let bands = Shape { heads: [2, 1], queries: 100, keys: 130, sizes: [3, 2] };
    let (layout, mut results) = (Arrangement::ROW_MAJOR.at(placement), Vec::new());
    for shape in ROUTES.into_iter().chain([bands]) {
        let [single, half, brain] = [F32, F16, Bf16].map(|it| Attention::seeded(shape, it, layout));
        let masked = |call: Attention, dtype| call.masked(dtype, &[shape.keys], |key| key % 7 > 0);
        for call in [single.causal(), masked(half, Bool), masked(brain, F32)] {
            let out = call.output(output, layout);
            assert_ok(call.status(&out));
            results.extend(out.floats());
        }
    }
    results
}

/// What `step` makes of rows of several lengths. It gets those, one more row, and the output.
fn rows(dtype: Dtype, placement: Placement, step: impl Fn([&Strided; 3])) -> Vec<f32> {
    let run = |shape: [i64; 2]| {
        let [x, other, out] = &[(shape, 1), ([1, shape[1]], 2), (shape, 3)].map(|(shape, seed)| {
            Strided::seeded(dtype, &shape, Arrangement::ROW_MAJOR.at(placement), seed)
        });
        step([x, other, out]);
        out.floats()
    };
    [[5, 2], [3, 19], [40, 70], [1, 2101]].map(run).concat()
}

fn rms_norms(dtype: Dtype, placement: Placement) -> Vec<f32> {
    rows(dtype, placement, |[x, weight, out]| {
        assert_ok(rms_norm::status(x, Some(weight), 1e-5, out));
    })
}

fn rotations(dtype: Dtype, placement: Placement) -> Vec<f32> {
    let turned = rotary::LAYOUTS.map(|layout| {
        rows(dtype, placement, |[x, tables, out]| {
            let pairs = x.shape()[1] / 2;
            let [cos, sin] = &[0, pairs].map(|start| tables.slice(1, start..start + pairs));
            assert_ok(rotary::status([x, cos, sin, out], layout));
        })
    });
    turned.concat()
}

fn rotary_tables(placement: Placement) -> Vec<f32> {
    let fill = |(base, first)| {
        let layout = Arrangement::ROW_MAJOR.at(placement);
        let tables = [F32, Bf16].map(|dtype| Strided::unwritten(dtype, &[4, 70], layout));
        assert_ok(rotary::fill_tables(base, first, &tables));
        tables.map(|table| table.floats())
    };
    [(1e4, 0), (1e6, 1 << 22)].map(fill).as_flattened().concat()
}

/// SwiGLU, and each activation on forty columns of the longest row.
fn gated_activations(dtype: Dtype, placement: Placement) -> Vec<f32> {
    let activations = gated::activations();
    rows(dtype, placement, |[gate, up, out]| {
        let (up, len) = (&up.broadcast_to(gate.shape()), gate.shape()[1]);
        assert_ok(gated::status([gate, up, out], &Activation::new(SWISH, &[])));
        for (start, activation) in (len / 2..len - 40).step_by(40).zip(&activations) {
            let parts = [gate, up, out].map(|it| it.slice(1, start..start + 40));
            assert_ok(gated::status(parts.each_ref(), activation));
        }
    })
}
