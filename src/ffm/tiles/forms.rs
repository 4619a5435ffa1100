//! Sorts the examples of a batch by the inner loops that suit them in a tile.
//!
//! Each loop then runs over a list of its own, and has no choice to make for an example. The form of
//! an example depends on nothing else in the batch, and so neither do the bits of its response.

use std::array;
use std::hint::select_unpredictable;

use super::batch::{BatchView, MAX_BATCH};
use super::side::Side;

/// How the pairs of an example are computed.
#[derive(Clone, Copy)]
pub enum Form {
    /// The blocks are quads, each field has one entry, and all have the same value.
    Uniform,
    /// The same, with any values.
    Complete,
    /// The entries of each field are added up, as they make more pairs than they have blocks.
    Summed,
    /// One pair at a time.
    Pairs,
}

/// The examples of a batch that have each [`Form`], in order.
pub struct Forms {
    lists: [[u8; MAX_BATCH]; 4],
    lens: [u8; 4],
}

impl Forms {
    /// Sorts the dense ones among the first `count` examples.
    pub fn new(batch: BatchView, (a, b): (Side, Side), count: usize) -> Self {
        let (has_quads, groups) = (batch.tiling().shape().dim == 4, [a.group, b.group]);
        let form_of = |example| {
            if batch.is_crowded(example, groups) {
                let [m, n] = groups.map(|group| batch.entries_in(example, group).len());
                if m.saturating_mul(n) > m * b.fields + n * a.fields {
                    return Form::Summed;
                }
            }
            let by_quads =
                select_unpredictable(batch.is_uniform(example), Form::Uniform, Form::Complete);
            select_unpredictable(
                has_quads & batch.is_complete(example, groups),
                by_quads,
                Form::Pairs,
            )
        };
        // With a byte for each list, their lengths stay in one register.
        let (mut lists, mut lens) = ([[0; MAX_BATCH]; 4], 0u32);
        if batch.is_regular() {
            let form = form_of(0) as usize;
            (lists[form], lens) =
                (array::from_fn(|example| example as u8), (count as u32) << (8 * form));
        } else {
            for example in batch.dense().take_while(|&example| example < count) {
                let form = form_of(example) as usize;
                lists[form][usize::from((lens >> (8 * form)) as u8)] = example as u8;
                lens += 1 << (8 * form);
            }
        }
        Self { lists, lens: lens.to_le_bytes() }
    }

    #[inline(always)]
    pub fn of(&self, form: Form) -> impl ExactSizeIterator<Item = usize> {
        self.lists[form as usize][..self.lens[form as usize].into()]
            .iter()
            .copied()
            .map(usize::from)
    }
}
