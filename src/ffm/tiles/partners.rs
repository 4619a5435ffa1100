//! Where [`super::quads`] finds the entries of a complete example, and their partners.

#![allow(unsafe_op_in_unsafe_fn, reason = "the unsafe function passes its own duty on")]

use super::batch::BatchView;
use super::side::{Rows, Side};
use crate::isa::opaque;
use crate::view::Span;

/// What it takes to find the entries of a side, and a run of their partners.
#[derive(Clone, Copy)]
pub struct Columns {
    /// For example 0, where each side's first entry is among all. Each example has `groups` such.
    starts: [*const usize; 2],
    groups: usize,
    /// Entry 0, and the entry as far on as the first partner is in its group.
    own: Cursor,
    partner: Cursor,
    segments: Rows,
}

impl Columns {
    #[inline(always)]
    pub fn new(batch: BatchView, [side, other]: [Side; 2], latent: Span, first: usize) -> Self {
        let (row, slot) = (batch.rows().as_ptr(), batch.slot_of_entry().as_ptr());
        let own = Cursor { row, x: batch.values().as_ptr(), slot };
        Self {
            starts: [side, other].map(|side| batch.starts().as_ptr().wrapping_add(side.group)),
            groups: batch.tiling().groups(),
            own,
            partner: own.plus(first),
            segments: other.rows(latent),
        }
    }

    /// The first entry that an example has on this side, and `N` partners.
    ///
    /// # Safety
    /// The batch has that example, which is complete, and the run has `N` fields.
    #[inline(always)]
    pub unsafe fn of<const N: usize>(self, example: usize) -> (Cursor, Partners<N>) {
        let [own, other] = self.starts;
        let (own, other) = (*own.add(example * self.groups), *other.add(example * self.groups));
        let mut partners = Partners { segments: [self.segments.at(0); N], values: [0.0; N] };
        for index in 0..N {
            let partner = self.partner.plus(other + index);
            partners.segments[index] = opaque(self.segments.at(*partner.row as usize));
            partners.values[index] = *partner.x;
        }
        (self.own.plus(own), partners)
    }
}

/// Where the arrays of a batch have one entry.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub row: *const u32,
    pub x: *const f32,
    pub slot: *const u32,
}

impl Cursor {
    #[inline(always)]
    pub fn plus(self, entries: usize) -> Self {
        let (row, slot) = (self.row.wrapping_add(entries), self.slot.wrapping_add(entries));
        Self { row, x: self.x.wrapping_add(entries), slot }
    }
}

/// The partners of one example.
#[derive(Clone, Copy)]
pub struct Partners<const N: usize> {
    /// Their segments for the fields of the entries.
    pub segments: [*const f32; N],
    pub values: [f32; N],
}
