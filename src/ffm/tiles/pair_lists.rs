//! Sorts the pairs of a batch's sparse examples into a list for each tile.

use super::batch::BatchView;
use super::located::{LocatedEntries, Locator};
use super::tiling::MAX_GROUPS;
use crate::runtime::{Result, TryGrow};

/// Two entries of one example. The first is in the first group of their tile.
#[derive(Clone, Copy)]
pub struct Pair {
    /// Where AdaGrad's sums for their two blocks lie. The places of the weights follow from those
    /// by a multiplication.
    pub sums: [usize; 2],
    /// The product of their values.
    pub x: f32,
    /// The example's place in its batch.
    pub example: u32,
}

/// The pairs of each tile, in the order of their examples.
#[derive(Default)]
pub struct PairLists {
    /// Those of the tile (a, b) are number `a * MAX_GROUPS + b`. Dense examples alone need none.
    lists: Vec<[Vec<Pair>; 2]>,
}

impl PairLists {
    /// Replaces the content by the pairs of a batch within and between the `wanted` groups.
    #[inline(never)]
    pub fn fill(&mut self, batch: BatchView, wanted: [bool; MAX_GROUPS]) -> Result<()> {
        self.lists.as_flattened_mut().iter_mut().for_each(Vec::clear);
        if !batch.has_sparse() {
            return Ok(());
        }
        (self.lists.len()..MAX_GROUPS * MAX_GROUPS)
            .try_for_each(|_| self.lists.try_push(Default::default()))?;
        let (locator, mut entries) =
            (Locator::new(&batch.tiling().of_squares()), LocatedEntries::new());
        // A slot has 32 bits for the number of its block.
        let can_sum = u32::try_from(batch.tiling().of_squares().len()).is_ok();
        for example in 0..batch.len() as u32 {
            let all = batch.sparse_entries(example as usize);
            let repeats = all.array_windows().fold(false, |any, [a, b]| any | (a.field == b.field));
            locator.locate(all, wanted, &mut entries);
            for (index, a) in entries.iter().enumerate() {
                let lists = &mut self.lists[a.group as usize * MAX_GROUPS..][..MAX_GROUPS];
                for b in &entries[index + 1..] {
                    let pair = Pair { sums: a.blocks_with(b), x: a.x * b.x, example };
                    lists[b.group as usize][usize::from(repeats && can_sum)].try_push(pair)?;
                }
            }
        }
        Ok(())
    }

    /// A tile's pairs that take a step each, and those whose gradients are added up first, as their
    /// examples have several entries in a field.
    pub fn of(&self, [a, b]: [usize; 2]) -> [&[Pair]; 2] {
        self.lists.get(a * MAX_GROUPS + b).map_or([&[]; 2], |[single, summed]| [single, summed])
    }
}
