//! The micro-kernel: a few rows of A times a few panels of B, with the sums in registers.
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
use std::hint::black_box;
use std::ops::Range;

use super::format::WeightFormat;
use super::panels::{Panels, blocks_of};
use super::prefetch::{NextBlock, PrefetchCursor, ROUND};
use super::sums::Sums;
use super::{CHAIN, PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, dispatch, outline};
use crate::view::{Chunk, Matrix, Span};

/// The most rows of a tile on any back end.
pub const MAX_ROWS: usize = 6;

/// How many rows of sixteen sums fit in three quarters of the registers: 3 on SSE2, 6 on AVX2 and
/// NEON, and 24 on AVX-512.
const fn capacity<I: Isa>() -> usize {
    I::REGISTERS * 3 / 4 * I::F32::LANES / PANEL
}

/// The most rows of a tile on this back end.
pub const fn max_rows<I: Isa>() -> usize {
    if capacity::<I>() < MAX_ROWS { capacity::<I>() } else { MAX_ROWS }
}

/// Whether a tile of this shape leaves enough registers for its operands. Below AVX-512, a tile
/// with several rows and several panels needs more of them, so it gets a third fewer sums.
const fn fits<I: Isa>(rows: usize, panels: usize) -> bool {
    let crowded = rows > 1 && panels > 1 && I::F32::LANES < PANEL;
    rows * panels <= if crowded { capacity::<I>() * 2 / 3 } else { capacity::<I>() }
}

/// Multiplies a band of A, which stays in L2, by each panel in turn. Meanwhile it prefetches the
/// `next` block of B if there is one, and else the panels that follow.
#[inline]
pub fn multiply<F: WeightFormat>(
    a: Matrix,
    b: Panels<F>,
    next: Option<NextBlock>,
    sums: &mut Sums,
) {
    dispatch!(|isa| in_strips(isa, a, b, next, sums));
}

#[inline(always)]
fn in_strips<I: Isa, F: WeightFormat>(
    isa: I,
    a: Matrix,
    b: Panels<F>,
    next: Option<NextBlock>,
    sums: &mut Sums,
) {
    // A tile of few rows has too few sums to hide the latency of a multiply-add. So the rows are
    // split evenly: the first `tall_rows` go into tiles of `height`, and the rest into tiles of one
    // row less.
    let tiles = a.rows().div_ceil(max_rows::<I>());
    let height = a.rows().div_ceil(tiles);
    let tall_rows = (a.rows() - (height - 1) * tiles) * height;
    let mut first = 0;
    while first < b.count() {
        // For the same reason, a tile of few rows takes several panels. A single row is bound by
        // memory, which is faster with more streams, so it takes up to six.
        let usable = |&panels: &usize| first + panels <= b.count() && fits::<I>(height, panels);
        let widths = if height == 1 { &[6, 4, 2][..] } else { &[4, 2] };
        let panels = widths.iter().copied().find(usable).unwrap_or(1);
        let ahead = match next {
            Some(next) => next.panel(first),
            None => PrefetchCursor::over_panels(b, first + panels, panels, [tiles, height]),
        };
        let mut strip = Strip { a, b, first, sums, ahead };
        strip.run(isa, 0..tall_rows, height, panels);
        if tall_rows < a.rows() {
            strip.run(isa, tall_rows..a.rows(), height - 1, panels);
        }
        first += panels;
    }
}

/// A column of tiles, which all use the same panels.
struct Strip<'a, 'b, F: WeightFormat> {
    a: Matrix<'a>,
    b: Panels<'a, F>,
    /// The first of the panels.
    first: usize,
    sums: &'a mut Sums<'b>,
    ahead: PrefetchCursor,
}

impl<F: WeightFormat> Strip<'_, '_, F> {
    /// Computes `rows` in tiles of `height` rows and that many `panels`.
    #[inline(always)]
    fn run<I: Isa>(&mut self, isa: I, rows: Range<usize>, height: usize, panels: usize) {
        match height {
            1 => self.run_rows::<I, 1>(isa, rows, panels),
            2 => self.run_rows::<I, 2>(isa, rows, panels),
            3 => self.run_rows::<I, 3>(isa, rows, panels),
            4 => self.run_rows::<I, 4>(isa, rows, panels),
            5 => self.run_rows::<I, 5>(isa, rows, panels),
            _ => self.run_rows::<I, MAX_ROWS>(isa, rows, panels),
        }
    }

