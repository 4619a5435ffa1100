//! The loops around the kernels, which keep their operands in the caches.
//!
//! From the outside in: slabs of C, blocks of K, bands of A's rows. A band stays in L2 while a
//! kernel takes it along the slab. A slab is as large as the scratch allows: it needs room for a
//! packed block of a plain B, and for the running sums if K has several blocks.

use std::ops::Range;

use super::lookahead::Upcoming;
use super::panels::Panels;
use super::sums::Sums;
use super::{Epilogue, Input, Operand, PANEL, Storage, dots, tile};
use crate::isa::{cpu, dispatch};
use crate::runtime::{Result, scratch};
use crate::view::{Bf16, Matrix, blocks, even_blocks};

/// The longest block of K. Running K whole is faster up to here, although a panel outgrows L1. It
/// is part of the order of the additions, so it must not depend on the machine.
const MAX_DEPTH: usize = 1536;
/// The most running sums.
const MAX_CARRIED: usize = 64 << 10;

/// Computes a block of C, whose columns start on a panel. Those before `chained` are summed as
/// chains.
pub fn multiply(
    a: Input,
    b: Operand,
    epilogue: &Epilogue,
    [rows, cols]: [Range<usize>; 2],
    chained: usize,
) -> Result<()> {
    let (k, plain) = (a.cols(), b.plain());
    let depths = even_blocks(0..k, MAX_DEPTH);
    let (depth, carries) = (k.div_ceil(depths.len()), depths.len() > 1);

    let band_rows = band_rows(depth).min(rows.len());
    let slab_cols = match plain {
        Some(_) => packed_cols(rows.len(), depth, carries),
        None if carries => MAX_CARRIED / band_rows / PANEL * PANEL,
        None => cols.len(),
    };
    let width = slab_cols.min(cols.len()).next_multiple_of(PANEL);
    let most_rows = if carries { MAX_CARRIED / width / band_rows * band_rows } else { usize::MAX };
    let slab_rows = rows.len().min(most_rows);

    let carried_width = if carries { width } else { 0 };
    let b_len = if plain.is_some() { padded(depth) * width } else { 0 };
    let a_len = if a.in_place().is_some() { 0 } else { band_rows * depth };
    scratch::with(slab_rows * carried_width + b_len + a_len, |scratch| {
        let (carried, scratch) = scratch.split_at_mut(slab_rows * carried_width);
        let (b_buffer, a_buffer) = scratch.split_at_mut(b_len);
        for rows in even_blocks(rows, slab_rows) {
            let mut blocks_of_b = blocks(cols.clone(), slab_cols)
                .flat_map(|cols| depths.clone().map(move |depth| (depth, cols.clone())))
                .peekable();
            while let Some((depth, cols)) = blocks_of_b.next() {
                let block = Block::of(b, depth.clone(), cols.clone(), chained, b_buffer);
                let next = plain.zip(blocks_of_b.peek().cloned());
                let upcoming = next.map(|(b, (depth, cols))| b.block(depth, cols).upcoming());
                for band in even_blocks(rows.clone(), band_rows) {
                    let mut sums = Sums {
                        epilogue,
                        corner: [band.start, cols.start],
                        rows: band.len(),
                        carried: carried[(band.start - rows.start) * carried_width..]
                            .as_chunks_mut()
                            .0,
                        resume: depth.start > 0,
                        finish: depth.end == k,
                    };
                    let upcoming = upcoming.filter(|_| band.end == rows.end);
                    block.multiply(
                        a.block(band, depth.clone()).staged(a_buffer),
                        upcoming,
                        &mut sums,
                    );
                }
            }
        }
    })
}

/// The rows of A that fill half of L2, in whole tiles.
fn band_rows(depth: usize) -> usize {
    /// Short rows gain nothing from more, and each has a line of C in use.
    const MOST: usize = 32 * tile::MAX_ROWS;
    rows_in(cpu::cache_bytes(2) / 2, depth).clamp(1, MOST).next_multiple_of(tile::MAX_ROWS)
}

/// The columns of a plain B that are packed together, for that many `rows` of A.
fn packed_cols(rows: usize, depth: usize, carries: bool) -> usize {
    let l2 = cpu::cache_bytes(2);
    let (bytes, most) = match (rows <= rows_in(4 * l2, depth), carries) {
        // They share L2 with a band, and with the columns that are prefetched meanwhile.
        (true, _) => (l2 / 4, 16 * PANEL),
        // All of A is read for each block, which costs more than packing into L3 does.
        (false, false) => (4 * l2, 32 * PANEL),
        // More columns would leave running sums for too few rows to repay the packing.
        (false, true) => (4 * l2, 8 * PANEL),
    };
    1 << rows_in(bytes, depth).clamp(2 * PANEL, most).ilog2()
}

fn rows_in(bytes: usize, len: usize) -> usize {
    bytes / (size_of::<f32>() * len.max(1))
}

/// The rows from one packed panel to the next. An odd number keeps the panels, which are written
/// side by side, in different cache sets.
fn padded(depth: usize) -> usize {
    depth | 1
}

/// A block of B as the kernels read it.
struct Block<'a> {
    chains: Option<Chains<'a>>,
    /// A row for each of the columns that follow.
    dots: Option<Matrix<'a>>,
}

#[derive(Clone, Copy)]
enum Chains<'a> {
    F32(Panels<'a, f32>),
    Bf16(Panels<'a, Bf16>),
}

impl<'a> Block<'a> {
    /// The columns of `b` before `chained` are summed as chains.
    fn of(
        b: Operand<'a>,
        depth: Range<usize>,
        cols: Range<usize>,
        chained: usize,
        buffer: &'a mut [f32],
    ) -> Self {
        let border = chained.clamp(cols.start, cols.end);
        let [wide, thin] = [cols.start..border, border..cols.end]
            .map(|cols| Some(cols).filter(|cols| !cols.is_empty()));
        match b {
            Operand::Packed(b) => Self {
                chains: wide.map(|cols| match b.storage() {
                    Storage::F32 => Chains::F32(b.panels().block(depth.clone(), cols)),
                    Storage::Bf16 => Chains::Bf16(b.panels().block(depth.clone(), cols)),
                }),
                dots: thin.map(|cols| b.columns(depth, cols)),
            },
            Operand::Plain(b) => {
                let stride = padded(depth.len());
                let panels_len = stride * (border - cols.start).next_multiple_of(PANEL);
                let (panels, rest) = buffer.split_at_mut(panels_len);
                let chains =
                    wide.map(|cols| Chains::F32(b.block(depth.clone(), cols).pack(panels, stride)));
                Self {
                    chains,
                    dots: thin.map(|cols| b.block(depth, cols).transposed().staged(rest)),
                }
            }
        }
    }

    fn multiply(&self, a: Matrix, upcoming: Option<Upcoming>, sums: &mut Sums) {
        let mut panels = 0;
        if let Some(chains) = self.chains {
            let sums = &mut *sums;
            panels = match chains {
                Chains::F32(b) => {
                    dispatch!(|isa| tile::multiply(isa, a, b, upcoming, sums));
                    b.count()
                }
                Chains::Bf16(b) => {
                    dispatch!(|isa| tile::multiply(isa, a, b, upcoming, sums));
                    b.count()
                }
            };
        }
        if let Some(b) = self.dots {
            let sums = &mut sums.after(panels);
            dispatch!(|isa| dots::multiply(isa, a, b, sums));
        }
    }
}
