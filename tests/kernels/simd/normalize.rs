//! Layer normalisation across channels, in `f32` and bfloat16.

use std::ptr::null_mut;

use lanekit::ffi::simd::*;
use proptest::prelude::*;

use super::channels::{FORMATS, Image};
use crate::support::*;

/// The entry point, by its element type, and the scalar arguments.
#[derive(Clone, Copy, Debug)]
pub struct Normalize {
    pub element: Type,
    pub batch: usize,
    pub image: Image,
    pub eps: f32,
}

impl Normalize {
    /// Both types in both formats.
    pub fn all([batch, channels, spatial]: [usize; 3]) -> impl Iterator<Item = Self> {
        let images = FORMATS.map(|format| Image { channels, spatial, format });
        let of_type = move |element| images.map(|image| Self { element, batch, image, eps: 1e-5 });
        [Type::F32, Type::Bf16].into_iter().flat_map(of_type)
    }

    pub fn len(self) -> usize {
        self.batch * self.image.len()
    }

    pub fn call(self, [src, scale, shift, eps, buf, dst]: [*mut f32; 6]) {
        let Self { batch, image: Image { channels, spatial, format }, .. } = self;
        unsafe {
            match self.element {
                Type::F32 => SimdSynetNormalizeLayerForwardV2(
                    src, batch, channels, spatial, scale, shift, eps, format, buf, dst,
                ),
                Type::Bf16 => {
                    let (src, dst) = (src.cast(), dst.cast());
                    SimdSynetNormalizeLayerForward16bV2(
                        src, batch, channels, spatial, scale, shift, eps, format, buf, dst,
                    );
                }
            }
        }
    }

    /// Asserts on the way that a `buf` of the stated size changes no bit.
    pub fn run(self, x: &[f32], [scale, shift]: [&[f32]; 2], placement: Placement) -> Vec<f32> {
        let scratch = match self.element {
            Type::Bf16 => self.image.channels,
            Type::F32 if self.image.format == SimdTensorFormatNchw => self.image.spatial,
            Type::F32 => 0,
        };
        let [scale, shift, eps, buf] = [scale, shift, &[self.eps], &vec![f32::NAN; scratch]]
            .map(|array| Guarded::new(array, placement));
        let [without, with] = [null_mut(), buf.ptr()].map(|buf| {
            apart_and_in_place(self.element, x, placement, |src, dst| {
                self.call([src.ptr(), scale.ptr(), shift.ptr(), eps.ptr(), buf, dst.ptr()]);
            })
        });
        assert_same_bits(&with, &without, "with `buf`");
        without
    }

    /// The bound is that of the recorded cases, plus what two ulps of the mean do to a result.
    #[track_caller]
    fn check(self, x: &[f32], placement: Placement) {
        let (channels, stride) = (self.image.channels, self.image.channel_stride());
        let x: Vec<f32> = x.iter().map(|&x| self.element.round(x)).collect();
        let (scale, shift) = (floats_around(0.5, 1.5, 2, channels), floats(3, channels));
        let y = self.run(&x, [&scale, &shift], placement);
        for first in (0..x.len()).filter(|&at| self.image.channel_of(at) == 0) {
            let lane = || (0..channels).map(|channel| f64::from(x[first + channel * stride]));
            let mean = lane().sum::<f64>() / channels as f64;
            let variance = lane().map(|x| (x - mean).powi(2)).sum::<f64>() / channels as f64;
            let deviation = (variance + f64::from(self.eps)).sqrt();
            for (channel, x) in lane().enumerate() {
                let (at, factor) =
                    (first + channel * stride, f64::from(scale[channel]) / deviation);
                let want = (x - mean) * factor + f64::from(shift[channel]);
                let bound = 2e-5 + 2e-5 * want.abs() + 4.0 * U * (mean * factor).abs();
                let right = self.element.accepts(y[at], want, bound);
                assert!(right, "{self:?}, element {at}: {}, not {want}", y[at]);
            }
        }
    }
}