    #[inline(always)]
    fn run_rows<I: Isa, const ROWS: usize>(&mut self, isa: I, rows: Range<usize>, panels: usize) {
        // The constant guards keep tile shapes that this back end never uses from being compiled.
        match panels {
            1 if const { fits::<I>(ROWS, 1) } => outline!(isa, self.tiles::<I, ROWS, 1>(isa, rows)),
            2 if const { fits::<I>(ROWS, 2) } => outline!(isa, self.tiles::<I, ROWS, 2>(isa, rows)),
            4 if const { fits::<I>(ROWS, 4) } => outline!(isa, self.tiles::<I, ROWS, 4>(isa, rows)),
            6 if const { fits::<I>(ROWS, 6) && ROWS == 1 } => {
                outline!(isa, self.tiles::<I, ROWS, 6>(isa, rows))
            }
            _ => unreachable!("only tiles that fit are asked for"),
        }
    }

    #[inline(always)]
    fn tiles<I: Isa, const ROWS: usize, const PANELS: usize>(
        &mut self,
        isa: I,
        rows: Range<usize>,
    ) {
        let (a, first, [top, left]) = (self.a, self.first, self.sums.corner);
        let depth = blocks_of::<F>(0..a.cols()).end;
        let b: [_; PANELS] = from_fn(|panel| &self.b.panel(first + panel)[..depth]);
        let direct = self.sums.direct(first..first + PANELS);
        let output = self.sums.epilogue.output;
        let (mut row, mut saved) = (rows.start, [[[0.0; PANEL]; ROWS]; PANELS]);
        // Without `black_box`, the compiler would copy this array for each tile.
        let saved = black_box(&mut saved).as_flattened_mut();
        while row < rows.end {
            // Prefetch this tile's part of C. The strip before has used the cache line of its first
            // column, but not that of its last.
            output.prefetch(top + row..top + row + ROWS, left + (first + PANELS) * PANEL - 1);

            let mut sums = sum_chains::<I::F32x16, F, ROWS, PANELS>(
                isa,
                a.row_block(row..row + ROWS),
                b,
                saved,
                self.ahead.next_tile(),
            );
            for (panel, sums) in sums.iter_mut().enumerate() {
                if let Some(resumed) = self.sums.resumed(first + panel, row) {
                    add_saved(sums, &resumed[..ROWS]);
                }
            }

            if let Some(finish) = &direct {
                for (panel, sums) in sums.into_iter().enumerate() {
                    finish.store(isa, sums, top + row, Chunk::at(panel * PANEL, PANEL));
                }
            } else {
                save(sums.as_flattened(), saved);
                let block = [row..row + ROWS, first..first + PANELS];
                self.sums.put(isa, block, saved);
            }
            row += ROWS;
        }
    }
}

/// The product of `a` and `b`, one chain at a time. `earlier` holds the total of the finished
/// chains while the next one has the registers.
#[inline(always)]
fn sum_chains<V: Vector, F: WeightFormat, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    a: Matrix,
    b: [&[F::Block]; PANELS],
    earlier: &mut [PanelRow],
    mut ahead: (*const u8, isize),
) -> [[V; ROWS]; PANELS] {
    // `opaque` makes the compiler keep a pointer to each row in a register. Otherwise it would
    // compute each from the stride, for every k.
    let rows: [Span; ROWS] = from_fn(|row| a.row(row).opaque());
    let mut start = 0;
    loop {
        let chain = start..a.cols().min(start + CHAIN);
        let mut sums = sum_chain::<V, F, ROWS, PANELS>(
            isa,
            from_fn(|row| rows[row].slice(chain.clone())),
            from_fn(|panel| &b[panel][blocks_of::<F>(chain.clone())]),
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
fn sum_chain<V: Vector, F: WeightFormat, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    a: [Span; ROWS],
    b: [&[F::Block]; PANELS],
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
                    let b: V = F::load(isa, b, k);
                    for (sum, row) in sums.iter_mut().zip(a) {
                        *sum = row.broadcast::<V>(isa, k).mul_add(b, *sum);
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

/// Whether the inner loop is unrolled to two rounds. A chain then has so few iterations that the
/// CPU predicts its end, which saves a tall tile about 1%. Other tiles gain nothing.
const fn takes_two_rounds<I: Isa>(rows: usize, panels: usize) -> bool {
    rows > 4 && panels == 1 && I::F32::LANES >= 8
}

#[inline(always)]
fn save<V: Vector>(sums: &[V], saved: &mut [PanelRow]) {
    for (sum, saved) in sums.iter().zip(saved) {
        sum.write(saved);
    }
}

#[inline(always)]
fn add_saved<V: Vector>(sums: &mut [V], saved: &[PanelRow]) {
    for (sum, saved) in sums.iter_mut().zip(saved) {
        *sum = *sum + V::read(sum.isa(), saved);
    }
}
