//! `SimdSynetInnerProduct8i`.

use std::ptr::{null, null_mut};

use lanekit::ffi::simd::*;
use proptest::prelude::*;

use crate::support::*;

pub const PRECISE: i32 = 0;
pub const OVERFLOW: i32 = 4;
pub const NARROWED: i32 = 8;

/// M x K inputs and N x K weights.
pub struct Int8 {
    pub sizes: [usize; 3],
    pub src: Vec<u8>,
    pub weights: Vec<i8>,
}

impl Int8 {
    /// Operands over the whole range of their types.
    pub fn seeded(sizes: [usize; 3]) -> Self {
        let [m, n, k] = sizes;
        let src = floats_around(128.0, 128.0, 1, m * k).iter().map(|&x| x as u8).collect();
        let weights = floats(2, n * k).iter().map(|x| (128.0 * x).floor() as i8).collect();
        Self { sizes, src, weights }
    }

    /// With the operands limited so that no pair of products saturates.
    pub fn narrowed(mut self) -> Self {
        self.src.iter_mut().for_each(|x| *x = (*x).min(180));
        self.weights.iter_mut().for_each(|w| *w = (*w).clamp(-90, 90));
        self
    }

    pub fn run(&self, compatibility: i32, placement: Placement) -> Vec<i32> {
        let ([m, n, k], compatibility) = (self.sizes, SimdSynetCompatibilityType(compatibility));
        let (src, weights) =
            (Guarded::new(&self.src, placement), Guarded::new(&self.weights, placement));
        let dst = Guarded::new(&vec![i32::MIN; m * n], placement);
        unsafe {
            SimdSynetInnerProduct8i(m, n, k, src.ptr(), weights.ptr(), dst.ptr(), compatibility)
        };
        assert_accepted();
        dst.to_vec()
    }

    /// [`Self::run`], each sum split into two floats that hold it exactly.
    pub fn run_as_floats(&self, compatibility: i32, placement: Placement) -> Vec<f32> {
        let halves = |sum: i32| [(sum >> 16) as f32, (sum & 0xFFFF) as f32];
        self.run(compatibility, placement).into_iter().flat_map(halves).collect()
    }

    pub fn model(&self, compatibility: i32) -> Vec<i32> {
        let ([m, n, k], clamped) = (self.sizes, compatibility & (OVERFLOW | NARROWED) != 0);
        let pair = |(x, w): (&[u8], &[i8])| {
            let sum: i32 = x.iter().zip(w).map(|(&x, &w)| i32::from(x) * i32::from(w)).sum();
            if clamped { sum.clamp(-32768, 32767) } else { sum }
        };
        let element = |at: usize| {
            let (x, w) = (&self.src[at / n * k..][..k], &self.weights[at % n * k..][..k]);
            x.chunks(2).zip(w.chunks(2)).map(pair).sum()
        };
        (0..m * n).map(element).collect()
    }

    #[track_caller]
    pub fn check_against(&self, want: &[i32], compatibility: i32, placement: Placement) {
        for (at, (got, &want)) in
            self.run(compatibility, placement).into_iter().zip(want).enumerate()
        {
            assert_eq!(got, want, "{:?} with {compatibility}, element {at}", self.sizes);
        }
    }
}

#[test]
fn any_size_and_flags_match_the_model() {
    each_backend(|_| {
        let inputs = ([0..15usize, 0..40, 0..200], 0..256i32, placements());
        proptest!(seeded(200), |((sizes, compatibility, placement) in inputs)| {
            let product = Int8::seeded(sizes);
            product.check_against(&product.model(compatibility), compatibility, placement);
        });
    });
}

#[test]
fn extreme_values_are_exact_or_clamped_in_pairs() {
    each_backend(|_| {
        // The last K is near the most whose exact sum fits.
        for k in [1, 2, 3, 31, 32, 33, 63, 64, 65, 127, 129, 1537, 65_001] {
            let weights = [vec![127; k], vec![-128; k]].concat();
            let product = Int8 { sizes: [1, 2, k], src: vec![255; k], weights };
            let (pairs, odd) = (k as i32 / 2, k as i32 % 2);
            let exact = [127, -128].map(|weight| 255 * weight * k as i32);
            let clamped = [32767 * pairs + 255 * 127 * odd, -32768 * pairs - 255 * 128 * odd];
            assert_eq!(product.run(PRECISE, Placement::End), exact, "K = {k}");
            assert_eq!(product.run(OVERFLOW, Placement::End), clamped, "K = {k}");
        }
    });
}

#[test]
fn pairs_start_at_even_positions() {
    each_backend(|_| {
        // Row i has two large products, at i and i + 1.
        let k = 131;
        let large = |at: usize| if (at / k..at / k + 2).contains(&(at % k)) { 255 } else { 0 };
        let src = (0..(k - 1) * k).map(large).collect();
        let product = Int8 { sizes: [k - 1, 1, k], src, weights: vec![127; k] };
        assert_eq!(product.run(OVERFLOW, Placement::End), [32767, 2 * 255 * 127].repeat(k / 2));
    });
}

#[test]
fn narrowed_operands_are_never_clamped() {
    for sizes in [[7, 19, 131], [15, 19, 131]] {
        let product = Int8::seeded(sizes).narrowed();
        let exact = product.model(PRECISE);
        each_backend(|_| assert_eq!(product.run(NARROWED, Placement::End), exact));
    }
}

/// With VNNI, operands that cannot saturate are summed exactly.
#[test]
fn one_pair_among_narrowed_operands_is_still_clamped() {
    let sizes @ [m, n, k] = [9, 11, 70];
    for (x, weight) in [(182, 90), (183, 90), (255, -128), (129, -128), (128, -128), (130, 127)] {
        for [row, col, at] in [[0, 0, 0], [m - 1, n - 1, k - 2]] {
            let mut product = Int8 { sizes, src: vec![1; m * k], weights: vec![-1; n * k] };
            product.src[row * k + at..][..2].fill(x);
            product.weights[col * k + at..][..2].fill(weight);
            let want = product.model(NARROWED);
            each_backend(|_| product.check_against(&want, NARROWED, Placement::End));
        }
    }
}

#[test]
fn large_products_are_the_same_on_any_threads() {
    for sizes in [[5, 4100, 3101], [3001, 7, 3001], [301, 410, 515]] {
        let product = Int8::seeded(sizes);
        each_backend(|_| {
            for compatibility in [PRECISE, OVERFLOW] {
                assert_same_on_any_threads(format_args!("{sizes:?} with {compatibility}"), || {
                    product.run_as_floats(compatibility, Placement::End)
                });
            }
        });
    }
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    let call = |[m, n, k]: [usize; 3], src: *const f32, weight: *const f32, dst: *mut f32| unsafe {
        let precise = SimdSynetCompatibilityType(PRECISE);
        SimdSynetInnerProduct8i(m, n, k, src.cast(), weight.cast(), dst.cast(), precise);
    };
    check_refusal("`src` is NULL", |x| call([2; 3], null(), x, x));
    check_refusal("`weight` is NULL", |x| call([2; 3], x, null(), x));
    check_refusal("`dst` is NULL", |x| call([2; 3], x, x, null_mut()));
    check_refusal("`dst` is 0x", |x| call([2; 3], x, x, x.wrapping_byte_add(2)));
    check_refusal("`src` is of size", |x| call([1 << 40, 1, 1 << 40], x, x, x));
    check_refusal("`weight` is of size", |x| call([1, 1 << 40, 1 << 40], x, x, x));
    check_refusal("`dst` is of size", |x| call([1 << 40, 1 << 40, 1], x, x, x));
}
