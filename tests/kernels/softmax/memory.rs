//! Scratch stays under 2 MB at any size, unless views really overlap.

use super::Function;
use crate::support::heap::assert_small_scratch;
use crate::support::tensor::Dtype::*;
use crate::support::tensor::*;
use crate::support::*;

/// Calls every function on each set of `views`, with each of `types` in turn.
fn check(types: &[[Dtype; 2]], views: impl Fn([i64; 2]) -> Vec<[Geometry; 3]>) {
    let views = OVER_2_MB.map(views).concat();
    let buffer = Strided::zeros(F64, room(views.as_flattened()));
    let _settings = lock_settings();
    for (index, views) in views.iter().enumerate() {
        for (turn, function) in Function::ALL.into_iter().enumerate() {
            let [from, to] = types[(index + index / 4 + turn) % types.len()];
            let from = if function.is_forward() { from } else { to };
            let tensors = [0, 1, 2].map(|at| buffer.view_as([from, from, to][at], &views[at]));
            let tensors = function.select(tensors.each_ref());
            let what = format!("{function:?} of {tensors:?}");
            assert_small_scratch(what, || assert_ok(function.status(&tensors, 1)));
        }
    }
}

const FLOATS: [[Dtype; 2]; 4] = [[F32; 2], [F64; 2], [F16; 2], [Bf16; 2]];

#[test]
fn large_views_in_any_layout_and_type() {
    check(&[&FLOATS[..], &[[U8, F16], [Bf16, F32], [I64, F64]]].concat(), apart);
}

#[test]
fn large_views_in_place() {
    check(&FLOATS, in_place);
}

#[test]
fn large_interleaved_views() {
    check(&FLOATS, interleaved);
}
