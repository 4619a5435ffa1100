//! The responses of weights that stand still: for predictions, and for the losses of whole sets.

use std::iter::zip;
use std::ops::{AddAssign, Range};

use arrayvec::ArrayVec;

use super::examples::{FfmExamples, FfmLabelled};
use super::feature_index::FeatureIndex;
use super::learner::Driver;
use super::loss::Loss;
use super::options::FfmOptions;
use super::store::Store;
use super::tiles::{
    Batch, BatchView, CACHED_FLOATS, Entry, MAX_GROUPS, Norm, PrefetchQueue, Slot, SlotLists, Tile,
    linear_shares, pair_shares,
};
use crate::runtime::{Result, TryGrow, scratch};
use crate::view::{Span, SpanMut, blocks};

/// The examples that go through one tile before the next.
const BATCH: usize = 64;
/// The floats that the forward pass goes over in one part of an evaluation.
const PART_WORK: usize = 1 << 20;
/// The parts between two reports.
const PARTS: usize = 64;

/// Calls `take` with each of the `chosen` examples in turn, and with the response to it.
/// Without `features`, the examples have rows in their place.
pub fn for_each_response(
    weights: &Store,
    examples: FfmExamples,
    mut chosen: impl Iterator<Item = usize>,
    norm: Norm,
    features: Option<&FeatureIndex>,
    mut take: impl FnMut(usize, f32) -> Result<()>,
) -> Result<()> {
    let mut starts = [0; BATCH * MAX_GROUPS + 1];
    loop {
        let chosen: ArrayVec<usize, BATCH> = chosen.by_ref().take(BATCH).collect();
        if chosen.is_empty() {
            return Ok(());
        }
        let (entries, mut responses) = (examples.entry_count(&chosen), [0.0; BATCH]);
        // The entries, and then a slot for each, which is half as large.
        scratch::with(entries + entries.div_ceil(2), |room: &mut [Entry]| {
            let (room, slots) = room.split_at_mut(entries);
            let mut batch = Batch::new(weights.tiling, room, &mut starts[..]);
            batch.fill(examples, &chosen, norm, features);
            add_shares(weights, batch.view(), bytemuck::cast_slice_mut(slots), &mut responses)
        })??;
        zip(&chosen, responses).try_for_each(|(&example, response)| take(example, response))?;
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
    let (mut tiles, mut shares) = (weights.tiling.tiles().peekable(), [0.0; BATCH]);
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
    Ok(())
}

/// Some weights, and the labelled examples on which they are judged during a fit.
#[derive(Clone, Copy)]
pub struct Evaluation<'a> {
    pub options: &'a FfmOptions,
    pub weights: &'a Store,
    pub data: FfmLabelled<'a>,
    /// `None` if the features of `data` have been replaced by their rows.
    pub features: Option<&'a FeatureIndex>,
}

impl Evaluation<'_> {
    pub fn loss(self, driver: &mut Driver) -> Result<Loss> {
        self.sum(driver, |_| true, |example, response| Loss::of(&self.data, example, response))
    }

    /// Adds up `term`, over the examples that have a weight and that `includes` picks, and their
    /// responses. The order of the additions does not depend on the threads.
    ///
    /// Meanwhile the caller gets the latest report again, so that it can still cancel.
    pub fn sum<Sum: Copy + Default + AddAssign + Send>(
        self,
        driver: &mut Driver,
        includes: impl Fn(usize) -> bool + Sync,
        term: impl Fn(usize, f32) -> Sum + Sync,
    ) -> Result<Sum> {
        let Self { options, weights, data, features } = self;
        let norm = Norm::new(options.normalize, true);
        let part_len = PART_WORK.div_ceil(data.examples.mean_work(weights.tiling.shape()));
        let (mut total, mut parts) = (Sum::default(), Vec::new());
        parts.make_room(PARTS)?;
        for round in blocks(0..data.examples.count(), PARTS * part_len) {
            parts.extend(blocks(round, part_len).map(|part| (part, Sum::default())));
            let add_up = |_, (part, result): &mut (Range<usize>, Sum)| {
                let chosen =
                    part.filter(|&example| data.weight(example) > 0.0 && includes(example));
                let mut sum = Sum::default();
                for_each_response(
                    weights,
                    data.examples,
                    chosen,
                    norm,
                    features,
                    |example, response| {
                        options
                            .check_response(example, response)
                            .map(|()| sum += term(example, response))
                    },
                )?;
                *result = sum;
                Ok(())
            };
            driver.team.for_each(&mut parts, add_up, &mut || ())?;
            parts.drain(..).for_each(|(_, sum)| total += sum);
            driver.report()?;
        }
        Ok(total)
    }
}
