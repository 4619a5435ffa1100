//! The calls that train, and the threads that they use during an epoch.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lanekit::bindings::word2vec::{Documents, Random, Rounds};
use lanekit::bindings::{MAX_WORKERS, Team, start_workers};
use lanekit::{Error, Result};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::batch::Batch;
use super::file_pass::{Done, FilePass, Reading};
use super::jobs::{Job, train_jobs};
use super::model::Totals;
use super::trainer::{Kernel, Trainer};
use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// Trains for one epoch. Calls from several threads take turns, and each releases the GIL once.
#[pyclass(frozen, module = "lanekit._native")]
#[derive(Default)]
pub struct Workers {
    /// It is locked only without the GIL.
    state: Mutex<State>,
    stopped: AtomicBool,
}

#[derive(Default)]
struct State {
    team: Option<Team>,
    /// The rounds of the latest jobs, and what they were made for.
    rounds: Option<(Rounds, Py<Trainer>, Kernel)>,
}

#[pymethods]
impl Workers {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Trains on an iterable of sentences or documents as gensim does, on the calling thread. It
    /// returns the number of kept words and tags, and the loss.
    fn train_batch(
        &self,
        trainer: &Bound<Trainer>,
        kernel: Kernel,
        sentences: &Bound<PyAny>,
        alpha: f32,
    ) -> PyResult<(u64, f64)> {
        let _guard = ShutdownGuard::new();
        let (py, Trainer { model, generator, tag_keys, .. }) = (trainer.py(), trainer.get());
        let ((read, tags), skip_gram) = (trainer.get().read(sentences)?, kernel.skip_gram);
        let mut totals = Totals::new(kernel.compute_loss);
        if tag_keys.is_some() {
            let (batch, mut documents) = (read.batch(), Documents::default());
            model.check(batch.view()).map_err(exception)?;
            let drawn = generator.draw(py, |bits| {
                let view = model.view(skip_gram);
                Batch::each(batch.view()).enumerate().try_for_each(|(index, tokens)| {
                    let document = (tokens, tags.of(index));
                    totals.kept +=
                        model.push_document(&view, &mut documents, document, alpha, bits)? as u64;
                    Ok(())
                })
            });
            drawn?.map_err(exception)?;
            let train = || documents.train(&model.view(skip_gram));
            self.in_turn(trainer, || model.trace_training(skip_gram, batch.tokens().len(), train))?;
        } else if model.shrinks_windows() {
            let batch = read.batch();
            let (batch, mut state) = generator.draw(py, |bits| {
                let mut state = model.first_state(bits);
                model.reduce(batch, &mut state, bits).map(|batch| (batch, state))
            })??;
            self.in_turn(trainer, || {
                model.train_reduced(skip_gram, &batch, alpha, &mut state, &mut totals)
            })?;
        } else {
            let mut state = generator.draw(py, |bits| model.first_state(bits))?;
            self.in_turn(trainer, || {
                model.train(skip_gram, &read.batch(), alpha, &mut state, &mut totals)
            })?;
        }
        Ok((totals.kept, totals.loss.unwrap_or_default()))
    }

    /// Trains on jobs with the team, in an epoch of about `epoch_words`, and returns the loss.
    /// That uses the jobs up.
    fn train_jobs(
        &self,
        trainer: &Bound<Trainer>,
        kernel: Kernel,
        jobs: Vec<PyRefMut<Job>>,
        epoch_words: u64,
    ) -> PyResult<f64> {
        let _guard = ShutdownGuard::new();
        let (handle, this) = (trainer.clone().unbind(), trainer.get());
        let (jobs, mut loss) = (Vec::from_iter(jobs.into_iter().map(|mut job| job.take())), 0.0);
        self.in_turn(trainer, || {
            let State { team, rounds } = &mut *self.lock();
            rounds.take_if(|(_, theirs, their_kernel)| {
                *their_kernel != kernel || !this.model.fits_rounds_of(&theirs.get().model)
            });
            let new = || (this.rounds(kernel, epoch_words), handle, kernel);
            // The rounds are put back only after a success, so no stretch is left half trained.
            let (mut current, team) = (rounds.take().unwrap_or_else(new), started(team, this)?);
            let words = jobs.iter().map(|job| job.words).sum();
            loss = this.model.trace_training(kernel.skip_gram, words, || {
                let model = (&this.model, kernel.skip_gram);
                train_jobs((team, &mut current.0), model, jobs, &self.stopped)
            })?;
            *rounds = Some(current);
            Ok(())
        })?;
        Ok(loss)
    }

    /// Trains on a file. It returns the numbers of sentences, kept words and raw words, and then
    /// the loss.
    fn train_file(
        &self,
        trainer: &Bound<Trainer>,
        kernel: Kernel,
        reading: Reading,
    ) -> PyResult<((u64, u64, u64), f64)> {
        let _guard = ShutdownGuard::new();
        if !(0.0..).contains(&reading.offset) {
            let text = format!("`offset` is {}; it must be at least 0", reading.offset);
            return Err(PyValueError::new_err(text));
        }
        let (py, this, stopped) = (trainer.py(), trainer.get(), &self.stopped);
        let lexicon = this.words.lexicon(py)?;
        this.model.refresh_paths(py, None)?;
        let state = match this.follows_gensim(kernel.skip_gram) {
            true => this.generator.draw(py, |bits| this.model.first_state(bits))?,
            false => Random(this.draw_seed(py)?),
        };
        let pass = FilePass { trainer: this, kernel, lexicon, reading: &reading, stopped };
        let mut done = Done::default();
        self.in_turn(trainer, || {
            pass.train(started(&mut self.lock().team, this)?, state, &mut done)
        })?;
        let Done { counts, loss } = done;
        Ok(((counts.sentences, counts.kept, counts.words), loss))
    }

    /// Makes all calls return soon.
    fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Ends the threads, and frees the memory.
    fn close(&self, py: Python) {
        let _guard = ShutdownGuard::new();
        drop(py.detach(|| std::mem::take(&mut *self.lock())));
    }
}

impl Workers {
    /// Runs `train` without the GIL, once no other call trains the same weights. Being stopped is
    /// no error here, as whoever has stopped the epoch raises one.
    fn in_turn(
        &self,
        trainer: &Bound<Trainer>,
        train: impl FnOnce() -> Result<()> + Send,
    ) -> PyResult<()> {
        let claim = trainer.get().model.claim(trainer.py());
        match trainer.py().detach(|| claim.run(&self.stopped, train)) {
            Err(Error::Cancelled) => Ok(()),
            outcome => outcome.map_err(exception),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The team, which the first call starts. gensim's `workers` may be above the library's limit.
fn started<'a>(team: &'a mut Option<Team>, trainer: &Trainer) -> Result<&'a mut Team> {
    match team {
        Some(team) => Ok(team),
        None => Ok(team.insert(start_workers(trainer.workers.min(MAX_WORKERS))?)),
    }
}
