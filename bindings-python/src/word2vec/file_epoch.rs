//! Training on a `corpus_file`, without the GIL.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use lanekit::Error;
use lanekit::bindings::{Sentences, Spaces, TextFile, for_each_batch};
use pyo3::prelude::*;

use super::attributes::attribute;
use super::batch::Batch;
use super::lexicon::Lexicon;
use super::model::Tally;
use super::trainer::Trainer;
use crate::error::exception;

/// gensim ends a file's batch with the sentence that takes it past this many raw words.
const BATCH_WORDS: usize = 10_000;

/// One pass over a file, which the model's workers share.
#[pyclass(frozen, module = "lanekit._native")]
pub struct FileEpoch {
    trainer: Py<Trainer>,
    alphas: [f64; 2],
    epochs: f64,
    shares_taken: AtomicUsize,
    /// The sentences or words in the batches that any worker has begun.
    progress: AtomicU64,
    stopped: AtomicBool,
}

/// What `progress` counts, and its expected end.
#[derive(Clone, Copy)]
enum Extent {
    Sentences(f64),
    Words(f64),
}

#[pymethods]
impl FileEpoch {
    #[new]
    fn new(model: &Bound<PyAny>, trainer: Py<Trainer>) -> PyResult<Self> {
        let number = |name| attribute(model, name)?.extract::<f64>();
        Ok(Self {
            trainer,
            alphas: [number("alpha")?, number("min_alpha")?],
            epochs: number("epochs")?,
            shares_taken: 0.into(),
            progress: 0.into(),
            stopped: false.into(),
        })
    }

    /// Trains on the next share of the file; each worker calls it once. It returns the numbers of
    /// sentences, kept words and raw words, and then the loss.
    fn train_share(
        &self,
        py: Python,
        path: PathBuf,
        epoch: u32,
        total_examples: Option<f64>,
        total_words: f64,
        compute_loss: bool,
    ) -> PyResult<((usize, u64, usize), f64)> {
        let Trainer { model, generator, words, .. } = self.trainer.get();
        let lexicon = words.lexicon(py)?;
        let extent = match total_examples {
            Some(sentences) if sentences > 0.0 => Extent::Sentences(sentences),
            _ => Extent::Words(total_words.max(1.0)),
        };
        let mut state = generator.draw(py, |bits| model.first_state(bits))?;
        let (mut sentences, mut words, mut tally) = (0, 0, Tally::new(compute_loss));
        py.detach(|| {
            self.read_share(&path, lexicon, |batch| {
                sentences += batch.sentences();
                words += batch.tokens().len();
                model.train(batch, self.next_alpha(epoch, extent, batch), &mut state, &mut tally)
            })
        })
        .inspect_err(|_| self.stop())?;
        Ok(((sentences, tally.kept, words), tally.loss.unwrap_or_default()))
    }

    /// Makes all workers return soon.
    fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }
}

impl FileEpoch {
    /// Calls `visit` with the batches that gensim would form. One random state runs through them
    /// all, so that other boundaries would give other vectors.
    fn read_share(
        &self,
        path: &Path,
        lexicon: &Lexicon,
        mut visit: impl FnMut(&Batch) -> PyResult<()>,
    ) -> PyResult<()> {
        let workers = self.trainer.get().workers;
        let share = self.shares_taken.fetch_add(1, Relaxed) % workers;
        let mut file = TextFile::share(path, share, workers, Spaces::Ascii).map_err(exception)?;
        let (mut batch, mut visited) = (Batch::default(), Ok(()));
        let read = for_each_batch(&mut file, &lexicon.words, |Sentences { tokens, offsets }| {
            for &[start, end] in offsets.array_windows() {
                let sentence = &tokens[start as usize..end as usize];
                batch.push(sentence.iter().map(|&number| lexicon.token(number)));
                if batch.tokens().len() > BATCH_WORDS {
                    visited = visit(&batch);
                    batch.clear();
                    if visited.is_err() || self.stopped.load(Relaxed) {
                        return Err(Error::Cancelled);
                    }
                }
            }
            Ok(())
        });
        match read {
            Ok(()) => visit(&batch),
            Err(Error::Cancelled) => visited,
            Err(error) => Err(exception(error)),
        }
    }

    /// The learning rate for a batch, which then counts as progress.
    fn next_alpha(&self, epoch: u32, extent: Extent, batch: &Batch) -> f32 {
        let (step, end) = match extent {
            Extent::Sentences(end) => (batch.sentences(), end),
            Extent::Words(end) => (batch.tokens().len(), end),
        };
        let done = (self.progress.fetch_add(step as u64, Relaxed) as f64 / end).min(1.0);
        let [first, last] = self.alphas;
        (first - (first - last) * (f64::from(epoch) + done) / self.epochs).max(last) as f32
    }
}
