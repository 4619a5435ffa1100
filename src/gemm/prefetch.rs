//! The part of B that the tiles prefetch into L2, ahead of its use.
//!
//! A tile's loop prefetches one address in each round, which spreads the requests evenly over the
//! arithmetic. Prefetching into L1 instead is slower on Zen 3.

use super::PANEL;
use super::format::WeightFormat;
use super::panels::Panels;
use crate::view::{Element, Matrix, Read};

/// The steps of k in one round of a tile's loop.
pub const ROUND: usize = 4;

/// The addresses that consecutive tiles prefetch. They need not be valid. Distances are in bytes.
#[derive(Clone, Copy)]
pub struct PrefetchCursor {
    start: *const u8,
    per_round: isize,
    per_tile: isize,
    /// How many more tiles have something to prefetch.
    tiles: usize,
}

impl PrefetchCursor {
    /// Spreads `count` panels, from `first` on, over that many `tiles`. A single tile reads B straight
    /// through, which the hardware's prefetcher follows better on its own.
    #[inline(always)]
    pub fn over_panels<F: WeightFormat>(
        b: Panels<F>,
        first: usize,
        count: usize,
        tiles: usize,
    ) -> Self {
        let per_k = (count * size_of::<F::Block>()).div_ceil(tiles * F::BLOCK_DEPTH) as isize;
        Self {
            start: b.address(first),
            per_round: per_k * ROUND as isize,
            per_tile: per_k * b.depth() as isize,
            tiles: if tiles > 1 { tiles } else { 0 },
        }
    }

    /// Spreads `bytes` from `start` on over that many `tiles`, which each make that many `requests`.
    #[inline(always)]
    pub fn over_bytes(start: *const u8, bytes: usize, tiles: usize, requests: usize) -> Self {
        let per_tile = bytes.div_ceil(tiles);
        let per_round = per_tile.div_ceil(requests) as isize;
        Self { start, per_round, per_tile: per_tile as isize, tiles }
    }

    /// The next tile's first address, and the distance from each of its addresses to the next.
    #[inline(always)]
    pub fn next_tile(&mut self) -> (*const u8, isize) {
        let start = self.start;
        if self.tiles == 0 {
            return (start, 0);
        }
        (self.start, self.tiles) = (start.wrapping_offset(self.per_tile), self.tiles - 1);
        (start, self.per_round)
    }
}

/// The block of an unpacked B that will be packed next.
#[derive(Clone, Copy)]
pub struct NextBlock {
    first_panel: PrefetchCursor,
    /// The bytes from the columns of one panel to those of the next.
    per_panel: isize,
}

impl NextBlock {
    #[inline(always)]
    pub fn of<T: Element>(block: Matrix<Read, T>) -> Self {
        let size = size_of::<T>() as isize;
        let (down, across) =
            (block.row_stride().wrapping_mul(size), block.col_stride().wrapping_mul(size));
        let start = block.address(0, 0).cast_const().cast();
        let first_panel = if block.has_contiguous_rows() {
            // Each round prefetches one row of the panel, so `ROUND` tiles cover all its rows.
            let per_tile = down.wrapping_mul((block.rows() / ROUND) as isize);
            PrefetchCursor { start, per_round: down, per_tile, tiles: ROUND }
        } else {
            // Each tile prefetches one column of the panel.
            let per_round = down.wrapping_mul(ROUND as isize);
            PrefetchCursor { start, per_round, per_tile: across, tiles: PANEL }
        };
        Self { first_panel, per_panel: across.wrapping_mul(PANEL as isize) }
    }

    /// The addresses of the columns that will become panel `index`.
    #[inline(always)]
    pub fn panel(self, index: usize) -> PrefetchCursor {
        let start =
            self.first_panel.start.wrapping_offset(self.per_panel.wrapping_mul(index as isize));
        PrefetchCursor { start, ..self.first_panel }
    }
}
