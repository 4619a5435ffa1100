//! The loop over the tiles of C, which is the same for every weight format.
//!
//! A *tile* is a few rows of A times a few panels of B. A *strip* is a column of tiles, which all
//! use the same panels while those are in L1. The format gives the sums of one tile, as a [`Band`].
//! This loop chooses the tiles' shapes, and hands their sums to the epilogue.

use std::array::from_fn;
use std::hint::black_box;
use std::ops::Range;

use super::finish::Finish;
use super::format::WeightFormat;
use super::panels::Panels;
use super::prefetch::{NextBlock, PrefetchCursor};
use super::sums::Sums;
use super::{PANEL, PanelRow};
use crate::isa::{Isa, Vector, outline};
use crate::view::{Chunk, Dtype};

/// The most rows of a tile on any back end.
pub const MAX_ROWS: usize = 6;

/// A band of A in the form that one weight format multiplies, on one back end.
pub trait Band: Copy {
    type Isa: Isa;
    type Format: WeightFormat;

    /// The most panels of a tile with 1, 2 and so on rows: 0, 1, 2, 4 or 6. It never rises.
    const MAX_PANELS: [usize; MAX_ROWS];

    fn isa(self) -> Self::Isa;

    fn rows(self) -> usize;

    /// The length of a row, in the format's blocks.
    fn blocks(self) -> usize;

    /// Calls `kernel` in a function of its own, with the CPU features that [`Self::tile`] needs.
    fn outline(self, kernel: impl FnOnce());

    /// What to prefetch during a strip of that many `tiles`, with `panels` from `first` on.
    fn ahead(b: Panels<Self::Format>, first: usize, panels: usize, tiles: usize) -> PrefetchCursor;

    /// The product of `b` and the rows from `top` down. `spare` has room for that many sums.
    /// `ahead` is the first address to prefetch, and the distance to each next one.
    fn tile<const ROWS: usize, const PANELS: usize>(
        self,
        top: usize,
        b: [&[<Self::Format as WeightFormat>::Block]; PANELS],
        spare: &mut [PanelRow],
        ahead: (*const u8, isize),
    ) -> [[<Self::Isa as Isa>::F32x16; ROWS]; PANELS];
}

/// The most rows of a tile, by [`Band::MAX_PANELS`].
pub const fn max_rows(max_panels: [usize; MAX_ROWS]) -> usize {
    let mut rows = MAX_ROWS;
    while max_panels[rows - 1] == 0 {
        rows -= 1;
    }
    rows
}

/// Multiplies a band of A, which stays in L2, by each panel in turn. Meanwhile it prefetches the
/// `next` block of B if there is one, and else what the band asks for.
#[inline(always)]
pub fn in_strips<A: Band>(a: A, b: Panels<A::Format>, next: Option<NextBlock>, sums: &mut Sums) {
    // A tile of few rows has too few sums to hide the latency of a multiply-add. So the rows are
    // split evenly: the first `tall_rows` go into tiles of `height`, and the rest into tiles of one
    // row less.
    let tiles = a.rows().div_ceil(const { max_rows(A::MAX_PANELS) });
    let height = a.rows().div_ceil(tiles);
    let tall_rows = (a.rows() - (height - 1) * tiles) * height;
    let mut left = 0;
    while left < b.count() {
        // For the same reason, a tile of few rows takes several panels.
        let most = A::MAX_PANELS[height - 1].min(b.count() - left);
        let panels = [6, 4, 2].into_iter().find(|&panels| panels <= most).unwrap_or(1);
        // A strip of one tile is bound by memory, and the CPU's prefetcher is fastest on several long
        // streams. So its panels lie far apart, and the next strip continues each of them.
        let gap = if tiles == 1 && next.is_none() { (b.count() - left) / panels } else { 1 };
        for first in left..left + gap {
            let ahead = match next {
                Some(next) => next.panel(first),
                None => A::ahead(b, first, panels, tiles),
            };
            let mut strip = Strip { a, b, first, gap, sums, ahead };
            strip.run(0..tall_rows, height, panels);
            if tall_rows < a.rows() {
                strip.run(tall_rows..a.rows(), height - 1, panels);
            }
        }
        left += gap * panels;
    }
}

/// A column of tiles, which all use the same panels.
struct Strip<'a, 'b, A: Band> {
    a: A,
    b: Panels<'a, A::Format>,
    /// The first of the panels, and the distance from each to the next.
    first: usize,
    gap: usize,
    sums: &'a mut Sums<'b>,
    ahead: PrefetchCursor,
}

impl<A: Band> Strip<'_, '_, A> {
    /// Computes `rows` in tiles of `height` rows and that many `panels`.
    #[inline(always)]
    fn run(&mut self, rows: Range<usize>, height: usize, panels: usize) {
        match height {
            1 => self.run_rows::<1>(rows, panels),
            2 => self.run_rows::<2>(rows, panels),
            3 => self.run_rows::<3>(rows, panels),
            4 => self.run_rows::<4>(rows, panels),
            5 => self.run_rows::<5>(rows, panels),
            _ => self.run_rows::<MAX_ROWS>(rows, panels),
        }
    }

