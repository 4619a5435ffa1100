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

use std::mem;

use super::side::Side;
use super::slots::{Slot, SlotLists};
use super::tiling::Tiling;
use crate::isa::{LINE, opaque, prefetch};
use crate::view::Span;

/// A model of fewer floats stays in the cache, and prefetching it would only take time.
pub const CACHED_FLOATS: usize = 1 << 18;
/// The lines at the start of a segment that are prefetched. The CPU follows a longer one itself.
const MAX_LINES: usize = 17;

/// The segments that have yet to be prefetched.
#[derive(Clone, Copy, Default)]
pub struct PrefetchQueue<'a> {
    /// Those of one side of a tile, and then those of the other.
    first: PendingSegments<'a>,
    second: PendingSegments<'a>,
    /// How many of them a step takes.
    per_step: usize,
}

/// Some segments of one array.
#[derive(Clone, Copy, Default)]
struct PendingSegments<'a> {
    slots: &'a [Slot],
    /// The segment of row 0.
    start: *const f32,
    /// The floats in a segment, and the most cache lines that those lie in.
    width: usize,
    lines: usize,
}

impl<'a> PrefetchQueue<'a> {
    /// The segments that a tile has for `slots` in `store`, which starts on a cache line.
    pub fn new(tiling: &Tiling, groups: [usize; 2], slots: &SlotLists<'a>, store: Span) -> Self {
        let segments = |side: Side| {
            let (width, slots) = (side.width, slots[side.group]);
            let is_aligned = width.is_multiple_of(LINE) || LINE.is_multiple_of(width);
            let lines = MAX_LINES.min(width.div_ceil(LINE) + usize::from(!is_aligned));
            PendingSegments { slots, start: side.address(store, 0), width, lines }
        };
        if store.len() <= CACHED_FLOATS {
            return Self::default();
        }
        let (a, b) = Side::both(tiling, groups);
        let second = if a.group == b.group { PendingSegments::default() } else { segments(b) };
        Self { first: segments(a), second, per_step: 0 }
    }

    fn len(&self) -> usize {
        self.first.slots.len() + self.second.slots.len()
    }

    /// Takes `part / whole` of the segments out, as a queue of their own.
    pub(super) fn split_off(&mut self, part: usize, whole: usize) -> Self {
        let mut taken = *self;
        for (taken, kept) in
            [(&mut taken.first, &mut self.first), (&mut taken.second, &mut self.second)]
        {
            (taken.slots, kept.slots) = kept.slots.split_at(kept.slots.len() * part / whole.max(1));
        }
        taken
    }

    /// Spreads the segments evenly over that many calls of [`Self::step`].
    pub(super) fn in_steps(self, steps: usize) -> Self {
        Self { per_step: self.len().div_ceil(steps.max(1)), ..self }
    }

    #[inline(always)]
    pub(super) fn step(&mut self) {
        if self.per_step > 0 {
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
        match self.first.slots.split_off(..self.per_step) {
            Some(slots) => self.first.prefetch(slots),
            None => self.change_sides(),
        }
    }

    #[cold]
    fn change_sides(&mut self) {
        let last = mem::replace(&mut self.first, mem::take(&mut self.second));
        let count = self.first.slots.len().min(self.per_step - last.slots.len());
        let slots = self.first.slots.split_off(..count).unwrap_or_default();
        last.prefetch(last.slots);
        self.first.prefetch(slots);
        self.per_step = self.per_step.min(self.len());
    }
}

impl PendingSegments<'_> {
    #[inline(always)]
    fn prefetch(&self, slots: &[Slot]) {
        let run = |lines: usize| {
            for slot in slots {
                let start = self.start.wrapping_add(slot.row as usize * self.width);
                for line in 0..lines - 1 {
                    prefetch::<2>(opaque(start.cast_mut()).wrapping_add(line * LINE));
                }
                prefetch::<2>(start.wrapping_add((self.width - 1).min((lines - 1) * LINE)));
            }
        };
        match self.lines {
            1 => run(1),
            2 => run(2),
            lines => run(lines),
        }
    }
}