#[test]
fn any_shape_matches_the_model() {
    each_backend(|_| {
        let shapes = prop_oneof![
            [0..3usize, 0..20, 0..40],
            [1..3usize, 1..200, 1..6],
            [1..2usize, 1..5, 1..300]
        ];
        let inputs = (shapes, prop::sample::select(&[1e-12, 1e-5, 0.5][..]), placements());
        proptest!(seeded(60), |((shape, eps, placement) in inputs)| {
            for call in Normalize::all(shape) {
                Normalize { eps, ..call }.check(&floats_around(1.0, 4.0, 1, call.len()), placement);
            }
        });
    });
}

#[test]
fn a_mean_far_above_the_deviation_keeps_the_accuracy() {
    each_backend(|_| {
        for call in [[2, 7, 19], [1, 384, 5], [1, 1543, 17]].into_iter().flat_map(Normalize::all) {
            // A bfloat16 has no bits for a finer deviation.
            let means = if call.element == Type::F32 { [1e3, -1e5] } else { [30.0, -100.0] };
            for mean in means {
                call.check(&floats_around(mean, 1.0, 1, call.len()), Placement::End);
            }
        }
    });
}

#[test]
fn an_outlier_in_the_first_channel_keeps_the_accuracy() {
    each_backend(|_| {
        for call in Normalize::all([1, 4099, 3]) {
            let mut x = floats(1, call.len());
            let first_channel = (0..call.len()).filter(|&at| call.image.channel_of(at) == 0);
            first_channel.for_each(|at| x[at] = 3e4);
            call.check(&x, Placement::End);
        }
    });
}

#[test]
fn large_channel_counts_do_not_drift() {
    each_backend(|_| {
        for shape in [[1, 200_003, 1], [1, 100_000, 3], [2, 20_001, 17], [1, 3, 70_001]] {
            for call in Normalize::all(shape) {
                let far = if call.element == Type::F32 { 1e4 } else { 50.0 };
                for mean in [0.0, far] {
                    call.check(&floats_around(mean, 1.0, 1, call.len()), Placement::End);
                }
                let two_values = floats(1, call.len()).into_iter().map(|x| 0.3 + 0.7 * x.signum());
                call.check(&Vec::from_iter(two_values), Placement::End);
            }
        }
    });
}

#[test]
fn equal_channels_give_the_shift() {
    each_backend(|_| {
        for call in [[1, 1, 19], [2, 37, 3]].into_iter().flat_map(Normalize::all) {
            call.check(&vec![0.7; call.len()], Placement::End);
        }
    });
}

#[test]
fn nan_and_infinity_stay_at_their_position() {
    each_backend(|_| {
        for call in Normalize::all([2, 21, 19]) {
            let mut x = floats(1, call.len());
            (x[0], x[200], x[call.len() - 1]) = (f32::NAN, f32::INFINITY, f32::NAN);
            call.check(&x, Placement::End);
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    for valid in Normalize::all([2, 3, 4]) {
        check_pointers(["src", "scale", "shift", "eps", "dst"], |[src, scale, shift, eps, dst]| {
            valid.call([src, scale, shift, eps, null_mut(), dst]);
        });
        check_refusal("is of size", |x| Normalize { batch: usize::MAX, ..valid }.call([x; 6]));
        for number in [-1, 2] {
            let image = Image { format: SimdTensorFormatType(number), ..valid.image };
            let words = format!("`format` is {number}");
            check_refusal(&words, |x| Normalize { image, ..valid }.call([x; 6]));
        }
    }
}

#[test]
fn equal_channels_give_exactly_the_shift() {
    each_backend(|_| {
        for (channels, value) in [(7, 0.1), (384, 1e9), (384, 1.6e10), (384, -3.7e12), (1000, 1e15)]
        {
            for call in Normalize::all([1, channels, 3]) {
                let (scale, shift) = (floats(2, channels), vec![0.5; channels]);
                let y = call.run(&vec![value; call.len()], [&scale, &shift], Placement::End);
                assert!(y.iter().all(|&y| y == 0.5), "{call:?} on {value}: {}", y[0]);
            }
        }
    });
}
