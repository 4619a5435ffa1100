//! Softmax along the middle axis, in `f32` and bfloat16.

use std::ptr::null_mut;

use lanekit::ffi::simd::*;
use proptest::prelude::*;

use crate::softmax::Function;
use crate::support::tensor::{Dtype, Strided};
use crate::support::*;

/// The entry points.
#[derive(Clone, Copy, Debug)]
pub enum Softmax {
    LayerForward,
    F32,
    Bf16,
}

impl Softmax {
    pub const ALL: [Self; 3] = [Self::LayerForward, Self::F32, Self::Bf16];

    fn element(self) -> Type {
        if matches!(self, Self::Bf16) { Type::Bf16 } else { Type::F32 }
    }

    pub fn call(self, src: *mut f32, [outer, count, inner]: [usize; 3], dst: *mut f32) {
        unsafe {
            match self {
                Self::LayerForward => SimdSynetSoftmaxLayerForward(src, outer, count, inner, dst),
                Self::F32 => SimdSynetSoftmax32f(src, outer, count, inner, dst),
                Self::Bf16 => SimdSynetSoftmax16b(src.cast(), outer, count, inner, dst.cast()),
            }
        }
    }

    pub fn run(self, shape: [usize; 3], x: &[f32], placement: Placement) -> Vec<f32> {
        apart_and_in_place(self.element(), x, placement, |src, dst| {
            self.call(src.ptr(), shape, dst.ptr())
        })
    }

    #[track_caller]
    fn check(self, shape: [usize; 3], x: &[f32], placement: Placement) {
        let element = self.element();
        let x: Vec<f32> = x.iter().map(|&x| element.round(x)).collect();
        let model = Function::Softmax.model(&[&tensor(shape, &x)], 1);
        let results = self.run(shape, &x, placement).into_iter().zip(model);
        for (at, (got, expected)) in results.enumerate() {
            let want = expected.value();
            let bound = if x[at] == f32::NEG_INFINITY { 0.0 } else { 2e-5 * want + 1e-9 };
            let right = element.accepts(got, want, bound);
            assert!(right, "{self:?} of {shape:?}, element {at}: {got:e}, not {want:e}");
        }
    }
}

fn tensor(shape: [usize; 3], x: &[f32]) -> Strided {
    Strided::dense(Dtype::F32, &shape.map(|size| size as i64), x)
}

fn logits(radius: f32, shape: [usize; 3]) -> Vec<f32> {
    floats_around(0.0, radius, 1, shape.iter().product())
}

#[test]
fn any_shape_matches_the_model() {
    each_backend(|_| {
        let shapes = prop_oneof![
            [0..4usize, 0..12, 0..40],
            [1..40usize, 1..70, 1..2],
            [1..3usize, 1..300, 1..6]
        ];
        let inputs = (prop::sample::select(&Softmax::ALL), shapes, 0..3i32, placements());
        proptest!(seeded(240), |((softmax, shape, magnitude, placement) in inputs)| {
            softmax.check(shape, &logits(8f32.powi(magnitude), shape), placement);
        });
    });
}

#[test]
fn both_f32_names_have_the_bits_of_hpt() {
    each_backend(|_| {
        for shape in [[3, 600, 1], [37, 10, 1], [2, 21, 49], [5, 3, 2], [1, 100_009, 1]] {
            let x = logits(10.0, shape);
            let tensor = tensor(shape, &x);
            Function::Softmax.run(&[&tensor, &tensor], 1);
            for softmax in [Softmax::LayerForward, Softmax::F32] {
                let got = softmax.run(shape, &x, Placement::End);
                assert_same_bits(&got, &tensor.floats(), format_args!("{softmax:?} of {shape:?}"));
            }
        }
    });
}

#[test]
fn special_values_stay_in_their_slice() {
    let specials = [f32::NEG_INFINITY, f32::INFINITY, f32::NAN, -3e38, 3e38];
    each_backend(|_| {
        for (count, inner) in [(1, 1), (3, 1), (41, 1), (5, 2), (19, 21)] {
            // In every block the last slice is special: at one place, or all over.
            let mut x = Vec::new();
            for special in specials {
                for places in [0..1, count / 2..count / 2 + 1, count - 1..count, 0..count] {
                    let mut block = floats(2, count * inner);
                    places.for_each(|place| block[place * inner + inner - 1] = special);
                    x.extend(block);
                }
            }
            for softmax in Softmax::ALL {
                softmax.check([4 * specials.len(), count, inner], &x, Placement::End);
            }
        }
    });
}

/// Checks seeded logits, and a masked start before a late peak over equal ones.
#[track_caller]
fn check_long_lanes(shape: [usize; 3]) {
    let seeded = logits(6.0, shape);
    let mut peaked = vec![0.0; seeded.len()];
    peaked[..seeded.len() / 3].fill(f32::NEG_INFINITY);
    peaked[seeded.len() - 7] = 9.3;
    each_backend(|_| {
        for softmax in [Softmax::F32, Softmax::Bf16] {
            softmax.check(shape, &seeded, Placement::End);
            softmax.check(shape, &peaked, Placement::End);
        }
    });
}

#[test]
fn a_long_lane_does_not_drift() {
    check_long_lanes([1, 200_000, 1]);
}

#[test]
fn large_interleaved_lanes_do_not_drift() {
    for shape in [[1, 200_000, 3], [2, 20_001, 19], [2, 3, 70_001], [1, 300, 1030]] {
        check_long_lanes(shape);
    }
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    for softmax in Softmax::ALL {
        check_pointers(["src", "dst"], |[src, dst]| softmax.call(src, [2, 3, 4], dst));
        check_refusal("is of size", |x| softmax.call(x, [1 << 22; 3], x));
        for empty in [[0, 3, 4], [2, 0, 4], [2, 3, 0]] {
            softmax.call(null_mut(), empty, null_mut());
            assert_accepted();
        }
    }
}