    #[inline(always)]
    fn run_rows<const ROWS: usize>(&mut self, rows: Range<usize>, panels: usize) {
        // The constant guards keep tile shapes that this back end never uses from being compiled.
        match panels {
            1 if const { A::MAX_PANELS[ROWS - 1] >= 1 } => self.outline::<ROWS, 1>(rows),
            2 if const { A::MAX_PANELS[ROWS - 1] >= 2 } => self.outline::<ROWS, 2>(rows),
            4 if const { A::MAX_PANELS[ROWS - 1] >= 4 } => self.outline::<ROWS, 4>(rows),
            6 if const { A::MAX_PANELS[ROWS - 1] >= 6 } => self.outline::<ROWS, 6>(rows),
            _ => unreachable!("only tiles that fit are asked for"),
        }
    }

    /// Each shape of tile is a function of its own, and so has all the registers.
    #[inline(always)]
    fn outline<const ROWS: usize, const PANELS: usize>(&mut self, rows: Range<usize>) {
        self.a.outline(
            #[inline(always)]
            move || self.tiles::<ROWS, PANELS>(rows),
        );
    }

    #[inline(always)]
    fn tiles<const ROWS: usize, const PANELS: usize>(&mut self, rows: Range<usize>) {
        let (a, isa, first, [top, left]) = (self.a, self.a.isa(), self.first, self.sums.corner);
        let gap = if PANELS > 1 { self.gap } else { 1 };
        let end = first + (PANELS - 1) * gap + 1;
        let b: [_; PANELS] = from_fn(|panel| &self.b.panel(first + panel * gap)[..a.blocks()]);
        let (output, direct) = (self.sums.epilogue.output, self.sums.direct(first..end));
        let (mut row, mut saved) = (rows.start, [[[0.0; PANEL]; ROWS]; PANELS]);
        // Without `black_box`, the compiler would copy this array for each tile.
        let saved: &mut [[PanelRow; ROWS]; PANELS] = black_box(&mut saved);
        while row < rows.end {
            // Prefetch this tile's part of C. The strip before has used the cache line of its first
            // column, but not that of its last.
            output.prefetch(top + row..top + row + ROWS, left + end * PANEL - 1);

            let sums =
                a.tile::<ROWS, PANELS>(row, b, saved.as_flattened_mut(), self.ahead.next_tile());
            let place = Place { sums: self.sums, direct: &direct, row, first, gap };
            if const { matches!(A::Format::FLOAT, Some(Dtype::F32)) } {
                place.finish(isa, sums, saved.as_flattened_mut());
            } else {
                // The other formats share one copy of those steps, which keeps the library small.
                save(sums.as_flattened(), saved.as_flattened_mut());
                place.finish_saved(isa, saved);
            }
            row += ROWS;
        }
    }
}

/// Where the sums of a tile go.
struct Place<'a, 'b> {
    sums: &'a mut Sums<'b>,
    direct: &'a Option<Finish<'b>>,
    row: usize,
    first: usize,
    gap: usize,
}

impl Place<'_, '_> {
    /// `spare` has room for the sums.
    #[inline(always)]
    fn finish<I: Isa, const ROWS: usize, const PANELS: usize>(
        self,
        isa: I,
        mut sums: [[I::F32x16; ROWS]; PANELS],
        spare: &mut [PanelRow],
    ) {
        let Self { row, first, gap, .. } = self;
        for (panel, sums) in sums.iter_mut().enumerate() {
            if let Some(resumed) = self.sums.resumed(first + panel * gap, row) {
                add_saved(sums, &resumed[..ROWS]);
            }
        }
        if let Some(finish) = self.direct {
            let top = self.sums.corner[0] + row;
            for (panel, sums) in sums.into_iter().enumerate() {
                finish.store(isa, sums, top, Chunk::at(panel * gap * PANEL, PANEL));
            }
        } else {
            save(sums.as_flattened(), spare);
            let adjacent = if PANELS == 1 || gap == 1 { PANELS } else { 1 };
            for (index, saved) in spare.chunks_exact_mut(adjacent * ROWS).enumerate() {
                let first = first + index * gap;
                self.sums.put(isa, [row..row + ROWS, first..first + adjacent], saved);
            }
        }
    }

    /// [`Self::finish`] in a function of its own.
    #[inline(always)]
    fn finish_saved<I: Isa, const ROWS: usize, const PANELS: usize>(
        self,
        isa: I,
        saved: &mut [[PanelRow; ROWS]; PANELS],
    ) {
        outline!(isa, self.finish(isa, load(isa, saved), saved.as_flattened_mut()));
    }
}

#[inline(always)]
pub fn load<V: Vector, const ROWS: usize, const PANELS: usize>(
    isa: V::Isa,
    saved: &[[PanelRow; ROWS]; PANELS],
) -> [[V; ROWS]; PANELS] {
    let mut sums = [[V::zero(isa); ROWS]; PANELS];
    for (sum, saved) in sums.as_flattened_mut().iter_mut().zip(saved.as_flattened()) {
        *sum = V::read(isa, saved);
    }
    sums
}

#[inline(always)]
pub fn save<V: Vector>(sums: &[V], saved: &mut [PanelRow]) {
    for (sum, saved) in sums.iter().zip(saved) {
        sum.write(saved);
    }
}

#[inline(always)]
pub fn add_saved<V: Vector>(sums: &mut [V], saved: &[PanelRow]) {
    for (sum, saved) in sums.iter_mut().zip(saved) {
        *sum = *sum + V::read(sum.isa(), saved);
    }
}
