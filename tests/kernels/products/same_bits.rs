//! What a result does not depend on.

use lanekit::ffi::simd::SimdGemm32fNN;

use super::{Operands, Route};
use crate::simd::context::Setup;
use crate::support::activation::{Activation, GELU};
use crate::support::*;

fn constant_routes() -> impl Iterator<Item = Route> {
    Route::main().into_iter().filter(|route| route.has_constant_weights())
}

fn with_gelu(sizes: [usize; 3]) -> Operands {
    Operands { activation: Activation::new(GELU, &[]), ..Operands::seeded(sizes) }
}

/// Asserts that the last rows of a product have the same bits in each of `batches`.
#[track_caller]
fn check_batches(sizes: [usize; 3], batches: &[usize]) {
    check_batches_of(with_gelu(sizes), batches);
}

#[track_caller]
fn check_batches_of(operands: Operands, batches: &[usize]) {
    let sizes @ [rows, n, k] = operands.sizes;
    each_backend(|_| {
        for route in constant_routes() {
            let all = route.run(&operands, Placement::End);
            for &m in batches {
                let a = operands.a[(rows - m) * k..].to_vec();
                let last = Operands { sizes: [m, n, k], a, ..operands.clone() };
                let what = format_args!("{route:?}, {m} rows of {sizes:?}");
                assert_same_bits(&route.run(&last, Placement::End), &all[(rows - m) * n..], what);
            }
        }
    });
}

#[test]
fn a_row_has_the_same_bits_in_any_batch() {
    for [n, k] in [[70, 33], [1, 100], [10, 400], [19, 131]] {
        check_batches([50, n, k], &Vec::from_iter(1..=17));
    }
}

/// Without an activation, one row, a few and many each have a kernel of their own.
#[test]
fn a_row_of_a_thin_layer_has_the_same_bits_in_any_batch() {
    for k in (1..=18).chain([255, 256, 257, 1100]) {
        check_batches_of(Operands::seeded([20, 1, k]), &[1, 2, 7, 8, 15, 16]);
    }
    for n in [2, 3, 5, 6, 12, 13, 24, 31] {
        check_batches_of(Operands::seeded([20, n, 390]), &[1, 2, 3, 5, 11, 12, 13]);
    }
}

#[test]
fn a_row_of_a_large_layer_has_the_same_bits_in_any_batch() {
    check_batches([50, 17, 1600], &Vec::from_iter(1..=17));
    check_batches([800, 35, 3101], &[1, 5, 16, 17, 200]);
    check_batches([40, 1030, 769], &[1, 2, 7, 16, 17]);
}

#[test]
fn constant_weights_have_the_same_bits_through_any_call_and_layout() {
    each_backend(|_| {
        for sizes in [[1, 70, 33], [7, 1, 100], [13, 19, 131], [3, 17, 1601]] {
            let operands = with_gelu(sizes);
            for precision in [[Type::F32; 2], [Type::F32, Type::Bf16], [Type::Bf16; 2]] {
                let mut alike = constant_routes().filter(|route| {
                    route.precision() == precision && route.elements()[2] == Type::F32
                });
                let want = alike.next().unwrap().run(&operands, Placement::End);
                for route in alike {
                    let got = route.run(&operands, Placement::End);
                    assert_same_bits(&got, &want, format_args!("{route:?} of {sizes:?}"));
                }
            }
        }
    });
}

#[test]
fn any_alignment_has_the_same_bits() {
    each_backend(|_| {
        for operands in [[3, 70, 33], [19, 18, 131]].map(Operands::seeded) {
            for route in Route::main() {
                let product = route.prepare(&operands);
                assert_same_anywhere(|placement| bits(&product.run(&operands, placement)));
            }
        }
    });
}

#[track_caller]
fn check_threads(sizes: [usize; 3], routes: &[Route]) {
    let operands = Operands::seeded(sizes);
    for route in routes {
        each_backend(|_| {
            let product = route.prepare(&operands);
            assert_same_on_any_threads(format_args!("{route:?} of {sizes:?}"), || {
                product.run(&operands, Placement::End)
            });
        });
    }
}

#[test]
fn large_products_have_the_same_bits_on_any_threads() {
    // By columns and by rows, each with a thin last panel.
    check_threads([70, 627, 600], &Route::main());
    check_threads([701, 35, 1100], &Route::main());
}

#[test]
fn large_products_with_few_rows_or_columns_have_the_same_bits_on_any_threads() {
    let routes = [Route::few(), vec![Route::Gemm { transposed: true }]].concat();
    check_threads([7, 2243, 1601], &routes);
    check_threads([2101, 3, 3001], &routes);
    check_threads([1, 2101, 3001], &[Route::LayerForward, Route::Context(Setup::V6)]);
}

#[test]
fn threads_share_one_handle() {
    let sizes @ [m, _, k] = [19, 35, 30];
    let of_thread =
        |thread: u64| Operands { a: floats(10 + thread, m * k), ..Operands::seeded(sizes) };
    let operands = [0, 1, 2, 3].map(of_thread);
    each_backend(|_| {
        for route in Route::main() {
            let product = route.prepare(&operands[0]);
            let alone = operands.each_ref().map(|operands| product.run(operands, Placement::End));
            concurrently(|thread| {
                let thread = thread as usize;
                for _ in 0..4 {
                    let got = product.run_within(&operands[thread], Placement::End, |call| {
                        // A GEMM adds to C, so it cannot be repeated.
                        let repeats = if matches!(route, Route::Gemm { .. }) { 1 } else { 5 };
                        (0..repeats).for_each(|_| call());
                    });
                    assert_same_bits(&got, &alone[thread], format_args!("{route:?}"));
                }
            });
        }
    });
}

#[test]
fn a_single_column_has_the_same_bits_at_any_stride() {
    each_backend(|_| {
        for sizes @ [m, _, k] in [
            [1, 1, 9],
            [1, 1, 200],
            [1, 1, 600],
            [20, 1, 5],
            [8, 1, 100],
            [45, 1, 29],
            [3, 1, 2100],
        ] {
            let Operands { a, weights, .. } = Operands::seeded(sizes);
            let [contiguous, spaced] = [1, 2].map(|ldb| {
                let b = Vec::from_iter(weights.iter().flat_map(|&it| [it].repeat(ldb)));
                let mut c = vec![0.0; m];
                let (a, b, to) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
                unsafe { SimdGemm32fNN(m, 1, k, &1.0, a, k, b, ldb, &0.0, to, 1) };
                c
            });
            assert_same_bits(&spaced, &contiguous, format_args!("{sizes:?}"));
        }
    });
}
