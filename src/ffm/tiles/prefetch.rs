//! Prefetches the segments of one pass over a tile, during the pass before it.
//!
//! A large model keeps the CPU waiting for memory. So each pass fetches at an even rate, all through
//! its arithmetic, and the pass after it finds its segments in the L2 cache:
//!
//! ```text
//! pass         | gradients of a tile | its steps           | its shares of the next batch |
//! prefetches   | its sums of squares | the shares' weights | the next tile's weights      |
//! ```
//!
//! In a prediction, the shares of each tile prefetch the weights of the next.

use super::side::Side;
use super::slots::{Slot, SlotLists};
use super::tiling::Tiling;
use crate::isa::{LINE, opaque, prefetch};
use crate::view::Span;

/// A model of fewer floats stays in the cache, and prefetching it would only take time.
pub const CACHED_FLOATS: usize = 1 << 18;
/// The lines at the start of a segment that are prefetched. The CPU follows a longer one itself.
const MAX_LINES: usize = 17;

/// The segments that have yet to be prefetched, for each side of a tile.
#[derive(Clone, Copy, Default)]
pub struct PrefetchQueue<'a> {
    sides: [PendingSegments<'a>; 2],
}

/// Some segments of one array.
#[derive(Clone, Copy, Default)]
pub struct PendingSegments<'a> {
    slots: &'a [Slot],
    /// How many of them a step takes.
    per_step: usize,
    /// The segment of row 0.
    start: *const f32,
    /// The floats in a segment, and the most cache lines that those lie in.
    width: usize,
    lines: usize,
    /// A float in the last of those lines.
    last: usize,
}

impl<'a> PrefetchQueue<'a> {
    /// The segments that a tile has for `slots` in `store`, which starts on a cache line.
    pub fn new(tiling: &Tiling, groups: [usize; 2], slots: &SlotLists<'a>, store: Span) -> Self {
        let segments = |side: Side| {
            let (width, slots) = (side.width, slots[side.group]);
            let is_aligned = width.is_multiple_of(LINE) || LINE.is_multiple_of(width);
            let lines = MAX_LINES.min(width.div_ceil(LINE) + usize::from(!is_aligned));
            let last = (width - 1).min((lines - 1) * LINE);
            PendingSegments { slots, per_step: 0, start: side.address(store, 0), width, lines, last }
        };
        if store.len() <= CACHED_FLOATS {
            return Self::default();
        }
        let (a, b) = Side::both(tiling, groups);
        let second = if a.group == b.group { PendingSegments::default() } else { segments(b) };
        Self { sides: [segments(a), second] }
    }

    pub(super) fn into_sides(self) -> [PendingSegments<'a>; 2] {
        self.sides
    }

    /// Spreads the segments evenly over that many calls of [`Self::step`].
    pub(super) fn in_steps(self, steps: usize) -> Self {
        Self { sides: self.sides.map(|side| side.in_steps(steps)) }
    }

    #[inline(always)]
    pub(super) fn step(&mut self) {
        if self.sides[0].per_step | self.sides[1].per_step > 0 {
            self.advance();
        }
    }

    /// Prefetches all that are left.
    pub fn finish(self) {
        self.in_steps(1).step();
    }

    /// It is kept out of the kernels' loops, which are many and short of registers.
    #[inline(never)]
    fn advance(&mut self) {
        self.sides[0].step();
        self.sides[1].step();
    }
}

impl PendingSegments<'_> {
    /// Spreads the segments evenly over that many calls of [`Self::step`].
    pub(super) fn in_steps(self, steps: usize) -> Self {
        Self { per_step: self.slots.len().div_ceil(steps.max(1)), ..self }
    }

    #[inline(always)]
    pub(super) fn step(&mut self) {
        let (now, later) = self.slots.split_at(self.per_step.min(self.slots.len()));
        self.slots = later;
        match self.lines {
            1 => now.iter().for_each(|slot| self.prefetch(slot, 1)),
            2 => now.iter().for_each(|slot| self.prefetch(slot, 2)),
            3 => now.iter().for_each(|slot| self.prefetch(slot, 3)),
            lines => now.iter().for_each(|slot| self.prefetch(slot, lines)),
        }
    }

    /// Prefetches the next segment, if any.
    #[inline(always)]
    pub(super) fn take_one(&mut self) {
        if let Some(slot) = self.slots.split_off_first() {
            match self.lines {
                2 => self.prefetch(slot, 2),
                lines => self.prefetch(slot, lines),
            }
        }
    }

    /// Prefetches all that are left.
    pub(super) fn finish(self) {
        PrefetchQueue { sides: [self, Self::default()] }.finish();
    }

    #[inline(always)]
    fn prefetch(&self, slot: &Slot, lines: usize) {
        let start = self.start.wrapping_add(slot.row as usize * self.width);
        for line in 0..lines - 1 {
            prefetch::<2>(opaque(start.cast_mut()).wrapping_add(line * LINE));
        }
        prefetch::<2>(start.wrapping_add(self.last));
    }
}
