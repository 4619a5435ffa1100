//! The innermost kernel: a few rows of A times a few panels of B, with the sums in registers.
//!
//! A is read in place. A tile takes one float at a time from each row, which costs the same at any
//! address, so packing A would only add a pass.

use std::array::from_fn;
use std::hint::black_box;

use super::pack::Panels;
use super::{PANEL, PanelRow};
use crate::isa::{self, Isa, Vector, outline};
use crate::view::{Chunk, Matrix, Span, SpanMut, for_each_chunk};

/// The most rows of a tile on any back end.
pub const MAX_ROWS: usize = 6;
/// The most panels of a tile on any back end.
pub const MAX_PANELS: usize = 4;

/// The steps of k in one round of the loop, which has one prefetch.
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

/// The panels that a tile of `rows` rows takes at once, out of `available`. Few rows need several,
/// for enough independent sums to hide the latency of a multiply-add.
#[inline(always)]
pub fn panels_at_once<I: Isa>(rows: usize, available: usize) -> usize {
    let usable = |&panels: &usize| panels <= available && fits::<I>(rows, panels);
    [MAX_PANELS, 2].into_iter().find(usable).unwrap_or(1)
}

/// One tile's work.
pub struct Tile<'a> {
    pub a: Matrix<'a>,
    pub b: Panels<'a>,
    pub panels: usize,
    /// The sums of row `r` under panel `p` are at `p * sums_stride + r`.
    pub sums: &'a mut [PanelRow],
    pub sums_stride: usize,
    /// Whether to go on from `sums`, rather than from zero.
    pub resume: bool,
    /// Memory to prefetch meanwhile: where it starts, and by how many floats it advances per k.
    pub prefetch: (*const f32, usize),
}

impl Tile<'_> {
    /// Runs the kernel for this tile's shape.
    #[inline(always)]
    pub fn run<I: Isa>(&mut self, isa: I) {
        match self.a.rows() {
            1 => self.run_rows::<I, 1>(isa),
            2 => self.run_rows::<I, 2>(isa),
            3 => self.run_rows::<I, 3>(isa),
            4 => self.run_rows::<I, 4>(isa),
            5 => self.run_rows::<I, 5>(isa),
            _ => self.run_rows::<I, MAX_ROWS>(isa),
        }
    }

    #[inline(always)]
    fn run_rows<I: Isa, const ROWS: usize>(&mut self, isa: I) {
        // The constants keep shapes that the back end never uses out of the library.
        match self.panels {
            1 if const { fits::<I>(ROWS, 1) } => outline!(isa, self.kernel::<I, ROWS, 1>(isa)),
            2 if const { fits::<I>(ROWS, 2) } => outline!(isa, self.kernel::<I, ROWS, 2>(isa)),
            4 if const { fits::<I>(ROWS, 4) } => outline!(isa, self.kernel::<I, ROWS, 4>(isa)),
            _ => unreachable!("the driver asks only for tiles that fit"),
        }
    }

    #[inline(always)]
    fn kernel<I: Isa, const ROWS: usize, const PANELS: usize>(&mut self, isa: I) {
        let depth = self.a.cols();
        assert!(self.a.rows() == ROWS && self.b.depth() == depth);
        // Hiding how the rows are related gives each a register, instead of arithmetic for each k.
        let a: [Span; ROWS] = black_box(from_fn(|row| self.a.row(row)));
        let a = a.map(|row| row.slice(0..depth));
        let b: [&[PanelRow]; PANELS] = from_fn(|panel| &self.b.panel(panel)[..depth]);
        let whole = Chunk::at(0, PANEL);

        let mut sums = [[I::F32x16::zero(isa); ROWS]; PANELS];
        if self.resume {
            for (panel, sums) in sums.iter_mut().enumerate() {
                for (sum, saved) in sums.iter_mut().zip(self.saved::<ROWS>(panel)) {
                    *sum = Span::from(&saved[..]).load(isa, whole);
                }
            }
        }

        let (ahead, step) = self.prefetch;
        for_each_chunk!(UNROLL, depth, |ks| {
            isa::prefetch::<2>(ahead.wrapping_add(ks.start() * step));
            for k in ks.elements() {
                for (sums, b) in sums.iter_mut().zip(b) {
                    let b: I::F32x16 = Span::from(&k.of(b)[..]).load(isa, whole);
                    for (sum, a) in sums.iter_mut().zip(a) {
                        *sum = a.broadcast::<I::F32x16>(isa, k).mul_add(b, *sum);
                    }
                }
            }
        });

        for (panel, sums) in sums.iter().enumerate() {
            for (&sum, saved) in sums.iter().zip(self.saved::<ROWS>(panel)) {
                SpanMut::from(&mut saved[..]).store(whole, sum);
            }
        }
    }

    #[inline(always)]
    fn saved<const ROWS: usize>(&mut self, panel: usize) -> &mut [PanelRow] {
        &mut self.sums[panel * self.sums_stride..][..ROWS]
    }
}
