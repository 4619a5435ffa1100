//! Zeros, subnormals, infinities and NaN, and values that show a lane beyond the end.

use super::call::{Call, Data};
use super::model::check;
use super::routines::{ROUTINES, named};
use crate::support::{Placement, each_backend};

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
const SCALARS: [&str; 5] = ["a", "b", "mean", "primalUpdate", "threshold"];

/// A large number stands for the one term that decides a maximum.
#[test]
fn an_outlier_at_any_position_reaches_its_results_and_no_others() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            for len in [1, 3, 6, 13, 16, 29, 155] {
                let mut call = Call::new(routine, len, Data::Integers, Placement::End);
                for name in routine.arrays() {
                    for at in 0..call.arrays[name].len() {
                        let usual = call.arrays[name][at];
                        for value in NOT_FINITE.into_iter().chain([-f32::NAN, -1000.0]) {
                            call.array(name).set(at, value);
                            check(&call, format_args!("{isa}, {name}[{at}] was {value}"));
                            call.undo();
                        }
                        call.array(name).set(at, usual);
                    }
                }
            }
        }
    });
}

#[test]
fn scalars_may_be_zero_or_not_finite() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            for name in routine.among(&SCALARS) {
                for len in (0..=35).chain([64, 100, 155]) {
                    let mut call = Call::new(routine, len, Data::Integers, Placement::End);
                    for value in NOT_FINITE.into_iter().chain([0.0, -0.0, 1.0, -1.0]) {
                        if name != "threshold" || value >= 0.0 {
                            call.set(name, value);
                            check(&call, isa);
                            call.undo();
                        }
                    }
                }
            }
        }
    });
}

#[test]
fn a_factor_of_zero_is_no_shortcut() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            for factor in routine.among(&["a", "primalUpdate"]) {
                let mut call = Call::new(routine, 21, Data::Integers, Placement::End);
                call.set(factor, 0);
                call.fill(routine.arrays()[0], |at, x| *NOT_FINITE.get(at % 5).unwrap_or(&x));
                check(&call, isa);
            }
        }
    });
}

#[test]
fn a_single_operation_is_exact_on_every_pair_of_edge_values() {
    let sizes = [0.0, 1e-45, 3e-39, f32::MIN_POSITIVE, 1e-20, 0.1, 1.0, f32::MAX, f32::INFINITY];
    let edges: Vec<f32> = sizes.iter().flat_map(|&x| [x, -x]).chain([f32::NAN]).collect();
    let n = edges.len();
    let names = ["AddScalarU", "Scale", "ScaleSrcU", "ScaleAddU", "AddU", "MulElementWiseU"];
    each_backend(|isa| {
        for routine in names.into_iter().chain(["AddSU", "MaxAbsU", "MaxAbsDiffU"]).map(named) {
            // The pairs move through the lanes of whole vectors, and of the rest after them.
            for len in [1, 3, 7, 15, 37] {
                let mut call = Call::new(routine, len, Data::Random, Placement::End);
                for (first, second) in (0..n * n).map(|pair| (pair / n, pair % n)) {
                    for (name, start) in routine.arrays().into_iter().zip([first, second]) {
                        call.fill(name, |at, _| edges[(start + at) % n]);
                    }
                    for (name, at) in routine.among(&SCALARS).into_iter().zip([second, len % n]) {
                        call.set(name, edges[at]);
                    }
                    check(&call, format_args!("{isa}, edges {first} and {second}"));
                    call.undo();
                }
            }
        }
    });
}

/// At the first scale the products are subnormal, and at the second the values themselves.
#[test]
fn subnormals_are_kept() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            for (scale, len) in [-68, -136].into_iter().flat_map(|e| [1, 13, 155].map(|n| (e, n))) {
                let mut call = Call::new(routine, len, Data::Integers, Placement::End);
                let tiny = |x: f64| x * 2f64.powi(scale);
                for name in routine.arrays() {
                    call.fill(name, |_, x| tiny(x.into()) as f32);
                }
                for name in routine.among(&["b", "mean", "threshold"]) {
                    call.set(name, tiny(call.scalars[name]));
                }
                check(&call, format_args!("{isa}, scaled by 2^{scale}"));
            }
        }
    });
}

/// A lane of padding would be far from the mean, and so would squares that are taken too early.
#[test]
fn differences_are_taken_first_and_of_the_elements_alone() {
    each_backend(|isa| {
        for routine in ["SumSqDiffU", "SumAbsDiffU", "MaxAbsDiffU", "Dist2"].map(named) {
            for len in 0..=150 {
                let mut call = Call::new(routine, len, Data::Integers, Placement::Start(1));
                routine.arrays().into_iter().for_each(|name| call.fill(name, |_, x| x + 1e6));
                routine.among(&["mean"]).into_iter().for_each(|name| call.set(name, 1e6));
                check(&call, isa);
            }
        }
    });
}
