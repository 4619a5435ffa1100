//! The right values where ML.NET's own kernels go wrong.

use super::call::{STEP, Weights, random_entries};
use super::properties::{check_forward, check_update};
use crate::support::{Placement, each_backend};

#[test]
fn every_lane_counts_at_every_dimension() {
    each_backend(|_| {
        for dim in 1..=40 {
            let weights = Weights::random(1, 3, dim, Placement::End);
            let entries = [(0, 0, 0.9), (2, 11, -0.8), (1, 4, 0.7), (2, 5, 0.6)];
            let mut example = weights.example(&entries, Placement::End);
            check_forward(&weights, &example);
            check_update(&weights, &mut example, STEP);
        }
    });
}

#[test]
fn a_huge_entry_does_not_pair_with_itself() {
    each_backend(|_| {
        for dim in [4, 7, 20] {
            let mut weights = Weights::random(1, 2, dim, Placement::End);
            weights.linear.edit(|w| w.fill(0.0));
            let (large, small) = ((1, 3, 226_802.0), (1, 4, 1e-3));
            assert_eq!(weights.forward(&weights.example(&[large], Placement::End)), 0.0);
            for pair in [[large, small], [small, large]] {
                check_forward(&weights, &weights.example(&pair, Placement::End));
            }
        }
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn offsets_do_not_wrap_at_32_bits() {
    let learn_from = |first_feature: usize, dim: i32| {
        let mut weights = Weights::random(1, 3, dim, Placement::End);
        let mut example = weights.example(&random_entries(1, 3, 6), Placement::End);
        example.features.edit(|all| all.iter_mut().for_each(|j| *j += first_feature as i32));
        weights.linear.pass_as_tail(first_feature);
        weights.linear_accum.pass_as_tail(first_feature);
        weights.latent.pass_as_tail(first_feature * 3 * dim as usize);
        weights.latent_accum.pass_as_tail(first_feature * 3 * dim as usize);
        weights.learn(&example)
    };
    each_backend(|_| {
        for dim in [4, 7, 20] {
            assert_eq!(learn_from(1 << 30, dim), learn_from(0, dim));
        }
    });
}
