//! The responses of weights that stand still: for predictions, and for the losses of whole sets.

use std::iter::zip;

use arrayvec::ArrayVec;

use super::examples::FfmExamples;
use super::store::Store;
use super::tiles::{
    Batch, BatchView, CACHED_FLOATS, Lookup, MAX_GROUPS, PrefetchQueue, Slot, SlotLists, Tile,
    WORDS_PER_ENTRY, add_sparse_terms, linear_shares, pair_shares,
};
use crate::runtime::{Result, Team, TryGrow, scratch};
use crate::view::{Span, SpanMut};

/// The examples that go through one tile before the next.
const BATCH: usize = 64;
/// The floats of a forward pass that are worth waking a thread for: about 100 microseconds.
const PART_WORK: usize = 1 << 20;
/// The parts between two reports.
const PARTS: usize = 64;

/// Weights, and how examples are read for them.
#[derive(Clone, Copy)]
pub struct Responder<'a> {
    pub weights: &'a Store,
    pub lookup: Lookup<'a>,
}

impl Responder<'_> {
    /// How many of those examples a thread should take at a time.
    pub fn part_len(self, examples: FfmExamples) -> usize {
        PART_WORK.div_ceil(examples.mean_work(self.weights.tiling.shape()))
    }

    /// How many a team should take between two reports.
    pub fn round_len(self, examples: FfmExamples) -> usize {
        PARTS * self.part_len(examples)
    }

    /// Writes the response to the example `chosen(i)` to `responses[i]`.
    pub fn respond(
        self,
        team: &mut Team,
        examples: FfmExamples,
        chosen: &(dyn Fn(usize) -> usize + Sync),
        responses: &mut [f32],
    ) -> Result<()> {
        let (part_len, mut parts) = (self.part_len(examples), Vec::new());
        responses.chunks_mut(part_len).try_for_each(|part| parts.try_push(part))?;
        let respond = |index: usize, part: &mut &mut [f32]| {
            let (own, mut at) = ((index * part_len..).take(part.len()).map(chosen), 0);
            self.for_each(examples, own, |_, response| (part[at], at) = (response, at + 1))
        };
        team.for_each(&mut parts, respond, None)
    }

    /// Calls `take` with each of the `chosen` examples in turn, and with the response to it.
    pub fn for_each(
        self,
        examples: FfmExamples,
        mut chosen: impl Iterator<Item = usize>,
        mut take: impl FnMut(usize, f32),
    ) -> Result<()> {
        loop {
            let chosen: ArrayVec<usize, BATCH> = chosen.by_ref().take(BATCH).collect();
            if chosen.is_empty() {
                return Ok(());
            }
            let responses = self.of_batch(examples, &chosen)?;
            zip(chosen, responses).for_each(|(example, response)| take(example, response));
        }
    }

    fn of_batch(self, examples: FfmExamples, chosen: &[usize]) -> Result<[f32; BATCH]> {
        let (entries, mut responses) = (examples.entry_count(chosen), [0.0; BATCH]);
        let mut starts = [0; BATCH * MAX_GROUPS + 1];
        // The entries, and then a slot of two words for each.
        scratch::with((WORDS_PER_ENTRY + 2) * entries, |room: &mut [u32]| {
            let (room, slots) = room.split_at_mut(WORDS_PER_ENTRY * entries);
            let mut batch = Batch::new(self.weights.tiling, room, &mut starts[..]);
            batch.fill(examples, chosen, self.lookup);
            add_shares(self.weights, batch.view(), bytemuck::cast_slice_mut(slots), &mut responses)
        })??;
        Ok(responses)
    }
}

/// Adds the shares of all tiles to the responses of a batch. `room` has a slot for each entry.
fn add_shares(
    weights: &Store,
    batch: BatchView,
    room: &mut [Slot],
    responses: &mut [f32; BATCH],
) -> Result<()> {
    let [linear, latent] = [&weights.linear, &weights.latent].map(|floats| Span::from(&floats[..]));
    let rows =
        if latent.len() > CACHED_FLOATS { batch.list_rows(room) } else { SlotLists::default() };
    // Sparse examples need only the first tile, which is the linear one.
    let tiles = weights.tiling.tiles().take(if batch.has_dense() { usize::MAX } else { 1 });
    let (mut tiles, mut shares) = (tiles.peekable(), [0.0; BATCH]);
    while let Some(tile) = tiles.next() {
        let own = SpanMut::from(&mut shares[..]);
        let next = match tiles.peek() {
            Some(&Tile::Pairs(groups)) => {
                PrefetchQueue::new(&weights.tiling, groups, &rows, latent)
            }
            _ => PrefetchQueue::default(),
        };
        match tile {
            Tile::Linear => {
                next.finish();
                linear_shares(batch, weights.intercept, linear, own)
            }
            Tile::Pairs(groups) => pair_shares(batch, groups, latent, own, next)?,
        }
        zip(&mut *responses, &shares[..batch.len()]).for_each(|(sum, share)| *sum += share);
    }
    if batch.has_sparse() {
        add_sparse_terms(batch, latent, SpanMut::from(&mut responses[..]));
    }
    Ok(())
}
