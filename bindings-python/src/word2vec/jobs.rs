//! gensim's jobs as stretches of batches, which a team trains.

use std::mem;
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
#[pyclass(module = "lanekit._native")]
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

impl Job {
    /// Moves the sentences to a new job. This one keeps its counts.
    pub(super) fn take(&mut self) -> Self {
        Self {
            subsampled: mem::take(&mut self.subsampled),
            tags: mem::take(&mut self.tags),
            ..*self
        }
    }
}

/// Trains on the jobs, and returns their loss.
pub fn train_jobs(
    (team, rounds): (&mut Team, &mut Rounds),
    (model, skip_gram): (&Model, bool),
    jobs: Vec<Job>,
    stopped: &AtomicBool,
) -> Result<f64> {
    let mut longest = BATCH_WORDS;
    if model.view(skip_gram).tree.is_some() {
        // With hierarchical softmax each thread needs a batch of its own.
        let kept: usize = jobs.iter().map(|job| job.subsampled.count()).sum();
        longest = longest.min(kept.div_ceil(team.threads()));
    }
    let batches = regroup(&jobs, longest);
    // The caller gathers about one stretch, but a single job may be far longer than that.
    let stretches = (batches.len() / rounds.stretch_len()).max(1);
    let mut loss = 0.0;
    for batches in batches.chunks(batches.len().div_ceil(stretches).max(1)) {
        loss += finish_stretch((team, rounds), model.view(skip_gram), stopped)?;
        let prepare = |index: usize, prepared: &mut word2vec::Batch| {
            let Regrouped { sentences, count, alpha, seed } = &batches[index];
            let (mut batch, mut tags) = (Batch::default(), Tags::default());
            for sentence in sentences.clone().take(*count) {
                batch.push(sentence.tokens.iter().copied());
                tags.push(sentence.tags);
            }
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
    }
    // The rounds have their own copy, so the next jobs can use this memory.
    drop(batches);
    drop(jobs);
    Ok(loss + finish_stretch((team, rounds), model.view(skip_gram), stopped)?)
}

/// Trains whatever has been loaded, and returns its loss.
fn finish_stretch(
    (team, rounds): (&mut Team, &mut Rounds),
    model: word2vec::Model,
    stopped: &AtomicBool,
) -> Result<f64> {
    let mut loss = 0.0;
    while !stopped.load(Relaxed) {
        let Some(round) = rounds.next(team, model, None)? else { return Ok(loss) };
        loss += round.loss;
    }
    Err(Error::Cancelled)
}

/// A sentence of a job, or a batch's worth of a longer one.
#[derive(Clone, Copy)]
struct Sentence<'a> {
    job: &'a Job,
    /// Its place in the job.
    index: usize,
    tokens: &'a [i32],
    tags: &'a [u32],
}

/// A batch of the first `count` of `sentences`.
struct Regrouped<I> {
    sentences: I,
    count: usize,
    alpha: f32,
    seed: u64,
}

/// The sentences that have kept a word.
fn sentences_of(job: &Job) -> impl Iterator<Item = Sentence<'_>> + Clone {
    let pieces =
        Batch::each(job.subsampled.sentences()).enumerate().flat_map(move |(index, tokens)| {
            tokens.chunks(BATCH_WORDS).map(move |piece| (piece, job.tags.of(index)))
        });
    pieces.enumerate().map(move |(index, (tokens, tags))| Sentence { job, index, tokens, tags })
}

/// Joins short jobs and cuts long ones, to batches of at most `longest` words or one sentence. With
/// gensim's default `batch_words`, each job is one batch.
fn regroup(
    jobs: &[Job],
    longest: usize,
) -> Vec<Regrouped<impl Iterator<Item = Sentence<'_>> + Clone>> {
    let mut rest = jobs.iter().flat_map(sentences_of);
    // `words` counts those of the last batch's jobs before subsampling, and `kept` that batch's own.
    let (mut batches, mut words, mut kept) = (Vec::<Regrouped<_>>::new(), 0, 0);
    while let (sentences, Some(Sentence { job, index, tokens, .. })) = (rest.clone(), rest.next()) {
        let mut joins = kept + tokens.len() <= longest;
        if index == 0 {
            let is_near = batches.last().is_some_and(|last| {
                words + job.words <= BATCH_WORDS
                    && (job.alpha - last.alpha).abs() <= RATE_TOLERANCE * last.alpha
            });
            words = job.words + if is_near { words } else { 0 };
            joins &= is_near;
        }
        if !joins {
            let (alpha, seed) = (job.alpha, mix(job.seed, index as u64));
            batches.push(Regrouped { sentences, count: 0, alpha, seed });
            kept = 0;
        }
        batches.last_mut().expect("the first sentence starts one").count += 1;
        kept += tokens.len();
    }
    batches
}
