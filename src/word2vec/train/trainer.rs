//! The epochs of a training.
//!
//! The learning rate falls with the share of the words that is done, so their number has to be known
//! at the start. Usually the corpus is the one whose words the vocabulary has just counted. Any other
//! is counted first, which also finds its errors before a weight changes.

use std::path::Path;

use super::divergence::{Sample, require_convergence};
use super::epoch::{Epoch, EpochSettings};
use super::options::Word2VecOptions;
use super::weights::{Weights, zeros};
use crate::runtime::epochs::{Driver, Progress, Schedule, start_workers};
use crate::runtime::{
    AlignedBuffer, Error, Result, Team, TryGrow, require, require_headroom, try_copy,
};
use crate::word2vec::corpus::{
    Corpus, Fingerprint, Lexicon, Numbered, Passes, Vocabulary, count_words,
};
use crate::word2vec::kernel::{Sentences, mix};
use crate::word2vec::parallel::Rounds;
use crate::word2vec::progress::{Observer, Word2VecProgress};
use crate::word2vec::vectors::SubwordRows;

/// What training needs besides the words and their vectors.
pub struct Trainer {
    pub(super) options: Word2VecOptions,
    pub(super) weights: Weights,
    /// The count of each word, and the number of all words, in the corpus of the vocabulary.
    pub(super) counts: Vec<u64>,
    pub(super) corpus_words: u64,
    /// The latest corpus that was counted, and its number of words.
    counted: (Fingerprint, u64),
    /// The epochs that have begun since the weights got their first values.
    epochs_begun: u64,
    /// The loss of each epoch that the latest call has finished.
    pub losses: Vec<f64>,
}

/// What one call of [`Trainer::train`] works with.
struct Call<'a, 'c, 'o> {
    team: Team,
    lexicon: &'a Lexicon,
    vectors: &'a mut [f32],
    corpus: Passes<'c>,
    observer: Observer<'o>,
}

/// How [`Trainer::run_epochs`] has ended.
#[derive(PartialEq)]
enum Ending {
    Trained,
    /// The corpus is not the one that was counted, and the model is as new again.
    Miscounted,
}

impl Trainer {
    /// Counts the words of a corpus. It returns a trainer for them, the words, and a random vector
    /// for each.
    pub fn new(
        options: Word2VecOptions,
        corpus: Corpus,
        observer: Observer,
    ) -> Result<(Self, Lexicon, AlignedBuffer)> {
        // Reading comes first, so that a corpus that cannot be opened starts no thread.
        let corpus = &mut Passes::new(corpus);
        corpus.rewind()?;
        let team = &mut start_workers(options.workers)?;
        let vocabulary = Vocabulary::read(team, corpus, options.min_count.into(), observer)?;
        let mut weights = Weights::new(&options, &vocabulary)?;
        let mut vectors = zeros(vocabulary.lexicon.count(), options.vector_size as usize)?;
        weights.randomise(team, &mut vectors, &options)?;
        weights.compose(team, &vocabulary.lexicon, &mut vectors)?;
        let counts = try_copy(vocabulary.counts())?;
        let Vocabulary { lexicon, corpus: counted, .. } = vocabulary;
        let (corpus_words, losses) = (counted.1, vec![]);
        let trainer =
            Self { options, weights, counts, corpus_words, counted, epochs_begun: 0, losses };
        Ok((trainer, lexicon, vectors))
    }

    /// The input rows of a model with n-grams.
    pub fn subword_rows(&self) -> Option<&SubwordRows> {
        self.weights.subword_rows()
    }

    /// Trains for all epochs. However that ends, `vectors` have what has been learnt.
    pub fn train(
        &mut self,
        lexicon: &Lexicon,
        vectors: &mut [f32],
        corpus: Corpus,
        observer: Observer,
    ) -> Result<()> {
        let mut corpus = Passes::new(corpus);
        corpus.path().map(require_rereadable).transpose()?;
        let looks_counted = corpus.rewind()? == self.counted.0;
        let team = start_workers(self.options.workers)?;
        let call = &mut Call { team, lexicon, vectors, corpus, observer };
        let outcome = self.count_and_train(call, looks_counted);
        outcome.and(self.weights.compose(&mut call.team, lexicon, call.vectors))
    }

