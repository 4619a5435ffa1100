//! The distinct rows of a batch, in which its gradients are added up.

use std::iter::zip;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::tiling::MAX_GROUPS;
use crate::runtime::{Result, TryGrow};

/// A row that occurs in one group of a batch.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    pub row: u32,
    /// The total weight of its entries' examples, which scales its penalty.
    pub weight: f32,
}

/// A list of slots for each group.
pub type SlotLists<'a> = [&'a [Slot]; MAX_GROUPS];

/// The slots of each group, in the order in which their rows first occur.
#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// Where the slots of each group start, and where the last ones end.
    starts: [usize; MAX_GROUPS + 1],
    /// A hash table of rows and their slots, with linear probing.
    ///
    /// `HashMap` would branch on whether a row is new, which no CPU can predict here.
    table: Vec<[u32; 2]>,
}

/// The slot in a vacant place of the table.
const VACANT: u32 = u32::MAX;

impl Slots {
    #[inline(always)]
    pub fn of(&self, group: usize) -> &[Slot] {
        &self.slots[self.starts[group]..self.starts[group + 1]]
    }

    /// Gives each entry of a group its slot. The groups must come in order. `examples` says where
    /// each example has those entries, and what it weighs. Their rows are below `features`.
    pub fn assign(
        &mut self,
        group: usize,
        (rows, slot_of_entry): (&[u32], &mut [u32]),
        examples: impl Iterator<Item = (Range<usize>, f32)> + Clone,
        features: usize,
    ) -> Result<()> {
        let total: usize = examples.clone().map(|(own, _)| own.len()).sum();
        let most = total.min(features);
        // Three quarters of the table stay vacant, so a row seldom meets another.
        let table = fill_up(&mut self.table, 0, (4 * most).next_power_of_two(), [0, VACANT])?;
        let slots = fill_up(&mut self.slots, self.starts[group], most, Slot::default())?;
        let (mask, mut count) = (table.len() - 1, 0);
        for (own, weight) in examples {
            for (&row, own_slot) in zip(&rows[own.clone()], &mut slot_of_entry[own]) {
                let mut at =
                    (u64::from(row).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & mask;
                // The product is 0 at a place that is vacant or has this row. Two comparisons would
                // become two branches, of which the first cannot be predicted.
                while u64::from(!table[at][1]) * u64::from(table[at][0] ^ row) != 0 {
                    at = (at + 1) & mask;
                }
                let slot = table[at][1].min(count);
                count += u32::from(table[at][1] == VACANT);
                (table[at], *own_slot) = ([row, slot], slot);
                let slot = &mut slots[slot as usize];
                *slot = Slot { row, weight: slot.weight + weight };
            }
        }
        self.starts[group + 1] = self.starts[group] + count as usize;
        Ok(())
    }
}

/// Keeps the first `kept` items, and returns `len` copies of `value` that follow those.
fn fill_up<T: Copy>(items: &mut Vec<T>, kept: usize, len: usize, value: T) -> Result<&mut [T]> {
    items.truncate(kept);
    items.make_room(len)?;
    items.resize(kept + len, value);
    Ok(&mut items[kept..])
}
