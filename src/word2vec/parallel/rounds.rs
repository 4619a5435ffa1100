//! Trains a stretch of batches, one round at a time.

use super::batch::Batch;
use super::cbow::TwoPhases;
use super::in_order;
use super::part_count::{most_parts, parts_for_text};
use super::parts::Parts;
use super::skip_gram::Blocks;
use crate::runtime::epochs::Tally;
use crate::runtime::{Result, Team, TryGrow};
use crate::word2vec::corpus::BATCH_WORDS;
use crate::word2vec::kernel::{Architecture, Family, Model, mix};

/// The fewest stretches of a training. Within one, skip-gram does not keep the order of the text,
/// so the learning rate should not fall much.
const MIN_STRETCHES: u64 = 16;
/// The words are dealt anew after this many positions for each word of the vocabulary.
const POSITIONS_PER_DEAL: usize = 4;

/// The most batches of a stretch, each of which takes 100 to 400 kB. Word2vec's skip-gram needs many,
/// so that a row is used often each time that it moves to another core. Hierarchical softmax needs
/// some for each thread. Otherwise a stretch just has to last for some tens of milliseconds.
fn most_batches(model: &Model) -> u64 {
    match (model.family, model.architecture) {
        (Family::Word2Vec, Architecture::SkipGram { .. }) => 64,
        _ if model.tree.is_some() => 32,
        _ => 12,
    }
}

/// The state of a training between its rounds. Each call gets the same model.
///
/// The caller has [`Self::load`] prepare [`Self::stretch_len`] batches, and calls [`Self::next`]
/// until they are done.
pub struct Rounds {
    with_loss: bool,
    stretch_len: usize,
    /// The most parts that the model allows, and those that the stretch does.
    most_parts: usize,
    part_count: usize,
    parts: Parts,
    /// The positions that have been trained with the present deal, and the deals so far.
    positions: usize,
    deals: u64,
    stretch: Vec<Batch>,
    /// The next batch, unless skip-gram trains in blocks.
    next: usize,
    blocks: Blocks,
    two_phases: TwoPhases,
}

impl Rounds {
    /// For a valid model, and about `total_words` in all epochs. The model's input and output
    /// vectors must not overlap.
    pub fn new(model: Model, total_words: u64, with_loss: bool) -> Self {
        Self::with_parts(model, most_parts(model), total_words, with_loss)
    }

    fn with_parts(model: Model, most_parts: usize, total_words: u64, with_loss: bool) -> Self {
        let stretch_len = match most_parts {
            _ if model.tree.is_some() => most_batches(&model),
            1 => 1,
            _ => (total_words / BATCH_WORDS as u64 / MIN_STRETCHES).clamp(1, most_batches(&model)),
        };
        Self {
            with_loss,
            stretch_len: stretch_len as usize,
            most_parts,
            part_count: 1,
            parts: Parts::default(),
            positions: 0,
            deals: 0,
            stretch: vec![],
            next: 0,
            blocks: Blocks::default(),
            two_phases: TwoPhases::default(),
        }
    }

    /// Like [`Self::new`], but the words are never dealt into parts, and so the steps keep the order
    /// of the text. The model's matrices may overlap.
    #[cfg(feature = "bindings")]
    pub fn in_order(model: Model, total_words: u64, with_loss: bool) -> Self {
        Self::with_parts(model, 1, total_words, with_loss)
    }

    /// How many batches of about 10,000 words a stretch should have. An epoch's last may have fewer.
    pub fn stretch_len(&self) -> usize {
        self.stretch_len
    }

    /// The parts of this stretch, which is the most threads that can train it at once.
    #[cfg(test)]
    pub fn part_count(&self) -> usize {
        self.part_count
    }

    /// Starts on `len` new batches. The team calls `prepare` with each of them and its index.
    pub fn load(
        &mut self,
        team: &mut Team,
        model: Model,
        len: usize,
        prepare: impl Fn(usize, &mut Batch) -> Result<()> + Sync,
    ) -> Result<&[Batch]> {
        self.stretch.make_room(len.saturating_sub(self.stretch.len()))?;
        self.stretch.resize_with(len, Batch::default);
        // Should preparing fail, nothing is left to train.
        self.next = len;
        team.for_each(&mut self.stretch, prepare, None)?;
        self.part_count = match self.most_parts {
            1 => 1,
            most => most.min(parts_for_text(&model, &self.stretch)?),
        };
        let in_blocks =
            self.part_count > 1 && matches!(model.architecture, Architecture::SkipGram { .. });
        self.blocks.load(if in_blocks { &self.stretch } else { &[] })?;
        if !in_blocks {
            self.next = 0;
        }
        Ok(&self.stretch)
    }

    /// Trains for about 10,000 words, or returns `None` if the stretch is done. The loss is 0 unless
    /// it is wanted. The calling thread runs `meanwhile` once before it joins in.
    pub fn next(
        &mut self,
        team: &mut Team,
        model: Model,
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<Option<Tally<f64>>> {
        let with_loss = self.with_loss;
        if self.next == self.stretch.len() && !self.blocks.has_grid() && !self.blocks.has_segments()
        {
            return Ok(None);
        }
        let Some(sampling) = model.negative.filter(|_| self.part_count > 1) else {
            return self.next_in_order(team, model, meanwhile).map(Some);
        };
        if !self.blocks.has_grid() {
            let (words, count) = (model.word_count(), self.part_count);
            if count != self.parts.deal.parts() || self.positions / POSITIONS_PER_DEAL >= words {
                (self.positions, self.deals) = (0, self.deals + 1);
                let seed = mix(self.stretch[0].seed, self.deals);
                self.parts.deal_anew(team, (words, sampling.cumulative), count, seed)?;
            }
        }
        let Self { parts, stretch, blocks, .. } = self;
        Ok(Some(match model.architecture {
            Architecture::SkipGram { .. } => {
                if !blocks.has_grid() {
                    self.positions += blocks.sort(team, (&model, &sampling), stretch, parts)?;
                }
                blocks.train(team, (model, sampling), parts, stretch, with_loss, meanwhile)?
            }
            _ => {
                let (batch, model) = (&stretch[self.next], (model, sampling));
                (self.next, self.positions) = (self.next + 1, self.positions + batch.kept());
                let loss =
                    self.two_phases.train(team, model, parts, batch, with_loss, meanwhile)?;
                Tally { items: batch.items, loss }
            }
        }))
    }

    fn next_in_order(
        &mut self,
        team: &mut Team,
        model: Model,
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<Tally<f64>> {
        let lock_free = model.tree.is_some() && team.threads() > 1;
        let rest = &self.stretch[self.next..];
        let batches = &rest[..if lock_free { rest.len().min(2 * team.threads()) } else { 1 }];
        self.next += batches.len();
        let loss = if lock_free {
            in_order::train_lock_free(team, model, batches, self.with_loss, meanwhile)?
        } else {
            if let Some(work) = meanwhile {
                work();
            }
            in_order::train_alone(model, &batches[0], self.with_loss)?
        };
        Ok(Tally { items: batches.iter().map(|batch| batch.items).sum(), loss })
    }
}
