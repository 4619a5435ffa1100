//! The memory that a handle holds, and the scratch that a call takes.

use super::{Operands, Route, is_small};
use crate::support::activation::Activation;
use crate::support::heap::*;
use crate::support::*;

/// The most that a handle may hold beyond what it reports: its own fields and alignment.
const OVERHEAD: usize = 512;

#[test]
fn a_handle_holds_little_more_than_its_weights_and_frees_them() {
    each_backend(|_| {
        for sizes @ [_, n, k] in
            [[1, 1, 32], [1, 17, 33], [1, 17, 385], [9, 1000, 32], [1, 10, 4096], [500, 97, 385]]
        {
            let mut operands = Operands::seeded(sizes);
            // Below that, a bias and a slope for each output are a tenth of bfloat16 weights.
            if k > 40 {
                operands.activation = Activation::exact_prelu(n);
            }
            for route in Route::main().into_iter().filter(|route| route.has_constant_weights()) {
                let before = held_bytes();
                let product = route.prepare(&operands);
                let (held, reported) = ((held_bytes() - before) as usize, product.reported_bytes());
                let element =
                    if route.precision()[1] == Type::F32 || is_small(n, k) { 4 } else { 2 };
                let (weights, panel) = (n * k * element, 16 * k * element);
                let what =
                    format_args!("{route:?} of {sizes:?} holds {held} and reports {reported}");
                assert!((weights..=weights + weights / 10 + panel).contains(&reported), "{what}");
                assert!((reported..=reported + OVERHEAD).contains(&held), "{what}");
                drop(product);
                assert_eq!(held_bytes(), before, "{what}");
            }
        }
    });
}

#[test]
fn a_context_without_constant_weights_has_no_room_for_them() {
    let sizes @ [_, n, _] = [100, 100, 100];
    let operands = Operands { activation: Activation::exact_prelu(n), ..Operands::seeded(sizes) };
    for route in Route::main() {
        if route.has(&operands.activation) && !route.has_constant_weights() {
            let before = held_bytes();
            let product = route.prepare(&operands);
            let (held, bias_and_slopes) =
                ((held_bytes() - before) as usize, 8 * n.next_multiple_of(16));
            assert!(held <= bias_and_slopes + OVERHEAD, "{route:?} holds {held}");
            drop(product);
            assert_eq!(held_bytes(), before, "{route:?}");
        }
    }
}

#[test]
fn a_warm_call_allocates_nothing() {
    each_backend(|_| {
        for operands in
            [[1, 40, 40], [40, 40, 40], [7, 3, 200], [18, 17, 1540]].map(Operands::seeded)
        {
            for route in Route::main() {
                let product = route.prepare(&operands);
                product.run_within(&operands, Placement::End, |call| {
                    assert_no_allocation_once_warm(call)
                });
            }
        }
    });
}

fn scratch_bytes(route: Route, operands: &Operands) -> usize {
    let product = route.prepare(operands);
    on_a_new_thread(|| {
        let mut peak = 0;
        product.run_within(operands, Placement::End, |call| peak = peak_bytes(call));
        peak
    })
}

/// Asserts that doubling one size of a shape, which must fill the blocks already, takes no more.
#[track_caller]
fn check_scratch(sizes: [usize; 3], axis: usize, routes: &[Route]) {
    let mut doubled = sizes;
    doubled[axis] *= 2;
    let operands = [sizes, doubled].map(Operands::seeded);
    each_backend(|_| {
        for &route in routes {
            let [first, second] =
                operands.each_ref().map(|operands| scratch_bytes(route, operands));
            assert!(
                second <= first,
                "{route:?}: {first} bytes for {sizes:?}, {second} for {doubled:?}"
            );
        }
    });
}

#[test]
fn scratch_stops_growing_with_one_large_size() {
    check_scratch([20_000, 18, 20], 0, &Route::main());
    check_scratch([20, 20_000, 20], 1, &Route::main());
    check_scratch([20, 18, 24_576], 2, &Route::main());
    check_scratch([2, 3, 196_608], 2, &Route::main());
}

#[test]
fn scratch_for_running_sums_stops_growing_on_large_shapes() {
    check_scratch([3100, 50, 1538], 0, &Route::few());
    check_scratch([48, 4100, 1538], 1, &Route::few());
}
