//! Exact results on either side of each edge of a tile, a panel, a block of K and a slab.

use std::num::NonZero;

use lanekit::internals::force_num_threads;

use super::{Operands, Route};
use crate::simd::int8::{Int8, OVERFLOW, PRECISE};
use crate::support::activation::Activation;
use crate::support::*;

/// Checks each route once. Those that can take PReLU get it, because it shows an activation that is
/// applied twice or to another column.
#[track_caller]
fn check_routes(sizes: [usize; 3], biased: bool, routes: Vec<Route>) {
    let (mut operands, activation) = (Operands::integers(sizes), Activation::exact_prelu(sizes[1]));
    let (fused, plain): (Vec<_>, Vec<_>) =
        routes.into_iter().partition(|route| route.has(&activation));
    operands.bias.take_if(|_| !biased);
    let sums = operands.exact_sums();
    each_backend(|_| operands.check_against(&sums, &plain));
    operands.activation = activation;
    each_backend(|_| operands.check_against(&sums, &fused));
}

/// Checks every entry point, int8 included. Every third shape has no bias.
#[track_caller]
fn check(shapes: impl IntoIterator<Item = [usize; 3]>) {
    for (index, sizes) in shapes.into_iter().enumerate() {
        check_routes(sizes, index % 3 != 1, Route::main());
        let int8 = Int8::seeded(sizes);
        for compatibility in [PRECISE, OVERFLOW] {
            let want = int8.model(compatibility);
            each_backend(|_| int8.check_against(&want, compatibility, Placement::End));
        }
    }
}

fn grid(ms: &[usize], ns: &[usize], ks: &[usize]) -> Vec<[usize; 3]> {
    let rows = |m| ns.iter().flat_map(move |&n| ks.iter().map(move |&k| [m, n, k]));
    ms.iter().copied().flat_map(rows).collect()
}

#[test]
fn tiles_of_every_height_and_panels_of_every_number() {
    // Only the greater depth is too much for weights that are kept as an ordinary matrix.
    check(grid(&[1, 2, 3, 4, 5, 6, 7], &[15, 16, 32, 48, 64, 79, 96, 112, 145], &[9, 385]));
}

#[test]
fn narrow_products_of_every_width() {
    let widths = Vec::from_iter(1..=17);
    check([grid(&[6, 13, 53], &widths, &[3]), grid(&[2, 3, 5, 11], &widths, &[260])].concat());
}

#[test]
fn one_row_or_column_of_every_short_depth() {
    let depths = Vec::from_iter((1..=18).chain(23..=25));
    check(
        [grid(&[8, 15, 16, 17, 50], &[1], &depths), grid(&[1], &[1, 9, 16, 50], &depths)].concat(),
    );
}

#[test]
fn large_matrices_under_one_or_two_vectors() {
    check([
        [1, 1, 9301],
        [1027, 1, 70],
        [1027, 2, 1030],
        [2, 1027, 70],
        [1, 133, 771],
        [1, 21, 771],
    ]);
}

#[test]
fn last_panels_of_every_width() {
    let widths = Vec::from_iter(1..=33);
    check([grid(&[1, 7], &widths, &[131]), grid(&[4], &widths, &[2, 390])].concat());
}

#[test]
fn short_sums_of_every_length() {
    check((1..=35).chain([63, 64, 65]).map(|k| [1 + k % 8, 17 + k % 3 * 7, k]));
}

#[test]
fn few_rows_and_the_first_that_are_many() {
    check(grid(&Vec::from_iter(1..=19), &[33, 70], &[67]));
}

#[test]
fn few_rows_along_many_columns() {
    check([[1, 4115, 9], [5, 1650, 9], [12, 700, 19]]);
}

/// Rows of 1,024 floats are swept whatever the size of the caches.
#[test]
fn few_rows_in_sweeps_of_every_height() {
    check((2..=12).map(|m| [m, 1024, 33 + m]).chain([[3, 1101, 400]]));
}

#[test]
fn narrow_weights_whose_columns_are_copied() {
    check(grid(&[40], &Vec::from_iter(2..=9), &[97, 112]));
}

#[test]
fn blocks_of_k() {
    let depths = [1535, 1536, 1537, 1538, 3073];
    check([grid(&[1], &[33], &depths), grid(&[7], &[18], &depths), vec![[18, 17, 1539]]].concat());
}

#[test]
fn large_slabs_of_rows_and_columns() {
    check([[771, 530, 41], [1543, 19, 131], [19, 2101, 67], [400, 3, 3101]]);
}

#[test]
fn large_slabs_carry_their_sums_between_blocks_of_k() {
    for sizes in [[775, 275, 1537], [100, 2290, 1537], [1, 16_403, 1537]] {
        check_routes(sizes, true, Route::few());
    }
}

#[test]
fn large_weights_under_few_rows() {
    check([[1, 1100, 1537], [6, 530, 3073], [16, 1030, 769], [17, 530, 1541]]);
}

#[test]
fn large_sums_are_rounded_to_bfloat16_only_at_the_end() {
    // Too deep for one block of K, in each combination of types.
    let operands = Operands::integers([19, 35, 4611]);
    each_backend(|_| operands.check_exact(&Route::all()));
}

#[test]
fn large_products_give_each_thread_its_own_slopes_and_bias() {
    each_backend(|_| {
        force_num_threads(NonZero::new(3).unwrap());
        for sizes in [[20, 1030, 1541], [1030, 20, 1541]] {
            let activation = Activation::exact_prelu(sizes[1]);
            Operands { activation, ..Operands::integers(sizes) }.check_exact(&Route::few());
        }
    });
}
