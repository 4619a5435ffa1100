//! Chains for a few rows of A and a row-major B that is used once, which packing would not repay.
//!
//! B is read where it is, a few rows at a time from left to right, while the sums stay in L1.

use std::array::from_fn;

use super::sums::Sums;
use super::{PANEL, PanelRow, tile};
use crate::isa::{Isa, Vector, outline};
use crate::view::{Matrix, Span, blocks, even_blocks, for_each_chunk};

/// The most rows of A for which this beats packing.
pub const MAX_ROWS: usize = 12;
/// The sums that stay in L1, in panel rows.
pub const SUMS: usize = 256;
/// The rows of B in one sweep. More than L1 has ways would evict each other if the distance between
/// them is a power of two.
const DEPTH: usize = 8;

/// Multiplies over the whole of K. `sums` has room to carry every element.
#[inline(always)]
pub fn multiply<I: Isa>(isa: I, a: Matrix, b: Matrix, sums: &mut Sums) {
    let running = &mut sums.carried[..b.cols().div_ceil(PANEL) * a.rows()];
    running.fill([0.0; PANEL]);
    let tiles = even_blocks(0..a.rows(), tile::max_rows::<I>());
    for depth in blocks(0..a.cols(), DEPTH) {
        for rows in tiles.clone() {
            let sweep = Sweep {
                a: a.block(rows.clone(), depth.clone()),
                b: b.row_block(depth.clone()),
                sums: &mut running[rows.start..],
                stride: a.rows(),
            };
            match rows.len() {
                1 => outline!(isa, sweep.run::<I::F32x16, 1>(isa)),
                2 => outline!(isa, sweep.run::<I::F32x16, 2>(isa)),
                3 => outline!(isa, sweep.run::<I::F32x16, 3>(isa)),
                4 => outline!(isa, sweep.run::<I::F32x16, 4>(isa)),
                5 => outline!(isa, sweep.run::<I::F32x16, 5>(isa)),
                _ => outline!(isa, sweep.run::<I::F32x16, { tile::MAX_ROWS }>(isa)),
            }
        }
    }
    let [top, left] = sums.corner;
    for (panel, done) in running.chunks_exact_mut(a.rows()).enumerate() {
        sums.epilogue.store(isa, done, top, left + panel * PANEL);
    }
}

/// One pass along a few rows of B.
struct Sweep<'a> {
    a: Matrix<'a>,
    b: Matrix<'a>,
    /// The sums of row `r` under panel `p` are at `p * stride + r`.
    sums: &'a mut [PanelRow],
    stride: usize,
}

impl Sweep<'_> {
    #[inline(always)]
    fn run<V: Vector, const ROWS: usize>(mut self, isa: V::Isa) {
        if self.b.rows() == DEPTH {
            return self.steps::<V, ROWS, DEPTH>(isa, 0);
        }
        for k in 0..self.b.rows() {
            self.steps::<V, ROWS, 1>(isa, k);
        }
    }

    #[inline(always)]
    fn steps<V: Vector, const ROWS: usize, const STEPS: usize>(&mut self, isa: V::Isa, k: usize) {
        // A copy on the stack spares the registers that the rows of A would take.
        let a: [[f32; ROWS]; STEPS] = from_fn(|step| from_fn(|row| self.a.get(row, k + step)));
        let a = std::hint::black_box(&a);
        let b: [Span; STEPS] = from_fn(|step| self.b.row(k + step));
        let next = self.b.row_stride().wrapping_mul(DEPTH as isize) as usize;
        for_each_chunk!(PANEL, self.b.cols(), |cols| {
            let saved = &mut self.sums[cols.start() / PANEL * self.stride..][..ROWS];
            let mut sums = [V::zero(isa); ROWS];
            for (sum, saved) in sums.iter_mut().zip(&*saved) {
                *sum = V::read(isa, saved);
            }
            for (a, b) in a.iter().zip(b) {
                b.prefetch_to_l2(cols.start().wrapping_add(next));
                let b: V = b.load(isa, cols);
                for (sum, &a) in sums.iter_mut().zip(a) {
                    *sum = V::splat(isa, a).mul_add(b, *sum);
                }
            }
            for (sum, saved) in sums.iter().zip(saved) {
                sum.write(saved);
            }
        });
    }
}
