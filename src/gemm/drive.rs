//! The loops around the kernels, which keep their operands in the caches.
//!
//! From the outside in: slabs of C, blocks of K, bands of A's rows. A band stays in L2 while a
//! kernel takes it along the slab. A slab is as large as the scratch allows: it needs room for a
//! packed block of a plain B, and for the running sums if K has several blocks.

use std::ops::Range;

use super::panels::Panels;
use super::sums::Sums;
use super::{Epilogue, Input, Operand, PANEL, Storage, dots, stream, tile};
use crate::isa::{cpu, dispatch};
use crate::runtime::{Result, scratch};
use crate::view::{Bf16, Matrix, blocks, even_blocks};

/// The longest block of K. Running K whole is faster up to here, although a panel outgrows L1. It
/// is part of the order in which dots are summed, so it must not depend on the machine.
const MAX_DEPTH: usize = 1536;
/// The most running sums.
const MAX_CARRIED: usize = 192 << 10;
/// The columns of a plain B that are packed together.
const PACKED_COLS: usize = 256;

/// Computes a block of C, whose columns start on a panel.
pub fn multiply(
    a: Input,
    b: Operand,
    epilogue: &Epilogue,
    rows: Range<usize>,
    cols: Range<usize>,
) -> Result<()> {
    let ([m, n], k) = (epilogue.output.shape(), a.cols());
    let (chained, packs) = match b {
        Operand::Packed(b) => (b.chained(), false),
        Operand::Plain(b) => match (a.in_place(), b.in_place(), b.transposed().in_place()) {
            (_, _, Some(_)) if m <= dots::MAX_ROWS => (0, false),
            (Some(a), Some(b), _) if m <= stream::MAX_ROWS => {
                return streaming(a, b, epilogue, rows, cols);
            }
            _ => (dots::first_column(k, n), true),
        },
    };

    let (depth, carries) = (k.div_ceil(k.div_ceil(MAX_DEPTH).max(1)), k > MAX_DEPTH);
    let band_rows = band_rows(depth).min(rows.len());
    let slab_cols = match (packs, carries) {
        (true, _) => PACKED_COLS,
        (false, true) => (MAX_CARRIED / band_rows).min(16 << 10) / PANEL * PANEL,
        (false, false) => cols.len(),
    };
    let width = slab_cols.min(cols.len()).next_multiple_of(PANEL);
    let slab_rows = match (packs, carries) {
        (_, false) => rows.len(),
        (true, true) => (MAX_CARRIED / width).min(rows.len()),
        (false, true) => band_rows,
    };

    let carried_len = if carries { slab_rows * width } else { 0 };
    let b_len = if packs { depth * width } else { 0 };
    let a_len = if a.in_place().is_some() { 0 } else { band_rows * depth };
    scratch::with(carried_len + b_len + a_len, |scratch| {
        let (carried, scratch) = scratch.split_at_mut(carried_len);
        let (b_buffer, a_buffer) = scratch.split_at_mut(b_len);
        for rows in even_blocks(rows, slab_rows) {
            for cols in blocks(cols.clone(), slab_cols) {
                for depth in even_blocks(0..k, MAX_DEPTH) {
                    let b = Block::of(b, depth.clone(), cols.clone(), chained, b_buffer);
                    for band in even_blocks(rows.clone(), band_rows) {
                        let before = if carries { (band.start - rows.start) * width } else { 0 };
                        let mut sums = Sums {
                            epilogue,
                            corner: [band.start, cols.start],
                            rows: band.len(),
                            carried: carried[before..].as_chunks_mut().0,
                            resume: depth.start > 0,
                            finish: depth.end == k,
                        };
                        b.multiply(a.block(band, depth.clone()).staged(a_buffer), &mut sums);
                    }
                }
            }
        }
    })
}

/// The rows of A that fill half of L2, in whole tiles.
fn band_rows(depth: usize) -> usize {
    /// Short rows gain nothing from more, and each has a line of C in use.
    const MOST: usize = 32 * tile::MAX_ROWS;
    let rows = cpu::cache_bytes(2) / 2 / (size_of::<f32>() * depth.max(1));
    rows.clamp(1, MOST).next_multiple_of(tile::MAX_ROWS)
}

fn streaming(
    a: Matrix,
    b: Matrix,
    epilogue: &Epilogue,
    rows: Range<usize>,
    cols: Range<usize>,
) -> Result<()> {
    let a = a.row_block(rows.clone());
    scratch::with(stream::SUMS * PANEL, |carried| {
        for cols in blocks(cols, stream::SUMS / a.rows() * PANEL) {
            let sums = &mut Sums {
                epilogue,
                corner: [rows.start, cols.start],
                rows: a.rows(),
                carried: carried.as_chunks_mut().0,
                resume: false,
                finish: true,
            };
            let b = b.col_block(cols);
            dispatch!(|isa| stream::multiply(isa, a, b, sums));
        }
    })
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
                let panels_len = depth.len() * (border - cols.start).next_multiple_of(PANEL);
                let (panels, rest) = buffer.split_at_mut(panels_len);
                let chains = wide.map(|cols| {
                    let b = b.block(depth.clone(), cols);
                    let copy = |rows, cols, target: Matrix<_>| b.block(rows, cols).copy_to(target);
                    Chains::F32(Panels::pack(
                        panels,
                        [b.rows(), b.cols()],
                        b.has_contiguous_rows(),
                        copy,
                    ))
                });
                Self {
                    chains,
                    dots: thin.map(|cols| b.block(depth, cols).transposed().staged(rest)),
                }
            }
        }
    }

    fn multiply(&self, a: Matrix, sums: &mut Sums) {
        let mut panels = 0;
        if let Some(chains) = self.chains {
            let sums = &mut *sums;
            panels = match chains {
                Chains::F32(b) => {
                    dispatch!(|isa| tile::multiply(isa, a, b, sums));
                    b.count()
                }
                Chains::Bf16(b) => {
                    dispatch!(|isa| tile::multiply(isa, a, b, sums));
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
