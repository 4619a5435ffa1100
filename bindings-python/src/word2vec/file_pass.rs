//! One pass over a `corpus_file`, under the library's epoch driver.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use lanekit::Result;
use lanekit::bindings::word2vec::{
    Counts, Documents, Epoch, EpochSettings, Numbered, Random, Sentences,
};
use lanekit::bindings::{Driver, Progress, Schedule, Source, Tally, Team};
use pyo3::prelude::*;

use super::batch::Batch;
use super::corpus_file::{CorpusFile, Piece};
use super::file_batches::FileBatches;
use super::lexicon::Lexicon;
use super::model::Totals;
use super::trainer::{Kernel, Trainer};

/// `lanekit.gensim._models.calls.Reading`.
#[derive(FromPyObject)]
pub struct Reading {
    path: PathBuf,
    pub offset: f64,
    epoch: u32,
    total_examples: Option<f64>,
    total_words: f64,
    quota: Option<f64>,
    before: (u64, u64),
    first_line: u32,
}

impl Reading {
    /// The epoch's sentences, if progress is counted in those and not in words.
    fn total_sentences(&self) -> Option<f64> {
        self.total_examples.filter(|&sentences| sentences > 0.0)
    }

    /// The progress that some text stands for.
    fn items(&self, (sentences, words): (u64, u64)) -> u64 {
        if self.total_sentences().is_some() { sentences } else { words }
    }
}

/// What a pass works with.
pub struct FilePass<'a> {
    pub trainer: &'a Trainer,
    pub kernel: Kernel,
    pub lexicon: &'a Lexicon,
    pub reading: &'a Reading,
    pub stopped: &'a AtomicBool,
}

/// What a pass has done, even if it was cancelled.
#[derive(Default)]
pub struct Done {
    pub counts: Counts,
    pub loss: f64,
}

/// The learning rate after a number of items.
type Rate<'a> = &'a dyn Fn(u64) -> f32;

