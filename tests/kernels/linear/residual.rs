//! The residual, which is added last.

use super::call::Linear;
use crate::products::Operands;
use crate::support::activation::Activation;
use crate::support::heap::*;
use crate::support::*;

/// The result when `y` holds the residual. `observe` gets the bare call.
fn in_place(
    layer: &Linear,
    operands: &Operands,
    residual: &[f32],
    observe: impl FnOnce(&dyn Fn()),
) -> Vec<f32> {
    let (x, y) = (operands.a.as_ptr(), Guarded::new(residual, Placement::End));
    observe(&|| assert_ok(layer.call(operands.sizes[0], (x, 0), (y.ptr(), 0), (y.ptr(), 0))));
    y.to_vec()
}

/// Asserts that a residual, apart or in `y`, adds one rounding to the result without it.
#[track_caller]
fn check(operands: &Operands) {
    let sizes @ [m, n, _] = operands.sizes;
    let residual = floats_around(0.0, 5.0, 7, m * n);
    for storage in [Type::F32, Type::Bf16] {
        let layer = Linear::new(true, storage, operands);
        let plain = layer.forward(&operands.a, None, Placement::End);
        let want: Vec<f32> =
            plain.iter().zip(&residual).map(|(y, residual)| y + residual).collect();
        let what =
            format!("{sizes:?} in {storage:?} with activation {}", operands.activation.number);
        assert_same_bits(
            &layer.forward(&operands.a, Some(&residual), Placement::End),
            &want,
            &what,
        );
        assert_same_bits(&in_place(&layer, operands, &residual, |call| call()), &want, &what);
    }
}

fn with_prelu(sizes: [usize; 3]) -> Operands {
    Operands { activation: Activation::exact_prelu(sizes[1]), ..Operands::seeded(sizes) }
}

#[test]
fn it_follows_every_activation() {
    each_backend(|_| {
        for sizes in [[1, 37, 5], [7, 18, 131]] {
            for activation in Activation::all(sizes[1]) {
                check(&Operands { activation, ..Operands::seeded(sizes) });
            }
        }
    });
}

#[test]
fn it_outlasts_several_blocks_of_k() {
    each_backend(|_| {
        for sizes in [[1, 70, 1537], [7, 18, 3101], [19, 33, 1600], [5, 2, 4700]] {
            check(&with_prelu(sizes));
        }
    });
}

#[test]
fn it_follows_the_slabs_and_threads_of_large_layers() {
    each_backend(|_| {
        for sizes in [[800, 530, 41], [420, 35, 1601], [20, 1030, 1541], [3301, 3, 3001]] {
            let operands = with_prelu(sizes);
            check(&operands);
            let (layer, residual) =
                (Linear::new(true, Type::F32, &operands), floats(7, sizes[0] * sizes[1]));
            assert_same_on_any_threads(format_args!("{sizes:?}"), || {
                in_place(&layer, &operands, &residual, |call| call())
            });
        }
    });
}

#[test]
fn it_costs_no_allocation_in_y() {
    each_backend(|_| {
        for sizes @ [m, n, _] in [[40, 40, 40], [7, 18, 1601]] {
            let operands = with_prelu(sizes);
            let layer = Linear::new(true, Type::F32, &operands);
            in_place(&layer, &operands, &floats(7, m * n), |call| {
                assert_no_allocation_once_warm(call)
            });
        }
    });
}

#[test]
fn it_is_not_copied_out_of_a_large_y() {
    each_backend(|_| {
        let [first, doubled] = [4200, 8400].map(|m| {
            let (operands, mut peak) = (with_prelu([m, 35, 1601]), 0);
            let layer = Linear::new(true, Type::F32, &operands);
            on_a_new_thread(|| {
                in_place(&layer, &operands, &floats(7, m * 35), |call| peak = peak_bytes(call))
            });
            peak
        });
        assert!(doubled <= first, "{first} bytes, then {doubled}");
    });
}
