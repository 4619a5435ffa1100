//! The main kernel: a few rows of A times a few panels of B, with the sums in registers.
//!
//! A is read in place. A tile takes one float at a time from each row, which costs the same at any
//! address, so packing A would only add a pass.

use std::array::from_fn;
use std::convert::identity;
use std::hint::black_box;
use std::ops::Range;

use super::lookahead::{Lookahead, ROUND, Upcoming};
use super::panels::Panels;
use super::sums::Sums;
use super::{CHAIN, PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, outline};
use crate::view::{Chunk, Element, Matrix, Span};

/// The most rows of a tile on any back end.
pub const MAX_ROWS: usize = 6;

/// The rows of sums that fit in three quarters of the registers: 3 on SSE2, 6 on AVX2 and NEON, and
/// 24 on AVX-512.
const fn capacity<I: Isa>() -> usize {
    I::REGISTERS * 3 / 4 * I::F32::LANES / PANEL
}

/// The most rows of a tile on this back end.
pub const fn max_rows<I: Isa>() -> usize {
    if capacity::<I>() < MAX_ROWS { capacity::<I>() } else { MAX_ROWS }
}

/// Whether a tile leaves registers for its operands. Below AVX-512, several rows under several
/// panels need those that the last sums would take.
const fn fits<I: Isa>(rows: usize, panels: usize) -> bool {
    let crowded = rows > 1 && panels > 1 && I::F32::LANES < PANEL;
    rows * panels <= if crowded { capacity::<I>() * 2 / 3 } else { capacity::<I>() }
}

/// Multiplies a band of A, which stays in L2, by each panel in turn. Meanwhile it prefetches what
/// is `upcoming`, or else the next panels.
#[inline(always)]
pub fn multiply<I: Isa, T: Element>(
    isa: I,
    a: Matrix,
    b: Panels<T>,
    upcoming: Option<Upcoming>,
    sums: &mut Sums,
) {
    // Rows are split evenly, as a low tile has too few sums to hide the latency of a multiply-add.
    let tiles = a.rows().div_ceil(max_rows::<I>());
    let height = a.rows().div_ceil(tiles);
    let tall_rows = (a.rows() - (height - 1) * tiles) * height;
    let mut first = 0;
    while first < b.count() {
        // For the same reason, few rows take several panels at once. One row is bound by memory,
        // which serves more streams faster.
        let usable = |&panels: &usize| first + panels <= b.count() && fits::<I>(height, panels);
        let widths = if height == 1 { &[6, 4, 2][..] } else { &[4, 2] };
        let panels = widths.iter().copied().find(usable).unwrap_or(1);
        let ahead = match upcoming {
            Some(upcoming) => upcoming.panel(first),
            None => Lookahead::of_panels(b, first + panels, panels, tiles),
        };
        let mut strip = Strip { a, b, first, sums, ahead };
        strip.run(isa, 0..tall_rows, height, panels);
        if tall_rows < a.rows() {
            strip.run(isa, tall_rows..a.rows(), height - 1, panels);
        }
        first += panels;
    }
}

/// The tiles under the same panels.
struct Strip<'a, 'b, T> {
    a: Matrix<'a>,
    b: Panels<'a, T>,
    /// The first of the panels.
    first: usize,
    sums: &'a mut Sums<'b>,
    ahead: Lookahead,
}

impl<T: Element> Strip<'_, '_, T> {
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
        // The constants keep shapes that the back end never uses out of the library.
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
        let b: [_; PANELS] = from_fn(|panel| &self.b.panel(first + panel)[..a.cols()]);
        let direct = self.sums.direct(first..first + PANELS);
        let output = self.sums.epilogue.output;
        let (mut row, mut saved) = (rows.start, [[[0.0; PANEL]; ROWS]; PANELS]);
        // Left to itself, the compiler would copy this for each tile.
        let saved = black_box(&mut saved).as_flattened_mut();
        while row < rows.end {
            // The last element lies in a line that the panel before has not used.
            output.prefetch(top + row..top + row + ROWS, left + (first + PANELS) * PANEL - 1);

            let mut sums: [[I::F32x16; ROWS]; PANELS] =
                sum_chains(isa, a.row_block(row..row + ROWS), b, saved, self.ahead.next_tile());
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

/// `a b`, chain by chain. While one runs, the total of those before it waits in `earlier`.
#[inline(always)]
fn sum_chains<V: Vector, T: Element, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    a: Matrix,
    b: [&[PanelRow<T>]; PANELS],
    earlier: &mut [PanelRow],
    mut ahead: (*const u8, isize),
) -> [[V; ROWS]; PANELS] {
    // Hiding how the rows are related gives each a register, instead of arithmetic for each k.
    let rows: [Span; ROWS] = from_fn(|row| a.row(row).opaque());
    let mut start = 0;
    loop {
        let chain = start..a.cols().min(start + CHAIN);
        let mut sums = sum_chain(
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

/// `a b` as one chain: the loop where the time goes.
#[inline(always)]
fn sum_chain<V: Vector, T: Element, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    a: [Span; ROWS],
    b: [&[PanelRow<T>]; PANELS],
    (ahead, step): &mut (*const u8, isize),
) -> [[V; ROWS]; PANELS] {
    let mut sums = [[V::zero(isa); ROWS]; PANELS];
    // A closure can be marked for inlining only where it is an argument.
    let mut round = identity(
        #[inline(always)]
        |steps: Chunk| {
            isa::prefetch::<2>(*ahead);
            *ahead = ahead.wrapping_offset(*step);
            for k in steps.elements() {
                for (sums, b) in sums.iter_mut().zip(b) {
                    let b: V = Span::from(&k.of(b)[..]).load(isa, Chunk::at(0, PANEL));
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
        // The way out between two rounds keeps the compiler from interleaving them, which spills.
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

/// Whether a turn of the loop takes two rounds. A chain then has few enough turns for its end to be
/// predicted, which saves a tall tile about 1%. Other tiles gain nothing.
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
