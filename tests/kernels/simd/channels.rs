//! `SimdSynetPreluLayerForward` and `SimdSynetAddBias`, which take a value for each channel.

use std::ptr::{null, null_mut};

use lanekit::ffi::simd::*;
use proptest::prelude::*;

use crate::support::*;

pub const FORMATS: [SimdTensorFormatType; 2] = [SimdTensorFormatNchw, SimdTensorFormatNhwc];

/// How an array is laid out.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub channels: usize,
    pub spatial: usize,
    pub format: SimdTensorFormatType,
}

impl Image {
    pub fn len(self) -> usize {
        self.channels * self.spatial
    }

    /// The distance between neighbouring channels.
    pub fn channel_stride(self) -> usize {
        if self.format == SimdTensorFormatNchw { self.spatial } else { 1 }
    }

    pub fn channel_of(self, at: usize) -> usize {
        at / self.channel_stride() % self.channels
    }

    pub fn prelu(self, values: &[f32], slopes: &[f32], placement: Placement) -> Vec<f32> {
        let (Self { channels, spatial, format }, slopes) = (self, Guarded::new(slopes, placement));
        apart_and_in_place(Type::F32, values, placement, |src, dst| unsafe {
            SimdSynetPreluLayerForward(
                src.ptr(),
                slopes.ptr(),
                channels,
                spatial,
                dst.ptr(),
                format,
            );
        })
    }

    pub fn add_bias(self, values: &[f32], bias: &[f32], placement: Placement) -> Vec<f32> {
        let (bias, dst) = (Guarded::new(bias, placement), Guarded::new(values, placement));
        unsafe {
            SimdSynetAddBias(bias.ptr(), self.channels, self.spatial, dst.ptr(), self.format)
        };
        assert_accepted();
        dst.to_vec()
    }

    /// Asserts that both functions round once.
    #[track_caller]
    fn check(self, values: &[f32], params: &[f32], placement: Placement) {
        let model = |function: fn(f32, f32) -> f32| -> Vec<f32> {
            values
                .iter()
                .enumerate()
                .map(|(at, &x)| function(x, params[self.channel_of(at)]))
                .collect()
        };
        // Equal values suffice for PReLU, whose zeros may have either sign.
        let prelu = model(|x, slope| if x > 0.0 { x } else { slope * x });
        assert_eq!(self.prelu(values, params, placement), prelu, "{self:?}");
        let sums = self.add_bias(values, params, placement);
        assert_same_bits(&sums, &model(|x, bias| x + bias), format_args!("{self:?}"));
    }
}

#[test]
fn any_size_and_format_is_exact() {
    each_backend(|_| {
        let sizes = prop_oneof![[0..40usize, 0..40], [1..4usize, 1..300], [1..300usize, 1..4]];
        let inputs = (sizes, prop::sample::select(&FORMATS), placements());
        proptest!(seeded(200), |(([channels, spatial], format, placement) in inputs)| {
            let image = Image { channels, spatial, format };
            image.check(&floats(1, image.len()), &floats_around(0.0, 3.0, 2, channels), placement);
        });
    });
}

#[test]
fn extreme_values_are_exact() {
    let values = [0.0, -0.0, 1e-40, -1e-40, f32::MAX, f32::MIN, f32::INFINITY].repeat(19);
    let params: Vec<f32> =
        [0.0, -0.0, 0.5, -3.0, 1e-41, 1e38].into_iter().cycle().take(19).collect();
    each_backend(|_| {
        for format in FORMATS {
            Image { channels: 19, spatial: 7, format }.check(&values, &params, Placement::End);
        }
    });
}

#[test]
fn nan_in_a_bias_stays_in_its_channel() {
    each_backend(|_| {
        for format in FORMATS {
            let image = Image { channels: 3, spatial: 21, format };
            let sums = image.add_bias(&[1.0; 63], &[1.0, f32::NAN, 2.0], Placement::End);
            let want: Vec<f32> =
                (0..63).map(|at| [2.0, f32::NAN, 3.0][image.channel_of(at)]).collect();
            assert_same_bits(&sums, &want, format_args!("{image:?}"));
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    let (prelu, add_bias) = (SimdSynetPreluLayerForward, SimdSynetAddBias);
    for format in FORMATS {
        check_pointers(["src", "slope", "dst"], |[x, p, y]| unsafe {
            prelu(x, p, 2, 3, y, format)
        });
        check_pointers(["bias", "dst"], |[bias, y]| unsafe { add_bias(bias, 2, 3, y, format) });
        check_refusal("is of size", |x| unsafe { prelu(x, x, 2, usize::MAX, x, format) });
        check_refusal("is of size", |x| unsafe { add_bias(x, 2, usize::MAX, x, format) });
        unsafe {
            prelu(null(), null(), 0, 3, null_mut(), format);
            add_bias(null(), 0, 3, null_mut(), format);
        }
        assert_accepted();
    }
    for number in [-1, 2] {
        let (format, words) = (SimdTensorFormatType(number), format!("`format` is {number}"));
        check_refusal(&words, |x| unsafe { prelu(x, x.add(32), 2, 3, x, format) });
        check_refusal(&words, |x| unsafe { add_bias(x.add(32), 2, 3, x, format) });
    }
}
