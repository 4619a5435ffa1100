//! Sums, activations and special values against the model.

use proptest::prelude::*;

use super::operands::dot;
use super::{Operands, Route};
use crate::support::activation::{Activation, whole_range};
use crate::support::*;

#[test]
fn any_size_and_alignment_matches_the_model() {
    each_backend(|_| {
        let (wide, narrow, deep) = (
            [1..20usize, 1..100, 1..50],
            [1..10usize, 1..14, 30..450],
            [1..9usize, 13..20, 1530..1545],
        );
        let sizes = prop_oneof![12 => wide, 6 => narrow, 1 => deep];
        let inputs = (prop::sample::select(Route::main()), sizes, any::<bool>(), placements());
        proptest!(seeded(500), |((route, sizes, biased, placement) in inputs)| {
            let mut operands = Operands::seeded(sizes);
            operands.bias.take_if(|_| !biased);
            operands.check_sums(route, placement);
        });
    });
}

#[test]
fn every_combination_of_types_and_flags_matches_the_model() {
    each_backend(|_| {
        for sizes in [[1, 35, 41], [7, 18, 131], [19, 21, 12]] {
            let operands = Operands::seeded(sizes);
            Route::all().into_iter().for_each(|route| operands.check_sums(route, Placement::End));
        }
    });
}

#[test]
fn every_activation_follows_the_bias() {
    each_backend(|_| {
        for sizes in [[1, 37, 5], [7, 18, 131]] {
            let mut operands = Operands::integers(sizes);
            operands.weights.iter_mut().for_each(|weight| *weight /= 32.0);
            for activation in Activation::all(sizes[1]) {
                Operands { activation, ..operands.clone() }.check_exact(&Route::main());
            }
        }
    });
}

#[test]
fn activations_keep_their_bound_over_the_whole_range() {
    let (xs, mut routes) = (whole_range(), Route::main());
    routes.retain(|route| matches!(route, Route::Linear { transposed: false, storage: Type::F32 }));
    routes.push(Route::Context(crate::simd::context::Setup::V6));
    // With a weight of 1 the values run down a column, and with an input of 1 along a row.
    let plain = |sizes| Operands { bias: None, ..Operands::seeded(sizes) };
    let column = Operands { a: xs.clone(), weights: vec![1.0], ..plain([xs.len(), 1, 1]) };
    let row = Operands { a: vec![1.0], weights: xs.clone(), ..plain([1, xs.len(), 1]) };
    each_backend(|_| {
        for operands in [&column, &row] {
            for activation in Activation::all(operands.sizes[1]) {
                Operands { activation, ..operands.clone() }.check_exact(&routes);
            }
        }
    });
}

#[test]
fn nan_and_infinity_reach_only_their_row_or_column() {
    each_backend(|_| {
        for sizes @ [m, n, k] in [[2, 3, 5], [3, 35, 21], [7, 18, 131], [19, 33, 7]] {
            for special in [f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
                // The ends of rows are where padding would multiply them by zero.
                let (mut in_a, mut in_weights) =
                    (Operands::integers(sizes), Operands::integers(sizes));
                (in_a.a[k - 1], in_a.a[(m - 1) * k]) = (special, special);
                (in_weights.weights[n - 1], in_weights.weights[(k - 1) * n]) = (special, special);
                in_a.check_exact(&Route::main());
                in_weights.check_exact(&Route::main());
            }
        }
    });
}

#[test]
fn subnormal_operands_count() {
    each_backend(|_| {
        for sizes in [[2, 3, 131], [7, 33, 9]] {
            let mut operands = Operands { bias: None, ..Operands::integers(sizes) };
            operands.weights.iter_mut().for_each(|weight| *weight *= f32::MIN_POSITIVE / 16.0);
            operands.check_exact(&Route::main());
        }
    });
}

/// The bound is about OpenBLAS's error on terms of both signs. One chain over K is far above it.
#[test]
fn the_error_of_a_large_k_stays_small() {
    for sizes @ [m, n, k] in [[1, 32, 20_000], [2, 32, 20_000], [13, 17, 20_000], [2, 32, 300_000]]
    {
        let mut operands = Operands { bias: None, ..Operands::seeded(sizes) };
        operands.a.iter_mut().chain(&mut operands.weights).for_each(|x| *x = x.abs());
        let sum = |at: usize| {
            dot((0..k).map(|i| (operands.a[at / n * k + i], operands.weights[i * n + at % n]))).0
        };
        let want = Vec::from_iter((0..m * n).map(sum));
        each_backend(|_| {
            for route in Route::main().into_iter().filter(|it| it.precision() == [Type::F32; 2]) {
                let got = route.run(&operands, Placement::End);
                let squares =
                    got.iter().zip(&want).map(|(&got, want)| (f64::from(got) / want - 1.0).powi(2));
                let error = (squares.sum::<f64>() / want.len() as f64).sqrt();
                assert!(
                    error < 3.4e-7 * (k as f64 / 20_000.0).cbrt(),
                    "{error:e} for {route:?} at {sizes:?}"
                );
            }
        });
    }
}
