//! `SimdGemm32fNN` and `NT`.

use std::ptr;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::*;
use lanekit::internals::force_num_threads;
use proptest::prelude::*;

use crate::products::dot;
use crate::support::tensor::{Arrangement, Dtype, Strided, writing_only};
use crate::support::*;

/// The scalar arguments of a call, and how its matrices are padded and placed.
#[derive(Clone, Copy, Debug)]
pub struct Gemm {
    pub transposed: bool,
    pub sizes: [usize; 3],
    pub alpha: f32,
    pub beta: f32,
    pub padding: i64,
    pub placement: Placement,
}

impl Gemm {
    pub fn plain(transposed: bool, sizes: [usize; 3]) -> Self {
        Self { transposed, sizes, alpha: 1.0, beta: 0.0, padding: 0, placement: Placement::End }
    }

    /// C afterwards, for row-major operands without gaps.
    pub fn run(self, a: &[f32], b: &[f32], c: &[f32]) -> Vec<f32> {
        let [m, n, k] = self.sizes;
        let padded = Arrangement {
            padding: [self.padding; 4],
            placement: self.placement,
            ..Arrangement::ROW_MAJOR
        };
        let matrix = |rows: usize, cols: usize, values: &[f32]| {
            let matrix = Strided::new(Dtype::F32, &[rows as i64, cols as i64], padded, values);
            (matrix.ptr::<f32>(), matrix.geometry.strides[0] as usize, matrix)
        };
        let (a, c) = (matrix(m, k, a), matrix(m, n, c));
        let b = if self.transposed { matrix(n, k, b) } else { matrix(k, n, b) };
        let gemm = if self.transposed { SimdGemm32fNT } else { SimdGemm32fNN };
        writing_only(&[&c.2], &[&c.2], || unsafe {
            gemm(m, n, k, &self.alpha, a.0, a.1, b.0, b.1, &self.beta, c.0, c.1)
        });
        assert_accepted();
        c.2.floats()
    }

    /// Runs on seeded operands, and checks each element against the model.
    fn check(self) {
        let [m, n, k] = self.sizes;
        let (a, b) = (floats(1, m * k), floats(2, k * n));
        let old = if self.beta == 0.0 { vec![f32::NAN; m * n] } else { floats(3, m * n) };
        for (at, got) in self.run(&a, &b, &old).into_iter().enumerate() {
            let (i, j) = (at / n, at % n);
            let (sum, bound) = dot((0..k)
                .map(|p| (a[i * k + p], b[if self.transposed { j * k + p } else { p * n + j }])));
            let kept =
                if self.beta == 0.0 { 0.0 } else { f64::from(self.beta) * f64::from(old[at]) };
            let (want, bound) =
                (f64::from(self.alpha) * sum + kept, f64::from(self.alpha.abs()) * bound);
            assert!(
                (f64::from(got) - want).abs() <= bound + 2.0 * U * kept.abs(),
                "{self:?} at {i}, {j}: {got}, not {want}"
            );
        }
    }
}

#[test]
fn any_size_stride_and_alignment_matches_the_model() {
    let scalar = || prop::sample::select(&[0.0, 1.0, -0.75][..]);
    each_backend(|_| {
        let inputs =
            (any::<bool>(), [0..20usize, 0..90, 0..70], scalar(), scalar(), 0..4i64, placements());
        proptest!(seeded(300), |((transposed, sizes, alpha, beta, padding, placement) in inputs)| {
            Gemm { transposed, sizes, alpha, beta, padding, placement }.check();
        });
    });
}

#[test]
fn several_slabs_bands_and_blocks_of_k() {
    each_backend(|_| {
        for sizes in [[9, 19, 3100], [770, 17, 5], [9, 530, 7], [100, 3, 1540], [13, 260, 1537]] {
            for transposed in [false, true] {
                Gemm { beta: 0.5, padding: 1, ..Gemm::plain(transposed, sizes) }.check();
            }
        }
    });
}

#[test]
fn few_rows_leave_the_gaps_of_b_unused() {
    each_backend(|_| {
        for (m, transposed) in (1..=17).flat_map(|m| [(m, false), (m, true)]) {
            for [n, k] in [[131, 37], [19, 1541]] {
                let gemm = Gemm::plain(transposed, [m, n, k]);
                Gemm { alpha: -0.75, beta: 0.5, padding: 3, ..gemm }.check();
            }
        }
    });
}

#[test]
fn more_threads_than_rows_or_panels() {
    let k = 2_500_000;
    let ones = vec![1.0; 2 * k];
    each_backend(|_| {
        force_num_threads(8.try_into().unwrap());
        for (m, n) in [(2, 2), (3, 2)] {
            let (a, mut c) = (vec![1.0; m * k], vec![0.0; m * n]);
            unsafe {
                SimdGemm32fNN(
                    m,
                    n,
                    k,
                    &1.0,
                    a.as_ptr(),
                    k,
                    ones.as_ptr(),
                    n,
                    &0.0,
                    c.as_mut_ptr(),
                    n,
                )
            };
            assert_accepted();
            assert_eq!(c, vec![k as f32; m * n]);
        }
    });
}

#[test]
fn an_infinite_weight_gives_infinity_at_any_k() {
    each_backend(|_| {
        for (transposed, m, k) in [(false, 2, 5), (true, 2, 5), (true, 2, 21), (true, 9, 21)] {
            let mut b = vec![1.0; k];
            b[k - 2] = f32::NEG_INFINITY;
            let c = Gemm::plain(transposed, [m, 1, k]).run(&vec![2.0; m * k], &b, &vec![0.0; m]);
            assert_eq!(c, vec![f32::NEG_INFINITY; m]);
        }
    });
}

#[test]
fn an_empty_sum_scales_c_whatever_alpha_is() {
    each_backend(|_| {
        for transposed in [false, true] {
            let gemm =
                Gemm { alpha: f32::INFINITY, beta: 2.0, ..Gemm::plain(transposed, [1, 2, 0]) };
            assert_eq!(gemm.run(&[], &[], &[3.0, -4.0]), [6.0, -8.0]);
        }
    });
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    let ones = [1.0f32; 4];
    let (one, none) = (ones.as_ptr(), ptr::null());
    let mut c = [7.0; 4];
    for (sizes, alpha, a, [lda, ldb, ldc], words) in [
        ([2, 2, 2], none, one, [2, 2, 2], "`alpha` is NULL"),
        ([2, 2, 2], one, none, [2, 2, 2], "`A` is NULL"),
        ([2, 2, 2], one, one.wrapping_byte_add(1), [2, 2, 2], "it must be a multiple of 4"),
        ([2, 2, 2], one, one, [1, 2, 2], "`lda` is 1; it must be at least the length of a row, 2"),
        ([2, 2, 2], one, one, [2, 1, 2], "`ldb` is 1"),
        ([2, 2, 2], one, one, [2, 2, 0], "`ldc` is 0"),
        ([usize::MAX, 2, 2], one, one, [2, 2, 2], "`M` is"),
    ] {
        let [m, n, k] = sizes;
        for gemm in [SimdGemm32fNN, SimdGemm32fNT] {
            unsafe { gemm(m, n, k, alpha, a, lda, one, ldb, one, c.as_mut_ptr(), ldc) };
            assert_refused(LK_INVALID_ARGUMENT, words);
            assert_eq!(c, [7.0; 4]);
        }
    }
}
