//! The product with light weights, for a C whose columns are contiguous.
//!
//! Such a product takes little longer than writing C, so transposing C afterwards would take most of
//! the time. This computes the transposed product instead, whose chains have the same bits.

use super::finish::Finish;
use super::split::{self, Grain};
use super::unpacked::BLOCK;
use super::{Input, Order, PANEL, Packed, direct};
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, MatrixMut, Shared, Span, blocks};

/// Whether [`multiply`] takes these weights and this C, and is faster than transposing.
pub fn suits(b: &Packed, c: MatrixMut) -> bool {
    b.order() == Some(Order::Chains) && c.row_stride() == 1 && c.rows() >= PANEL && c.cols() > 1
}

/// `c` = `a` `b` + `bias`, which has a value for each column or is empty. `c` overlaps no input.
pub fn multiply(a: Matrix, b: &Packed, bias: Span, c: MatrixMut) -> Result<()> {
    let (columns, weights, c) =
        (Input::F32(a.transposed()), b.floats().transposed(), c.transposed());
    let k = weights.cols();
    #[allow(unsafe_code)]
    // SAFETY: the parts cover different elements of C, which overlaps no input.
    let shared = unsafe { Shared::new((columns, weights, bias, c)) };
    split::run(
        [c.rows(), c.cols(), k],
        || Grain::FINE,
        |rows, cols| {
            let (columns, weights, bias, c) = shared.get();
            let width = cols.len().min((BLOCK / 4 / k).next_multiple_of(4 * PANEL));
            scratch::with(if columns.in_place().is_some() { 0 } else { k * width }, |scratch| {
                for cols in blocks(cols, width) {
                    let b = columns.block(0..k, cols.clone()).staged(scratch);
                    let finish = Finish::plain(c.block(rows.clone(), cols));
                    let row_bias = bias.slice(if bias.len() > 0 { rows.clone() } else { 0..0 });
                    direct::Product {
                        row_bias,
                        ..direct::Product::new(weights.row_block(rows.clone()), b, finish)
                    }
                    .run();
                }
            })
        },
    )
}
