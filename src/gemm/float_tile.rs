//! The micro-kernel for weights that are floats: a few rows of A times a few panels of B, with the
//! sums in registers.
//!
//! For each k, a tile loads one row of each panel, broadcasts one float from each row of A, and
//! adds their products to its sums:
//!
//! ```text
//!                                 panel of B
//!                               +------------+
//!                             k |############|  loaded
//!                               |            |
//!                   k           +------------+
//!             +-----+-+-----+   +------------+
//!   6 rows    |     |#|     |   |   6 x 16   |  += A[row][k] * B[k][0..16]
//!   of A      |     |#|     |   |    sums    |
//!             +-----+-+-----+   +------------+
//!                broadcast
//! ```
//!
//! The tallest tile is 3 x 16 on SSE2, 6 x 16 on AVX2 and NEON, and 6 x 64 on AVX-512.
//!
//! A is read in place. Broadcasting a float costs the same at any address, so packing or padding A
//! would only add a pass.
//!
//! A tile needs nearly every register, and an edit that looks harmless can make the compiler keep a
//! sum on the stack, which halves the speed. After any change here, run `scripts/check-spills` on a
//! release build.

use std::array::from_fn;
use std::convert::identity;
use std::marker::PhantomData;

use super::float_formats::FloatFormat;
use super::panels::Panels;
use super::prefetch::{NextBlock, PrefetchCursor, ROUND};
use super::sums::Sums;
use super::tile::{self, Band, MAX_ROWS, add_saved, save};
use super::{CHAIN, PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, dispatch, outline};
use crate::view::{Chunk, Dtype, Matrix, Span};

/// [`tile::in_strips`] with A as it is.
#[inline]
pub fn multiply<T: FloatFormat>(a: Matrix, b: Panels<T>, next: Option<NextBlock>, sums: &mut Sums) {
    dispatch!(|isa| tile::in_strips(FloatBand { isa, a, format: PhantomData }, b, next, sums));
}

/// See [`Band::MAX_PANELS`]. The sums take up to three quarters of the registers. A single row is
/// bound by memory, which is faster with more streams.
const fn max_panels<I: Isa>() -> [usize; MAX_ROWS] {
    match (I::F32::LANES, I::REGISTERS) {
        (16, _) => [6, 4, 4, 4, 4, 4],
        (8, _) | (_, 32) => [6, 2, 1, 1, 1, 1],
        _ => [2, 1, 1, 0, 0, 0],
    }
}

#[derive(Clone, Copy)]
struct FloatBand<'a, I, T> {
    isa: I,
    a: Matrix<'a>,
    format: PhantomData<T>,
}

impl<I: Isa, T: FloatFormat> Band for FloatBand<'_, I, T> {
    type Isa = I;
    type Format = T;

    const MAX_PANELS: [usize; MAX_ROWS] = max_panels::<I>();

    #[inline(always)]
    fn isa(self) -> I {
        self.isa
    }

    #[inline(always)]
    fn rows(self) -> usize {
        self.a.rows()
    }

    #[inline(always)]
    fn blocks(self) -> usize {
        self.a.cols()
    }

    #[inline(always)]
    fn outline(self, kernel: impl FnOnce()) {
        outline!(self.isa, kernel());
    }

    #[inline(always)]
    fn ahead(b: Panels<T>, first: usize, panels: usize, tiles: usize) -> PrefetchCursor {
        PrefetchCursor::over_panels(b, first + panels, panels, tiles)
    }

    #[inline(always)]
    fn tile<const ROWS: usize, const PANELS: usize>(
        self,
        top: usize,
        b: [&[PanelRow<T>]; PANELS],
        spare: &mut [PanelRow],
        ahead: (*const u8, isize),
    ) -> [[I::F32x16; ROWS]; PANELS] {
        sum_chains(self.isa, self.a.row_block(top..top + ROWS), b, spare, ahead)
    }
}

/// The product of `a` and `b`, one chain at a time. `earlier` holds the total of the finished
/// chains while the next one has the registers.
#[inline(always)]
fn sum_chains<V: Vector, T: FloatFormat, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    a: Matrix,
    b: [&[PanelRow<T>]; PANELS],
    earlier: &mut [PanelRow],
    mut ahead: (*const u8, isize),
) -> [[V; ROWS]; PANELS] {
    // `opaque` makes the compiler keep a pointer to each row in a register. Otherwise it would
    // compute each from the stride, for every k.
    let rows: [Span; ROWS] = from_fn(|row| a.row(row).opaque());
    let mut start = 0;
    loop {
        let chain = start..a.cols().min(start + CHAIN);
        let mut sums = sum_chain::<V, T, ROWS, PANELS>(
            isa,
            from_fn(|row| rows[row].slice(chain.clone())),
            from_fn(|panel| &b[panel][chain.clone()]),
            &mut ahead,
        );
        if start > 0 {
            add_saved(sums.as_flattened_mut(), earlier);
        }
        if chain.end == a.cols() {
            return sums;
        }
        save(sums.as_flattened(), earlier);
        start = chain.end;
    }
}

/// The product of `a` and `b` as one chain. This is the inner loop, where the time goes.
#[inline(always)]
fn sum_chain<V: Vector, T: FloatFormat, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    a: [Span; ROWS],
    b: [&[PanelRow<T>]; PANELS],
    (ahead, step): &mut (*const u8, isize),
) -> [[V; ROWS]; PANELS] {
    let mut sums = [[V::zero(isa); ROWS]; PANELS];
    // `identity` is here because Rust allows `#[inline(always)]` on a closure only where that is an
    // argument.
    let mut round = identity(
        #[inline(always)]
        |steps: Chunk| {
            isa::prefetch::<2>(*ahead);
            *ahead = ahead.wrapping_offset(*step);
            for k in steps.elements() {
                for (sums, b) in sums.iter_mut().zip(b) {
                    let b = Span::from(&k.of(b)[..]).load(isa, Chunk::at(0, PANEL));
                    let b = in_order::<V, T>(b);
                    for (sum, row) in sums.iter_mut().zip(a) {
                        *sum = in_order::<V, T>(row.broadcast::<V>(isa, k).mul_add(b, *sum));
                    }
                }
                isa::end_step_of(sums.as_flattened_mut());
            }
        },
    );
    let (mut rounds, rest) = Chunk::split(ROUND, a[0].len());
    while let Some(steps) = rounds.next() {
        round(steps);
        // The exit between the two rounds keeps the compiler from interleaving them, which would
        // spill sums to the stack.
        if const { takes_two_rounds::<V::Isa>(ROWS, PANELS) } {
            let Some(steps) = rounds.next() else { break };
            round(steps);
        }
    }
    if let Some(steps) = rest {
        round(steps);
    }
    sums
}

/// [`Vector::in_order`] if the weights are f16. The compiler would otherwise convert those of later
/// steps early, and spill sums to make room.
#[inline(always)]
fn in_order<V: Vector, T: FloatFormat>(vector: V) -> V {
    if const { matches!(T::DTYPE, Dtype::F16) } { vector.in_order() } else { vector }
}

/// Whether the inner loop is unrolled to two rounds. A chain then has so few iterations that the
/// CPU predicts its end, which saves a tall tile about 1%. Other tiles gain nothing.
const fn takes_two_rounds<I: Isa>(rows: usize, panels: usize) -> bool {
    rows > 4 && panels == 1 && I::F32::LANES >= 8
}
