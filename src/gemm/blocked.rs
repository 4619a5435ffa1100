//! The loops around the tile, which keep its operands in the caches.
//!
//! From the outside in: slabs of C, blocks of K, bands of A's rows, panels of B, tiles. A band
//! stays in L2 while the panels pass by, and the next panel is prefetched while this one is in use.

use std::ops::Range;

use super::pack::Panels;
use super::tile::{self, Tile};
use super::{Epilogue, Operand, PANEL, PanelRow, Product};
use crate::isa::{Isa, cpu, dispatch};
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, MatrixMut, blocks, even_blocks};

/// The longest block of K. Running K whole is faster up to here, although a panel outgrows L1.
const MAX_DEPTH: usize = 1536;
/// The rows and columns of a slab. They bound the scratch, for packed B and for unfinished sums.
const SLAB: (usize, usize) = (768, 256);

/// Computes the columns `cols` of the product, which start on a panel.
pub fn multiply<E: Epilogue>(product: Product<E>, cols: Range<usize>) -> Result<()> {
    let Product { a, b, c, epilogue } = product;
    let depths = even_blocks(0..a.cols(), MAX_DEPTH);
    let max_depth = a.cols().min(MAX_DEPTH);
    let carries = a.cols() > MAX_DEPTH;
    let packs = matches!(b, Operand::Unpacked(_));

    let (slab_rows, slab_cols) = if carries || packs { SLAB } else { (a.rows(), cols.len()) };
    let width = slab_cols.min(cols.len()).next_multiple_of(PANEL);
    let packed_len = if packs { max_depth * width } else { 0 };
    let sums_len = if carries {
        slab_rows.min(a.rows()) * width
    } else {
        tile::MAX_ROWS * tile::MAX_PANELS * PANEL
    };

    scratch::with(packed_len + sums_len, |scratch| {
        let (packed, sums) = scratch.split_at_mut(packed_len);
        for rows in even_blocks(0..a.rows(), slab_rows) {
            for cols in blocks(cols.clone(), slab_cols) {
                for depth in depths.clone() {
                    let block = Block {
                        a: a.block(rows.clone(), depth.clone()),
                        b: match b {
                            Operand::Panels(b) => b.block(depth.clone(), cols.start / PANEL),
                            Operand::Unpacked(b) => {
                                Panels::pack(b.block(depth.clone(), cols.clone()), packed)
                            }
                            Operand::Dots(_) => unreachable!("dot products have their own driver"),
                        },
                        c: c.block(rows.clone(), cols.clone()),
                        column: cols.start,
                        sums: sums.as_chunks_mut().0,
                        resume: depth.start > 0,
                        finish: depth.end == a.cols(),
                    };
                    dispatch!(|isa| block.run(isa, epilogue));
                }
            }
        }
    })
}

/// One block of K for one slab of C.
struct Block<'a> {
    a: Matrix<'a>,
    b: Panels<'a>,
    c: MatrixMut<'a>,
    /// The slab's first column in the whole of C.
    column: usize,
    /// The sums of the whole slab if K has several blocks, and else room for those of one tile.
    sums: &'a mut [PanelRow],
    resume: bool,
    finish: bool,
}

impl Block<'_> {
    #[inline(always)]
    fn run<I: Isa>(mut self, isa: I, epilogue: &impl Epilogue) {
        let row_bytes = size_of::<f32>() * self.a.cols().max(1);
        let band_tiles = (cpu::cache_bytes(2) / 2 / row_bytes).div_ceil(tile::max_rows::<I>());
        let all_panels = self.c.cols().div_ceil(PANEL);
        for band in even_blocks(0..self.a.rows(), band_tiles.max(1) * tile::max_rows::<I>()) {
            let tiles = even_blocks(band.clone(), tile::max_rows::<I>());
            let count = tiles.len();
            let mut first = 0;
            while first < all_panels {
                let panels =
                    tile::panels_at_once::<I>(band.len().div_ceil(count), all_panels - first);
                // Between them, the tiles prefetch the next panels. A lone tile streams B anyway.
                let step = if count > 1 { (panels * PANEL).div_ceil(count) } else { 0 };
                let mut ahead = self.b.address(first + panels);
                for rows in tiles.clone() {
                    self.tile(isa, rows, first..first + panels, (ahead, step), epilogue);
                    ahead = ahead.wrapping_add(step * self.a.cols());
                }
                first += panels;
            }
        }
    }

    #[inline(always)]
    fn tile<I: Isa>(
        &mut self,
        isa: I,
        rows: Range<usize>,
        panels: Range<usize>,
        prefetch: (*const f32, usize),
        epilogue: &impl Epilogue,
    ) {
        let (sums, sums_stride) = if self.resume || !self.finish {
            (&mut self.sums[panels.start * self.a.rows() + rows.start..], self.a.rows())
        } else {
            (&mut self.sums[..], rows.len())
        };
        let a = self.a.row_block(rows.clone());
        let b = self.b.block(0..a.cols(), panels.start);
        Tile { a, b, panels: panels.len(), sums, sums_stride, resume: self.resume, prefetch }
            .run(isa);
        if self.finish {
            for (index, panel) in panels.enumerate() {
                let cols = panel * PANEL..self.c.cols().min((panel + 1) * PANEL);
                let sums = &sums[index * sums_stride..][..rows.len()];
                let column = self.column + cols.start;
                epilogue.store(isa, sums, self.c.block(rows.clone(), cols), column);
            }
        }
    }
}
