//! Which part of B each tile prefetches into L2. A tile's loop asks for one address a round.

use super::PANEL;
use super::panels::Panels;
use crate::view::{Element, Matrix, Read};

/// The steps of k in one round of a tile's loop.
pub const ROUND: usize = 4;

/// Addresses for a run of tiles, in bytes. They need not be valid.
#[derive(Clone, Copy)]
pub struct Lookahead {
    start: *const u8,
    per_round: isize,
    per_tile: isize,
    /// The tiles that it takes to cover everything.
    tiles: usize,
}

impl Lookahead {
    /// The `count` panels from `first` on, spread over all the tiles. A lone tile streams B anyway.
    #[inline(always)]
    pub fn of_panels<T: Element>(b: Panels<T>, first: usize, count: usize, tiles: usize) -> Self {
        let per_k = (count * PANEL * size_of::<T>()).div_ceil(tiles) as isize;
        Self {
            start: b.address(first).cast(),
            per_round: per_k * ROUND as isize,
            per_tile: per_k * b.depth() as isize,
            tiles: if tiles > 1 { tiles } else { 0 },
        }
    }

    /// The next tile's first address, and the distance to each following one.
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

/// Where the block of a plain B lies that will be packed next.
#[derive(Clone, Copy)]
pub struct Upcoming {
    first_panel: Lookahead,
    per_panel: isize,
}

impl Upcoming {
    #[inline(always)]
    pub fn of<T: Element>(block: Matrix<Read, T>) -> Self {
        let size = size_of::<T>() as isize;
        let (down, across) =
            (block.row_stride().wrapping_mul(size), block.col_stride().wrapping_mul(size));
        let start = block.address(0, 0).cast_const().cast();
        let first_panel = if block.has_contiguous_rows() {
            // A round takes a row of the panel.
            let per_tile = down.wrapping_mul((block.rows() / ROUND) as isize);
            Lookahead { start, per_round: down, per_tile, tiles: ROUND }
        } else {
            // A tile takes a column.
            Lookahead {
                start,
                per_round: down.wrapping_mul(ROUND as isize),
                per_tile: across,
                tiles: PANEL,
            }
        };
        Self { first_panel, per_panel: across.wrapping_mul(PANEL as isize) }
    }

    /// What becomes panel `index`.
    #[inline(always)]
    pub fn panel(self, index: usize) -> Lookahead {
        let start =
            self.first_panel.start.wrapping_offset(self.per_panel.wrapping_mul(index as isize));
        Lookahead { start, ..self.first_panel }
    }
}
