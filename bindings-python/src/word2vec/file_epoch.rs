//! Training on a `corpus_file`, without the GIL.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::batch::Batch;
use super::corpus_file::CorpusFile;
use super::lexicon::Lexicon;
use super::model::Totals;
use super::trainer::Trainer;
use crate::shutdown::ShutdownGuard;

/// One pass over a file, which the model's workers share.
#[pyclass(frozen, module = "lanekit._native")]
#[derive(Default)]
pub struct FileEpoch {
    /// The file of the first worker to start.
    first_path: OnceLock<PathBuf>,
    /// Whether a subclass has given some worker another file or offset than gensim would.
    redirected: AtomicBool,
    /// The sentences or words in the batches that any worker has begun, for CBOW and skip-gram.
    progress: [AtomicU64; 2],
    stopped: AtomicBool,
}

/// Whether progress is counted in sentences or in words, and how many the epoch should have.
#[derive(Clone, Copy)]
enum Extent {
    Sentences(f64),
    Words(f64),
}

impl Extent {
    /// Counts a batch as progress, and returns the fraction of the epoch that came before it.
    fn advance(self, progress: &AtomicU64, batch: &Batch) -> f64 {
        let (step, end) = match self {
            Self::Sentences(end) => (batch.sentences(), end),
            Self::Words(end) => (batch.tokens().len(), end),
        };
        (progress.fetch_add(step as u64, Relaxed) as f64 / end).min(1.0)
    }
}

#[pymethods]
impl FileEpoch {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Trains on one worker's share. `start` is a file and an offset in it, and `totals` are the
    /// epoch's sentences and words. It returns the numbers of sentences, kept words and raw words,
    /// and then the loss.
    fn train_share(
        &self,
        trainer: &Bound<Trainer>,
        skip_gram: bool,
        start: (PathBuf, f64),
        epoch: u32,
        totals: (Option<f64>, f64),
        compute_loss: bool,
    ) -> PyResult<((usize, u64, usize), f64)> {
        let _guard = ShutdownGuard::new();
        let ((path, offset), (total_examples, total_words)) = (start, totals);
        if !(0.0..).contains(&offset) {
            let text = format!("`offset` is {offset}; it must be at least 0");
            return Err(PyValueError::new_err(text));
        }
        let py = trainer.py();
        let Trainer { model, generator, words, workers, schedule } = trainer.get();
        let lexicon = words.lexicon(py)?;
        model.refresh_paths(py, None)?;
        let extent = match total_examples {
            Some(sentences) if sentences > 0.0 => Extent::Sentences(sentences),
            _ => Extent::Words(total_words.max(1.0)),
        };
        // As in gensim, each call of a lone worker starts at the epoch's first rate.
        let own = AtomicU64::new(0);
        let progress = if *workers == 1 { &own } else { &self.progress[usize::from(skip_gram)] };
        let mut state = generator.draw(py, |bits| model.first_state(bits))?;
        let (mut sentences, mut done) = (0, Totals::new(compute_loss));
        let words = py.detach(|| {
            self.read_share(&path, offset, total_words, *workers, lexicon, |batch| {
                sentences += batch.sentences();
                let alpha = schedule.alpha(epoch, extent.advance(progress, batch));
                model.train(skip_gram, batch, alpha, &mut state, &mut done)
            })
        })?;
        Ok(((sentences, done.kept, words), done.loss.unwrap_or_default()))
    }

    /// Makes all workers return soon.
    fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }
}

impl FileEpoch {
    /// Calls `visit` with the batches of the worker that starts at `offset`, and counts their
    /// words.
    ///
    /// gensim starts worker p of P at p / P of the file, and then the shares are made to meet
    /// exactly. If a subclass starts any worker elsewhere, nothing says where a share ends. Each of
    /// several workers then reads on until it has its part of `total_words`, as gensim's do.
    fn read_share(
        &self,
        path: &Path,
        offset: f64,
        total_words: f64,
        workers: usize,
        lexicon: &Lexicon,
        mut visit: impl FnMut(&Batch) -> PyResult<()>,
    ) -> PyResult<usize> {
        let unreadable = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
        };
        let file = CorpusFile::open(path).map_err(unreadable)?;
        if file.is_utf16().map_err(unreadable)? {
            let text = format!("{}: the text is UTF-16; save the file as UTF-8", path.display());
            return Err(PyValueError::new_err(text));
        }
        // Returns the number of words so far.
        let mut read = |bytes, mut words: usize, quota: f64| {
            let flow = file.for_each_batch(bytes, lexicon, |batch| {
                if words as f64 > quota || self.stopped.load(Relaxed) {
                    return ControlFlow::Break(Ok(()));
                }
                words += batch.tokens().len();
                visit(batch).map_or_else(|e| ControlFlow::Break(Err(e)), ControlFlow::Continue)
            });
            flow.map_err(unreadable)?.break_value().unwrap_or(Ok(())).map(|()| words)
        };
        if workers == 1 {
            return read(offset as u64..u64::MAX, 0, f64::INFINITY);
        }
        let quota = total_words / workers as f64;
        let share_bytes = file.len as f64 / workers as f64;
        let index = ((offset / share_bytes).round() as usize).min(workers - 1);
        let is_usual = (offset - index as f64 * share_bytes).abs() < 1.0;
        if !is_usual || self.first_path.get_or_init(|| path.to_owned()) != path {
            self.redirected.store(true, Relaxed);
            return read(offset as u64..u64::MAX, 0, quota);
        }
        let share = file.share(index, workers).map_err(unreadable)?;
        let words = read(share.clone(), 0, f64::INFINITY)?;
        if self.redirected.load(Relaxed) {
            read(share.end..u64::MAX, words, quota)
        } else {
            Ok(words)
        }
    }
}
