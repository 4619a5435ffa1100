//! gensim's jobs as stretches of batches, which a team trains.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use lanekit::bindings::Team;
use lanekit::bindings::word2vec::{self, BATCH_WORDS, Rounds, Subsampled, mix};
use lanekit::{Error, Result};
use pyo3::prelude::*;

use super::batch::Batch;
use super::model::Model;
use super::tags::Tags;

/// Short jobs are joined into one batch only while their rates differ by at most this fraction.
const RATE_TOLERANCE: f32 = 0.01;

/// The sentences of one of gensim's jobs, looked up and subsampled.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Job {
    /// The number of sentences.
    #[pyo3(get)]
    pub(super) sentences: usize,
    /// The number of words before subsampling, known or not.
    #[pyo3(get)]
    pub(super) words: usize,
    /// The number of words that subsampling has kept, and of tags.
    #[pyo3(get)]
    pub(super) kept: usize,
    pub(super) subsampled: Subsampled,
    pub(super) tags: Tags,
    pub(super) alpha: f32,
    /// Seeds the windows and the negatives.
    pub(super) seed: u64,
}

/// Trains on the jobs, and returns their loss.
pub fn train_jobs(
    (team, rounds): (&mut Team, &mut Rounds),
    (model, skip_gram): (&Model, bool),
    jobs: &[&Job],
    stopped: &AtomicBool,
) -> Result<f64> {
    let mut longest = BATCH_WORDS;
    if model.view(skip_gram).tree.is_some() {
        // With hierarchical softmax each thread needs a batch of its own.
        let kept: usize = jobs.iter().map(|job| job.subsampled.count()).sum();
        longest = longest.min(kept.div_ceil(team.threads()));
    }
    let batches = regroup(jobs, longest);
    // The caller gathers about one stretch, but a single job may be far longer than that.
    let stretches = (batches.len() / rounds.stretch_len()).max(1);
    let mut loss = 0.0;
    for batches in batches.chunks(batches.len().div_ceil(stretches).max(1)) {
        let prepare = |index: usize, prepared: &mut word2vec::Batch| {
            let Regrouped { batch, tags, alpha, seed } = &batches[index];
            let view = word2vec::Model { thresholds: None, ..model.view(skip_gram) };
            // The model may have changed since the words and tags were looked up.
            model.check(batch.view())?;
            tags.check(model.tag_count().unwrap_or(0))?;
            let place = (batch.tokens().len() as u64, *alpha, *seed);
            prepared.prepare(
                view,
                (batch.view(), &|at| tags.of(at)),
                model.shrinks_windows(),
                place,
            )
        };
        rounds.load(team, model.view(skip_gram), batches.len(), prepare)?;
        while let Some(round) = rounds.next(team, model.view(skip_gram), &mut || ())? {
            loss += round.loss;
            if stopped.load(Relaxed) {
                return Err(Error::Cancelled);
            }
        }
    }
    Ok(loss)
}

struct Regrouped {
    batch: Batch,
    tags: Tags,
    alpha: f32,
    seed: u64,
}

/// Joins short jobs and cuts long ones, to batches of at most `longest` words or one sentence. With
/// gensim's default `batch_words`, each job is one batch.
fn regroup(jobs: &[&Job], longest: usize) -> Vec<Regrouped> {
    // `words` counts those of the last batch's jobs, before subsampling.
    let (mut batches, mut words) = (Vec::<Regrouped>::new(), 0);
    for job in jobs.iter().filter(|job| job.subsampled.count() > 0) {
        words += job.words;
        let mut joins = batches.last().is_some_and(|last| {
            words <= BATCH_WORDS && (job.alpha - last.alpha).abs() <= RATE_TOLERANCE * last.alpha
        });
        if !joins {
            words = job.words;
        }
        let sentences = Batch::each(job.subsampled.sentences()).enumerate();
        let pieces = sentences.flat_map(|(index, tokens)| {
            tokens.chunks(BATCH_WORDS).map(move |piece| (piece, job.tags.of(index)))
        });
        for (index, (sentence, tags)) in pieces.enumerate() {
            let fits = |last: &Regrouped| last.batch.tokens().len() + sentence.len() <= longest;
            if !joins || !batches.last().is_some_and(fits) {
                let (alpha, seed) = (job.alpha, mix(job.seed, index as u64));
                batches.push(Regrouped {
                    batch: Batch::default(),
                    tags: Tags::default(),
                    alpha,
                    seed,
                });
                joins = true;
            }
            let last = batches.last_mut().expect("one was pushed");
            last.batch.push(sentence.iter().copied());
            last.tags.push(tags);
        }
    }
    batches
}
