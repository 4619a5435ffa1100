//! Prefetches the segments that a tile needs for a later example.

use super::batch::{BatchView, Entry};
use crate::isa::{LINE, prefetch};
use crate::view::Span;

/// A model of fewer floats stays in the cache, and prefetching it would only take time.
const CACHED_FLOATS: usize = 1 << 18;

/// Prefetches from `N` sets of latent weights, such as the weights and their sums of squares.
///
/// A kernel calls [`Self::step`] once for each entry that it works on. Spreading the prefetches out
/// lets them overlap with the arithmetic, where a burst would stall until it had nearly arrived.
pub struct Prefetcher<'a, const N: usize> {
    batch: BatchView<'a>,
    groups: [usize; 2],
    /// For the entries of each group: the other group's array in each set, and its width.
    arrays: [([*const f32; N], usize); 2],
    /// The entries of each group that are still to be prefetched.
    pending: [&'a [Entry]; 2],
    /// How many examples ahead it works. It is past any batch if prefetching would not pay.
    distance: usize,
}

impl<'a, const N: usize> Prefetcher<'a, N> {
    /// Prefetches the first `distance` examples.
    #[inline(always)]
    pub fn new(batch: BatchView<'a>, groups: [usize; 2], sets: [Span; N], distance: usize) -> Self {
        let tiling = batch.tiling();
        let arrays = [groups[1], groups[0]].map(|group| {
            (
                sets.map(|set| tiling.segments(set, group).address(0, 0).cast_const()),
                tiling.width(group),
            )
        });
        let mut this = Self { batch, groups, arrays, pending: [&[]; 2], distance: batch.len() };
        if tiling.len() > CACHED_FLOATS {
            this.distance = distance;
            (0..distance).for_each(|example| this.aim_at(example));
        }
        this
    }

    /// The kernel is about to work on this example.
    #[inline(always)]
    pub fn begin(&mut self, example: usize) {
        self.aim_at(example + self.distance);
    }

    #[inline(always)]
    fn aim_at(&mut self, example: usize) {
        while !self.pending[0].is_empty() || !self.pending[1].is_empty() {
            self.step();
        }
        let [a, b] = self.groups;
        let second = if a == b { &[] } else { self.batch.entries_in(example, b) };
        self.pending = [self.batch.entries_in(example, a), second];
    }

    /// Prefetches the segments of one entry of each group.
    #[inline(always)]
    pub fn step(&mut self) {
        for (pending, (arrays, width)) in self.pending.iter_mut().zip(self.arrays) {
            let Some(entry) = pending.split_off_first() else { continue };
            let (mut at, last) = (entry.row as usize * width, (entry.row as usize + 1) * width - 1);
            // The arrays start on cache lines, so this visits each line of the segment once.
            at -= at % LINE;
            while at <= last {
                for array in arrays {
                    prefetch::<1>(array.wrapping_add(at));
                }
                at += LINE;
            }
        }
    }
}