    fn count_and_train(&mut self, call: &mut Call, looks_counted: bool) -> Result<()> {
        // A caller's sentences may start like the counted ones and yet go on otherwise. So they are
        // taken on trust only by a new model, which can go back to its first weights.
        let on_trust = looks_counted && self.epochs_begun == 0;
        if on_trust && self.run_epochs(call, true)? == Ending::Trained {
            return Ok(());
        }
        if on_trust || !looks_counted || call.corpus.path().is_none() {
            self.count(call)?;
        }
        self.run_epochs(call, false).map(drop)
    }

    fn count(&mut self, Call { team, lexicon, corpus, observer, .. }: &mut Call) -> Result<()> {
        let fingerprint = corpus.rewind()?;
        let (words, any_known) = count_words(team, corpus, lexicon, observer)?;
        if !any_known {
            return Err(corpus.error("no word is in the vocabulary"));
        }
        self.counted = (fingerprint, words);
        Ok(())
    }

    fn run_epochs(&mut self, call: &mut Call, on_trust: bool) -> Result<Ending> {
        let Self { options, weights, counted: (_, words), epochs_begun, losses, .. } = self;
        let (Call { team, lexicon, vectors, corpus, observer }, words) = (call, *words);
        let (first_rate, last_rate) = (options.alpha.into(), options.min_alpha.into());
        let schedule = Schedule { epochs: options.epochs, items: words, first_rate, last_rate };
        let mut observer = |progress: &Progress<f64>| observer(&Word2VecProgress::from(progress));
        let mut driver = Driver::new(team, schedule, &mut observer);
        let path = corpus.path();
        let parse = |piece: &_, numbered: &mut Numbered| numbered.fill(piece, path, lexicon);

        losses.clear();
        for epoch in 0..options.epochs {
            let model = weights.model(options, vectors);
            let rounds = Rounds::new(model, words.saturating_mul(options.epochs.into()), true);
            *epochs_begun += 1;
            let settings = EpochSettings {
                shrink_windows: options.shrink_windows,
                counts_sentences: false,
                seed: mix(options.seed, *epochs_begun),
            };
            let (on_trust, mut sample) = (on_trust && epoch == 0, Sample::default());
            // Only the last epoch is sampled. A high loss in an earlier one may still fall as the
            // learning rate does.
            let mut inspect = |batch: Sentences, before| match epoch + 1 == options.epochs {
                true => sample.extend(batch, before, words),
                false => Ok(()),
            };
            corpus.rewind()?;
            let mut pass = Epoch::new(&mut *corpus, &parse, rounds, settings);
            let outcome = driver.run_epoch(epoch, |team, rate| {
                let round = pass.next_round(team, model, rate, &mut inspect)?;
                Ok(round.filter(|_| !on_trust || pass.counts.words <= words))
            });
            let read = pass.counts.words;
            drop(pass);

            let cancelled = matches!(outcome, Err(Error::Cancelled));
            if on_trust && !cancelled && (outcome.is_err() || read != words) {
                *epochs_begun = 0;
                weights.forget();
                weights.randomise(driver.team, vectors, options)?;
                return outcome.map(|_| Ending::Miscounted);
            }
            let loss = outcome?.loss;
            if read == 0 {
                let problem =
                    format_args!("no word is left for epoch {epoch}; each pass starts anew");
                return Err(corpus.error(problem));
            }
            require_convergence(driver.team, model, &sample, epoch, options.alpha)?;
            losses.try_push(loss)?;
            driver.end_epoch()?;
        }
        Ok(Ending::Trained)
    }
}

fn require_rereadable(path: &Path) -> Result<()> {
    require_headroom()?;
    let kind = path.metadata().map_err(|error| Error::reading(path, error))?.file_type();
    // A folder passes here, and gets the system's own error when it is read.
    let rereadable = kind.is_file() || kind.is_dir();
    require!(rereadable, "corpus", path.display(), "be a regular file, to be read several times");
    Ok(())
}
