//! Matrices with gaps between their rows, and matrices that overlap.

use std::num::NonZero;
use std::ptr::null;

use lanekit::internals::force_num_threads;
use proptest::prelude::*;

use super::call::Linear;
use crate::products::Operands;
use crate::support::activation::{Activation, GELU};
use crate::support::*;

/// Where a matrix starts in a buffer, and its stride as C gets it.
type View = (usize, usize);

fn positions((start, stride): View, rows: usize, cols: usize) -> impl Iterator<Item = usize> {
    let stride = if stride == 0 { cols } else { stride };
    (0..rows).flat_map(move |row| (0..cols).map(move |col| start + row * stride + col))
}

fn layer(sizes: [usize; 3], storage: Type) -> Linear {
    let activation = Activation::new(GELU, &[]);
    Linear::new(false, storage, &Operands { activation, ..Operands::seeded(sizes) })
}

/// Asserts that a call on views of one buffer is the call on dense copies, and changes only `y`.
/// What is neither `x` nor the residual starts as NaN, and the last view ends at a guard page.
#[track_caller]
fn check(sizes @ [m, n, k]: [usize; 3], storage: Type, x: View, residual: Option<View>, y: View) {
    let in_x = || positions(x, m, k);
    let in_residual = || residual.into_iter().flat_map(|view| positions(view, m, n));
    let len = in_x().chain(in_residual()).chain(positions(y, m, n)).max().unwrap() + 1;
    let (values, mut want) = (floats(5, len), vec![f32::NAN; len]);
    in_x().chain(in_residual()).for_each(|at| want[at] = values[at]);
    let (layer, buffer) = (layer(sizes, storage), Guarded::new(&want, Placement::End));

    let dense_x: Vec<f32> = in_x().map(|at| values[at]).collect();
    let dense_residual: Vec<f32> = in_residual().map(|at| values[at]).collect();
    let dense_y = layer.forward(&dense_x, residual.map(|_| &dense_residual[..]), Placement::End);
    positions(y, m, n).zip(dense_y).for_each(|(at, value)| want[at] = value);

    let output = |(start, stride): View| (buffer.ptr().wrapping_add(start), stride);
    let input = |view| (output(view).0.cast_const(), view.1);
    assert_ok(layer.call(m, input(x), residual.map_or((null(), 0), input), output(y)));
    assert_same_bits(
        &buffer,
        &want,
        format_args!("{sizes:?} from {x:?} and {residual:?} to {y:?}"),
    );
}

#[test]
fn any_strides_and_overlap_read_the_inputs_first() {
    each_backend(|_| {
        let view =
            || (prop_oneof![0..3usize, 0..200usize, 0..6000usize], prop::option::of(0..40usize));
        let sizes = prop_oneof![[1..20usize, 1..70, 1..50], [1..9usize, 1..20, 100..140]];
        let storage = prop::sample::select(&[Type::F32, Type::Bf16][..]);
        let inputs = (sizes, storage, view(), prop::option::of(view()), view());
        proptest!(seeded(300), |((sizes, storage, x, residual, y) in inputs)| {
            let [_, n, k] = sizes;
            let view = |(start, gap): (usize, Option<usize>), cols| (start, gap.map_or(0, |gap| cols + gap));
            check(sizes, storage, view(x, k), residual.map(|residual| view(residual, n)), view(y, n));
        });
    });
}

/// Checks the ways in which a network reuses a buffer.
#[track_caller]
fn check_reuse(sizes @ [m, n, k]: [usize; 3]) {
    let (wide, beyond) = (n.max(k), 3 * m * (n + k));
    for (x, residual, y) in [
        // In place, and with `x` as the residual too.
        ((0, 0), None, (0, 0)),
        ((0, wide), Some((0, wide)), (0, wide)),
        // The residual is `y`, with the same stride spelt in two ways, and with gaps.
        ((beyond, 0), Some((0, 0)), (0, n)),
        ((beyond, k + 1), Some((0, n + 3)), (0, n + 3)),
        // It starts where `y` does but has another stride, or lags by a row or an element.
        ((beyond, 0), Some((0, 0)), (0, n + 3)),
        ((beyond, 0), Some((0, 0)), (n, 0)),
        ((beyond, 0), Some((0, 0)), (1, 0)),
        // All three are columns of one matrix.
        ((0, k + 2 * n), Some((k, k + 2 * n)), (k + n, k + 2 * n)),
        // Only one element is shared.
        ((0, 0), None, (m * k - 1, 0)),
        ((m * n - 1, 0), None, (0, 0)),
    ] {
        check(sizes, Type::F32, x, residual, y);
    }
}

#[test]
fn a_buffer_can_be_reused() {
    each_backend(|_| {
        [[1, 150, 150], [19, 70, 70], [13, 3, 131], [7, 18, 1601]].into_iter().for_each(check_reuse)
    });
}

#[test]
fn a_large_buffer_can_be_reused_on_several_threads() {
    each_backend(|_| {
        force_num_threads(NonZero::new(3).unwrap());
        [[100, 420, 420], [420, 35, 1601]].into_iter().for_each(check_reuse);
    });
}

#[test]
fn different_columns_of_one_matrix_are_not_copied() {
    let sizes @ [m, n, k] = [50, 40, 30];
    let stride = k + 2 * n;
    each_backend(|_| {
        let layer = layer(sizes, Type::F32);
        let matrix = Guarded::new(&floats(1, m * stride), Placement::End);
        let [x, residual, y] = [0, k, k + n].map(|column| matrix.ptr().wrapping_add(column));
        heap::assert_no_allocation_once_warm(|| {
            assert_ok(layer.call(m, (x, stride), (residual, stride), (y, stride)));
        });
    });
}

#[test]
fn threads_with_any_row_count_fill_neighbouring_columns() {
    let sizes @ [m, n, k] = [23, 19, 40];
    each_backend(|_| {
        let (layer, x) = (layer(sizes, Type::Bf16), floats(1, m * k));
        let y = Array::new(vec![f32::NAN; m * 4 * n], Placement::End);
        concurrently(|thread| {
            let (thread, step) = (thread as usize, [1, 4, 7, m][thread as usize]);
            for first in (0..m).step_by(step).cycle().take(50) {
                let (x, y) =
                    (x[first * k..].as_ptr(), y.ptr().wrapping_add((4 * first + thread) * n));
                assert_ok(layer.call(step.min(m - first), (x, 0), (null(), 0), (y, 4 * n)));
            }
        });
        let alone = layer.forward(&x, None, Placement::End);
        let want: Vec<f32> = alone.chunks(n).flat_map(|row| row.repeat(4)).collect();
        assert_same_bits(&y, &want, "four views");
    });
}
