//! One pass over a corpus, as rounds for the epoch driver.
//!
//! ```text
//! pieces of text  ->  word numbers  ->  batches of    ->  kept words    ->  rounds of
//!                                       10,000 words      and windows       training
//! calling thread      team              calling thread    team              team
//! ```
//!
//! The calling thread does its two stages while the team is at the others.

use crate::runtime::epochs::Tally;
use crate::runtime::{Reader, Result, Source, Team, TryGrow};
use crate::view::Shared;
use crate::word2vec::corpus::{Batcher, Numbered};
use crate::word2vec::kernel::{Model, Sentences, mix};
use crate::word2vec::parallel::{Batch, Rounds};

/// Turns a piece into the numbers of its words. They are below the model's number of words.
pub type Parse<'a, Piece> = &'a (dyn Fn(&Piece, &mut Numbered) -> Result<()> + Sync);

/// How an epoch treats its sentences.
#[derive(Clone, Copy)]
pub struct EpochSettings {
    /// Whether each word's window is shortened at random.
    pub shrink_windows: bool,
    /// Whether progress, and with it the learning rate, counts sentences rather than words.
    pub counts_sentences: bool,
    /// Seeds every draw.
    pub seed: u64,
}

/// The state of a pass between its rounds.
pub struct Epoch<'a, S: Source> {
    /// `None` once all of the corpus is in batches.
    reader: Option<Reader<S, Numbered>>,
    parse: Parse<'a, S::Piece>,
    settings: EpochSettings,
    batcher: Batcher,
    rounds: Rounds,
    /// What the stretches so far have held.
    pub counts: Counts,
}

/// The size of some text.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// The sentences.
    pub sentences: u64,
    /// The words, known or not.
    pub words: u64,
    /// The words that are known and have survived subsampling, and the tags.
    pub kept: u64,
}

impl<'a, S: Source> Epoch<'a, S> {
    /// `rounds` are new.
    pub fn new(
        source: S,
        parse: Parse<'a, S::Piece>,
        rounds: Rounds,
        settings: EpochSettings,
    ) -> Self {
        let (reader, batcher) = (Some(Reader::new(source)), Batcher::default());
        Self { reader, parse, settings, batcher, rounds, counts: Counts::default() }
    }

    /// Says that the source starts at this line of its file. Doc2Vec takes a line's number as its tag.
    #[cfg(feature = "bindings")]
    pub fn start_at_line(&mut self, line: u32) {
        self.batcher.line = line;
    }

    /// Trains one round, or returns `None` at the end. `rate` gives the learning rate after a number
    /// of words or sentences. `inspect` sees each batch, and the number of words before it.
    pub fn next_round(
        &mut self,
        team: &mut Team,
        model: Model,
        rate: &dyn Fn(u64) -> f32,
        inspect: &mut dyn FnMut(Sentences, u64) -> Result<()>,
    ) -> Result<Option<Tally<f64>>> {
        loop {
            // A batch is about a piece of text. One thread gains nothing by reading early, and the
            // text would leave its cache.
            let most = if team.threads() > 1 { self.rounds.stretch_len() * 3 / 2 } else { 0 };
            let mut read_ahead = || self.reader.iter_mut().for_each(|it| it.read_ahead(most));
            if let Some(round) = self.rounds.next(team, model, Some(&mut read_ahead))? {
                self.reader.iter().try_for_each(Reader::check_cancelled)?;
                return Ok(Some(round));
            }
            self.read_stretch(team)?;
            if self.batcher.ready.is_empty() {
                return Ok(None);
            }
            self.load_stretch(team, model, rate, inspect)?;
        }
    }

    fn read_stretch(&mut self, team: &mut Team) -> Result<()> {
        while let Some(reader) = &mut self.reader
            && self.batcher.ready.len() < self.rounds.stretch_len()
        {
            if !reader.advance(team, self.parse, |_, numbered| self.batcher.push(numbered))? {
                self.reader = None;
                self.batcher.finish()?;
            }
        }
        Ok(())
    }

    fn load_stretch(
        &mut self,
        team: &mut Team,
        model: Model,
        rate: &dyn Fn(u64) -> f32,
        inspect: &mut dyn FnMut(Sentences, u64) -> Result<()>,
    ) -> Result<()> {
        let EpochSettings { shrink_windows, counts_sentences, seed } = self.settings;
        let len = self.batcher.ready.len().min(self.rounds.stretch_len());
        let (counts, mut jobs) = (&mut self.counts, vec![]);
        for batch in self.batcher.ready.iter().take(len) {
            let (batch, lines) = (batch.sentences(), &batch.lines[..]);
            let (words, sentences) = (batch.tokens.len() as u64, batch.offsets.len() as u64 - 1);
            let (before, items) = if counts_sentences {
                (counts.sentences, sentences)
            } else {
                (counts.words, words)
            };
            inspect(batch, counts.words)?;
            jobs.try_push((batch, lines, (items, rate(before), mix(seed, counts.words))))?;
            counts.words += words;
            counts.sentences += sentences;
        }

        #[allow(unsafe_code)]
        // SAFETY: preparing a batch uses no weight.
        let shared = unsafe { Shared::new(model) };
        let prepare = |index: usize, batch: &mut Batch| {
            let ((sentences, lines, place), model) = (jobs[index], shared.get());
            let tags_of = |sentence: usize| model.tag_of_line(&lines[sentence]);
            batch.prepare(model, (sentences, &tags_of), shrink_windows, place)
        };
        let stretch = self.rounds.load(team, model, len, prepare)?;
        counts.kept += stretch.iter().map(|batch| batch.counted as u64).sum::<u64>();
        self.batcher.recycle(len)
    }
}
