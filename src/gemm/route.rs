//! Which kernel computes a product.

use super::epilogue::Epilogue;
use super::input::Input;
use super::split::{self, Grain};
use super::sums::Sums;
use super::{Operand, blocked, dots, stream, tile};
use crate::isa::dispatch;
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, Shared};

/// Computes the product and hands it to `epilogue`, whose output overlaps neither factor. The rows
/// of `a` are contiguous.
pub fn multiply(a: Input, b: Operand, epilogue: &Epilogue) -> Result<()> {
    let ([m, n], k) = (epilogue.output.shape(), a.cols());
    assert_eq!(a.rows(), m);
    let route = Route::choose(a, b, n);
    #[allow(unsafe_code)]
    // SAFETY: the parts cover different elements of C, which overlaps neither factor. Each reads
    // only its own elements of the addend.
    let shared = unsafe { Shared::new((&a, &b, &route, epilogue)) };
    split::run(
        // Quantised weights take about half the time of floats.
        [m, n, if b.input_len() > 0 { k / 2 } else { k }],
        || route.grain(b),
        #[inline(always)]
        |rows, cols| {
            let (&a, &b, &route, epilogue) = shared.get();
            match route {
                Route::Dots(a, b) => {
                    let sums = &mut Sums::whole(epilogue, [rows.start, cols.start]);
                    let (a, b) = (a.row_block(rows), b.row_block(cols));
                    dispatch!(|isa| dots::multiply(isa, a, b, sums));
                    Ok(())
                }
                Route::Stream(a, b) => scratch::with(stream::SCRATCH, |scratch| {
                    let corner = [rows.start, cols.start];
                    let factors = [a.row_block(rows), b.col_block(cols)];
                    dispatch!(|isa| stream::multiply(isa, factors, epilogue, corner, scratch));
                }),
                Route::Blocked { chained } => {
                    blocked::multiply(a, b, epilogue, [rows, cols], chained)
                }
            }
        },
    )
}

/// How a product is computed. It is chosen before the work is split, so that the number of threads
/// cannot change it.
#[derive(Clone, Copy)]
enum Route<'a> {
    /// Dots of the rows of A and of the transpose of B, both in place.
    Dots(Matrix<'a>, Matrix<'a>),
    /// Chains with A and B in place.
    Stream(Matrix<'a>, Matrix<'a>),
    /// Chains for that many columns and dots for the rest, block by block.
    Blocked { chained: usize },
}

impl<'a> Route<'a> {
    #[inline(always)]
    fn grain(&self, b: Operand) -> Grain {
        match (self, b) {
            // Each part packs all of B again, which only many rows repay.
            (Self::Blocked { .. }, Operand::Plain(_)) => {
                Grain { rows: 32 * tile::MAX_ROWS, ..Grain::FINE }
            }
            // Each part quantises its rows of A again.
            (_, b) if b.input_len() > 0 => Grain { cols: 256, ..Grain::FINE },
            // The hardware's prefetcher follows only long runs of B's rows.
            (Self::Stream(..), _) => Grain { cols: 1024, ..Grain::FINE },
            _ => Grain::FINE,
        }
    }

    #[inline(always)]
    fn choose(a: Input<'a>, b: Operand<'a>, n: usize) -> Self {
        let (m, k) = (a.rows(), a.cols());
        match (a.in_place(), b) {
            (Some(a), Operand::Packed(b)) if b.chained() == 0 => {
                Self::Dots(a, b.leftover(0..k, 0..n))
            }
            (_, Operand::Packed(b)) => Self::Blocked { chained: b.chained() },
            (a, Operand::Plain(b)) => {
                let chained = dots::chained_columns(k, n);
                match (a, b.in_place(), b.transposed().in_place()) {
                    (Some(a), _, Some(b)) if dots::beats_packing([m, n, k]) || chained == 0 => {
                        Self::Dots(a, b)
                    }
                    (Some(a), Some(b), _) if stream::beats_packing([m, n, k]) => Self::Stream(a, b),
                    _ => Self::Blocked { chained },
                }
            }
        }
    }
}