impl FilePass<'_> {
    /// Trains with random draws that follow from `state`.
    pub fn train(&self, team: &mut Team, state: Random, done: &mut Done) -> Result<()> {
        let Self { trainer, kernel, lexicon, reading, .. } = *self;
        let file = CorpusFile::open(&reading.path, reading.offset as u64)?;
        let has_tags = trainer.tag_keys.is_some();
        if trainer.follows_gensim(kernel.skip_gram) {
            let batches =
                FileBatches::new(file, lexicon, reading.quota.unwrap_or(f64::INFINITY), has_tags);
            let train = if has_tags { Self::train_lines_as_gensim } else { Self::train_as_gensim };
            return train(self, team, batches, state, done);
        }
        let Some(quota) = reading.quota else {
            let look_up = |piece: &Piece, numbered: &mut _| piece.look_up(lexicon, numbered);
            return self.train_on_team(team, file, look_up, state, done);
        };
        let copy = |batch: &Batch, numbered: &mut Numbered| {
            batch.tokens().clone_into(&mut numbered.tokens);
            numbered.line_ends = batch.view().offsets[1..].iter().map(|&end| end as _).collect();
        };
        self.train_on_team(
            team,
            FileBatches::new(file, lexicon, quota, has_tags),
            copy,
            state,
            done,
        )
    }

    /// Each round is one of gensim's batches, on the calling thread.
    fn train_as_gensim(
        &self,
        team: &mut Team,
        mut batches: FileBatches,
        mut state: Random,
        Done { counts, loss }: &mut Done,
    ) -> Result<()> {
        let (Self { trainer, kernel, reading, .. }, mut batch) = (self, Batch::default());
        self.drive(team, loss, |_, rate| {
            if !batches.read(&mut batch)? {
                return Ok(None);
            }
            let alpha = rate(reading.items((counts.sentences, counts.words)));
            let mut totals = Totals::new(kernel.compute_loss);
            trainer.model.train(kernel.skip_gram, &batch, alpha, &mut state, &mut totals)?;
            let size = (batch.sentences() as u64, batch.tokens().len() as u64);
            counts.sentences += size.0;
            counts.words += size.1;
            counts.kept += totals.kept;
            Ok(Some(Tally { items: reading.items(size), loss: totals.loss.unwrap_or_default() }))
        })
    }

    /// The same for Doc2Vec, whose rate falls with each line that is not blank.
    fn train_lines_as_gensim(
        &self,
        team: &mut Team,
        mut batches: FileBatches,
        mut state: Random,
        Done { counts, loss }: &mut Done,
    ) -> Result<()> {
        let (Self { trainer: Trainer { model, .. }, kernel, reading, .. }, mut batch) =
            (self, Batch::default());
        let (view, mut documents) = (model.view(kernel.skip_gram), Documents::default());
        let (reduction, mut lines) =
            (view.reductions(model.shrinks_windows()), reading.first_line..=u32::MAX);
        self.drive(team, loss, |_, rate| {
            if !batches.read(&mut batch)? {
                return Ok(None);
            }
            model.check(batch.view())?;
            let done = |counts: &Counts| reading.items((counts.sentences, counts.words));
            let before = done(counts);
            for tokens in Batch::each(batch.view()) {
                let line = lines.next().unwrap_or(u32::MAX);
                if !tokens.is_empty() {
                    let (document, alpha) = ((tokens, view.tag_of_line(&line)), rate(done(counts)));
                    counts.kept +=
                        documents.push(&view, document, alpha, &mut state, &reduction)? as u64;
                    counts.sentences += 1;
                    counts.words += tokens.len() as u64;
                }
            }
            model.trace_training(kernel.skip_gram, batch.tokens().len(), || {
                documents.train(&view)
            })?;
            Ok(Some(Tally { items: done(counts) - before, loss: 0.0 }))
        })
    }

    fn train_on_team<S: Source>(
        &self,
        team: &mut Team,
        source: S,
        look_up: impl Fn(&S::Piece, &mut Numbered) + Sync,
        state: Random,
        done: &mut Done,
    ) -> Result<()> {
        let Self { trainer, kernel, reading, .. } = *self;
        let (model, words) = (&trainer.model, reading.total_words as u64);
        let parse = |piece: &S::Piece, numbered: &mut Numbered| {
            look_up(piece, numbered);
            let tokens = &numbered.tokens;
            let checked = model.check(Sentences { tokens, offsets: &[0, tokens.len() as u64] });
            // What a failed piece leaves here is still put into batches.
            checked.inspect_err(|_| *numbered = Numbered::default())
        };
        let settings = EpochSettings {
            shrink_windows: model.shrinks_windows(),
            counts_sentences: reading.total_sentences().is_some(),
            seed: state.0,
        };
        let mut pass = Epoch::new(source, &parse, trainer.rounds(kernel, words), settings);
        pass.start_at_line(reading.first_line);
        let outcome = model.trace_training(kernel.skip_gram, words as usize, || {
            self.drive(team, &mut done.loss, |team, rate| {
                pass.next_round(team, model.view(kernel.skip_gram), rate, &mut |_, _| Ok(()))
            })
        });
        done.counts = pass.counts;
        outcome
    }

    /// Calls `round` until it returns `None` or the epoch is stopped, and keeps `loss` up to date.
    fn drive(
        &self,
        team: &mut Team,
        loss: &mut f64,
        mut round: impl FnMut(&mut Team, Rate) -> Result<Option<Tally<f64>>>,
    ) -> Result<()> {
        let Self { trainer, reading, stopped, .. } = *self;
        let items = reading.total_sentences().unwrap_or(reading.total_words) as u64;
        let mut observer = |progress: &Progress<f64>| {
            *loss = progress.so_far.loss;
            if stopped.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut driver = Driver::new(team, Schedule { items, ..trainer.schedule }, &mut observer);
        let before = reading.items(reading.before);
        let round = |team: &mut Team, rate: Rate| round(team, &|items| rate(before + items));
        driver.run_epoch(reading.epoch, round).map(drop)
    }
}
