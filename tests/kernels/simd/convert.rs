//! Conversions between `f32` and the two 16-bit formats.

use std::ptr::{null, null_mut};

use half::{bf16, f16};
use lanekit::ffi::simd::*;

use crate::support::*;

const SIGN: u16 = 0x8000;

/// A 16-bit format, with its two entry points.
pub struct Format {
    narrow: unsafe extern "C" fn(*const f32, usize, *mut u16),
    widen: unsafe extern "C" fn(*const u16, usize, *mut f32),
    /// What some bits stand for.
    value: fn(u16) -> f32,
    infinity: u16,
}

pub const BFLOAT16: Format = Format {
    narrow: SimdFloat32ToBFloat16,
    widen: SimdBFloat16ToFloat32,
    value: |bits| bf16::from_bits(bits).to_f32_const(),
    infinity: 0x7F80,
};

pub const FLOAT16: Format = Format {
    narrow: SimdFloat32ToFloat16,
    widen: SimdFloat16ToFloat32,
    value: |bits| f16::from_bits(bits).to_f32_const(),
    infinity: 0x7C00,
};

impl Format {
    pub fn narrow(&self, values: &[f32], placement: Placement) -> Vec<u16> {
        let src = Guarded::new(values, placement);
        let dst = Guarded::new(&vec![0x5555; values.len()], placement);
        unsafe { (self.narrow)(src.ptr(), src.len(), dst.ptr()) };
        assert_accepted();
        dst.to_vec()
    }

    pub fn widen(&self, bits: &[u16], placement: Placement) -> Vec<f32> {
        let src = Guarded::new(bits, placement);
        let dst = Guarded::new(&vec![0.123; bits.len()], placement);
        unsafe { (self.widen)(src.ptr(), src.len(), dst.ptr()) };
        assert_accepted();
        dst.to_vec()
    }

    /// Each finite value, the tie above it and the floats beside both, with what they round to.
    fn around_every_tie(&self) -> Vec<(f32, u16)> {
        let value = |bits| f64::from((self.value)(bits));
        let positive = (0..self.infinity).flat_map(|low| {
            let high = low + 1;
            // The step to infinity counts as the one before it.
            let last = high.min(self.infinity - 1);
            let tie = (value(low) + (value(last) - value(last - 1)) / 2.0) as f32;
            let (exact, even) = (value(low) as f32, high & !1);
            [
                (exact.next_down().max(0.0), low),
                (exact, low),
                (exact.next_up(), low),
                (tie.next_down(), low),
                (tie, even),
                (tie.next_up(), high),
            ]
        });
        let beyond = [f32::MAX, f32::INFINITY].map(|x| (x, self.infinity));
        positive.chain(beyond).flat_map(|(x, bits)| [(x, bits), (-x, bits | SIGN)]).collect()
    }
}

#[test]
fn every_narrow_value_widens_exactly_in_either_float_mode() {
    let all = Vec::from_iter(0..=u16::MAX);
    for format in [BFLOAT16, FLOAT16] {
        let want: Vec<f32> = all.iter().map(|&bits| (format.value)(bits)).collect();
        each_backend(|backend| {
            let widen = || format.widen(&all, Placement::End);
            assert_same_bits(&widen(), &want, backend);
            assert_same_bits(&in_fast_mode(widen), &want, format_args!("{backend}, fast"));
        });
    }
}

fn check_every_tie(format: Format) {
    let (values, want): (Vec<f32>, Vec<u16>) = format.around_every_tie().into_iter().unzip();
    each_backend(|backend| {
        let narrow = || format.narrow(&values, Placement::End);
        for (mode, got) in [("default", narrow()), ("fast", in_fast_mode(narrow))] {
            for ((x, got), want) in values.iter().zip(got).zip(&want) {
                assert!(got == *want, "{backend}, {mode}: {x:e} is {got:#x}, not {want:#x}");
            }
        }
    });
}

#[test]
fn bf16_ties_go_to_even_in_either_float_mode() {
    check_every_tie(BFLOAT16);
}

#[test]
fn binary16_ties_go_to_even_in_either_float_mode() {
    check_every_tie(FLOAT16);
}

#[test]
fn floats_beyond_the_range_of_float16_become_zero_or_infinity() {
    let powers = |exponents: std::ops::Range<i32>| exponents.map(|e| 1.7 * 2f64.powi(e));
    each_backend(|_| {
        for (exponents, want) in [(-149..-25, 0), (16..128, FLOAT16.infinity)] {
            let values: Vec<f32> = powers(exponents).flat_map(|x| [x as f32, -x as f32]).collect();
            let want = [want, want | SIGN].repeat(values.len() / 2);
            assert_eq!(FLOAT16.narrow(&values, Placement::End), want);
        }
    });
}

#[test]
fn nan_of_any_payload_stays_nan() {
    let payloads = (0..23).flat_map(|bit| [1 << bit, (2 << bit) - 1, 0x7F_FFFF >> bit << bit]);
    let nans = payloads.flat_map(|payload| [0x7F80_0000, 0xFF80_0000].map(|top| top | payload));
    let nans: Vec<f32> = nans.map(f32::from_bits).collect();
    each_backend(|_| {
        for format in [BFLOAT16, FLOAT16] {
            for values in nans.chunks(1).chain([&nans[..]]) {
                for (nan, got) in values.iter().zip(format.narrow(values, Placement::End)) {
                    assert!((format.value)(got).is_nan(), "{:#x} is {got:#x}", nan.to_bits());
                }
            }
        }
    });
}

#[test]
fn every_length_and_alignment_rounds_alike() {
    let bfloat16 = [(1.004, 0x3F81), (3.39e38, 0x7F7F), (-1e-40, 0x8001)];
    let float16 = [(1.0009, 0x3C01), (65510.0, 0x7BFF), (-4e-8, 0x8001)];
    each_backend(|_| {
        for (format, pairs) in [(BFLOAT16, bfloat16), (FLOAT16, float16)] {
            for len in 0..=70 {
                let (values, want): (Vec<f32>, Vec<u16>) =
                    pairs.into_iter().cycle().take(len).unzip();
                let wide: Vec<f32> = want.iter().map(|&bits| (format.value)(bits)).collect();
                for placement in [Placement::End, Placement::Start(0), Placement::Start(len % 16)] {
                    assert_eq!(format.narrow(&values, placement), want);
                    assert_eq!(format.widen(&want, placement), wide);
                }
            }
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    for Format { narrow, widen, .. } in [BFLOAT16, FLOAT16] {
        check_pointers(["src", "dst"], |[src, dst]| unsafe { narrow(src, 5, dst.cast()) });
        check_pointers(["src", "dst"], |[src, dst]| unsafe { widen(src.cast(), 5, dst) });
        check_refusal("`size` is", |x| unsafe { narrow(x, usize::MAX, x.cast()) });
        check_refusal("`size` is", |x| unsafe { widen(x.cast(), usize::MAX, x) });
        unsafe {
            narrow(null(), 0, null_mut());
            widen(null(), 0, null_mut());
        }
        assert_accepted();
    }
}
