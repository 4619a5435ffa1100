//! The main kernel: a few rows of A times a few panels of B, with the sums in registers.
//!
//! A is read in place. A tile takes one float at a time from each row, which costs the same at any
//! address, so packing A would only add a pass.

use std::array::from_fn;
use std::hint::black_box;
use std::ops::Range;

use super::panels::Panels;
use super::sums::Sums;
use super::{PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, outline};
use crate::view::{Chunk, Element, Matrix, Span, for_each_chunk};

/// The most rows of a tile on any back end.
pub const MAX_ROWS: usize = 6;

/// The steps of k in one round of the loop.
const UNROLL: usize = 4;

/// The rows of sums that fit in three quarters of the registers: 3 on SSE2, 6 on AVX2 and NEON, and
/// 24 on AVX-512.
const fn capacity<I: Isa>() -> usize {
    I::REGISTERS * 3 / 4 * I::F32::LANES / PANEL
}

/// The most rows of a tile on this back end.
pub const fn max_rows<I: Isa>() -> usize {
    if capacity::<I>() < MAX_ROWS { capacity::<I>() } else { MAX_ROWS }
}

/// Whether a tile leaves registers for its operands. Below AVX-512, a second panel of B needs those
/// that the last sums would take.
const fn fits<I: Isa>(rows: usize, panels: usize) -> bool {
    let crowded = panels > 1 && I::F32::LANES < PANEL;
    rows * panels <= if crowded { capacity::<I>() * 2 / 3 } else { capacity::<I>() }
}

/// Multiplies a band of A, which stays in L2, by each panel in turn.
#[inline(always)]
pub fn multiply<I: Isa, T: Element>(isa: I, a: Matrix, b: Panels<T>, sums: &mut Sums) {
    // Rows are split evenly, as a low tile has too few sums to hide the latency of a multiply-add.
    let tiles = a.rows().div_ceil(max_rows::<I>());
    let height = a.rows().div_ceil(tiles);
    let tall_rows = (a.rows() - (height - 1) * tiles) * height;
    let mut first = 0;
    while first < b.count() {
        // For the same reason, few rows take several panels at once.
        let usable = |&panels: &usize| first + panels <= b.count() && fits::<I>(height, panels);
        let panels = [4, 2].into_iter().find(usable).unwrap_or(1);
        // Between them, the tiles prefetch the next panels. A lone tile streams B anyway.
        let step = if tiles > 1 { (panels * PANEL).div_ceil(tiles) } else { 0 };
        let mut strip = Strip { a, b, first, sums, ahead: b.address(first + panels), step };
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
    /// The memory to prefetch next, and the elements by which that advances for each k.
    ahead: *const T,
    step: usize,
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
            _ => unreachable!("only tiles that fit are asked for"),
        }
    }

    #[inline(always)]
    fn tiles<I: Isa, const ROWS: usize, const PANELS: usize>(
        &mut self,
        isa: I,
        rows: Range<usize>,
    ) {
        let (all_a, depth, first, step) = (self.a, self.a.cols(), self.first, self.step);
        let b: [&[PanelRow<T>]; PANELS] = from_fn(|panel| &self.b.panel(first + panel)[..depth]);
        let mut row = rows.start;
        while row < rows.end {
            // Hiding how the rows are related gives each a register, instead of arithmetic per k.
            let a: [Span; ROWS] = black_box(from_fn(|index| all_a.row(row + index)));
            let a = a.map(|row| row.slice(0..depth));

            let mut sums = [[I::F32x16::zero(isa); ROWS]; PANELS];
            for (panel, sums) in sums.iter_mut().enumerate() {
                if let Some(resumed) = self.sums.resumed(first + panel, row) {
                    for (sum, resumed) in sums.iter_mut().zip(&resumed[..ROWS]) {
                        *sum = Vector::read(isa, resumed);
                    }
                }
            }

            let ahead = self.ahead;
            for_each_chunk!(UNROLL, depth, |ks| {
                isa::prefetch::<2>(ahead.wrapping_add(ks.start() * step));
                for k in ks.elements() {
                    for (sums, b) in sums.iter_mut().zip(b) {
                        let b: I::F32x16 = Span::from(&k.of(b)[..]).load(isa, Chunk::at(0, PANEL));
                        for (sum, a) in sums.iter_mut().zip(a) {
                            *sum = a.broadcast::<I::F32x16>(isa, k).mul_add(b, *sum);
                        }
                    }
                }
            });
            self.ahead = ahead.wrapping_add(depth * step);

            let mut done = [[[0.0; PANEL]; ROWS]; PANELS];
            for (sum, done) in sums.as_flattened().iter().zip(done.as_flattened_mut()) {
                sum.write(done);
            }
            for (panel, done) in done.iter_mut().enumerate() {
                self.sums.put(isa, first + panel, row, done);
            }
            row += ROWS;
        }
    }
}
