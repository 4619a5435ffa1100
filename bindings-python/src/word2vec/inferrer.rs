//! Vectors for new documents.

use lanekit::bindings::trace;
use lanekit::bindings::word2vec::{self, BATCH_WORDS, Documents, Inference, Sentences};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::attributes::flag;
use super::family::Tables;
use super::first_vector::first_vector;
use super::generator::Generator;
use super::model::Model;
use super::words::Words;
use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// A Doc2Vec model, checked and ready to infer from any thread. Its weights may be read-only.
#[pyclass(frozen, module = "lanekit._native")]
pub struct Inferrer {
    model: Model,
    is_dbow: bool,
    words: Words,
    inference: Inference,
}

#[pymethods]
impl Inferrer {
    #[new]
    fn new(
        owner: &Bound<PyAny>,
        tables: Tables,
        epochs: u32,
        alpha: f64,
        min_alpha: f64,
    ) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        let model = Model::for_inference(owner, tables)?;
        Ok(Self {
            inference: Inference {
                epochs,
                alpha,
                min_alpha,
                shrink_windows: model.shrinks_windows(),
            },
            is_dbow: flag(owner, "sg")?,
            words: Words::of(owner)?,
            model,
        })
    }

    /// Trains the first vector of `seed` on one document, with gensim's draws from the model's
    /// `random`.
    fn infer<'py>(
        &self,
        owner: &Bound<'py, PyAny>,
        words: &Bound<PyAny>,
        seed: u32,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let _guard = ShutdownGuard::new();
        let (py, Self { model, inference, .. }) = (owner.py(), self);
        let tokens = &self.words.tokens(words)?[..];
        let mut vector = first_vector(seed, self.view().inputs.cols());
        model.refresh_paths(py, Some(tokens))?;
        model.check(Sentences { tokens, offsets: &[0, tokens.len() as u64] }).map_err(exception)?;
        let (generator, mut passes) = (Generator::of(owner)?, Documents::default());
        let mut epochs = 0..inference.epochs;
        while !epochs.is_empty() {
            let drawn = generator.draw(py, |bits| {
                let view = self.view();
                while passes.kept() < BATCH_WORDS
                    && let Some(epoch) = epochs.next()
                {
                    model.push_document(
                        &view,
                        &mut passes,
                        (tokens, &[0]),
                        inference.rate(epoch),
                        bits,
                    )?;
                }
                Ok(())
            });
            drawn?.map_err(exception)?;
            let work = || passes.infer(&self.view(), &mut vector);
            py.detach(|| trace("infer_vector", model.shape(tokens.len()), work))
                .map_err(exception)?;
            py.check_signals()?;
        }
        Ok(PyArray1::from_vec(py, vector))
    }

    /// A row for each of a list of lists of words, with draws that follow from `seed`.
    fn infer_all<'py>(
        &self,
        documents: &Bound<'py, PyAny>,
        seed: u64,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let _guard = ShutdownGuard::new();
        let (py, read, size) =
            (documents.py(), self.words.read(documents)?, self.view().inputs.cols());
        if self.view().skips_document(1) {
            return Err(PyValueError::new_err(
                "`dm_tag_count` must be 1 to infer with `dm_concat`",
            ));
        }
        self.model.refresh_paths(py, read.tokens())?;
        let vectors = py.detach(|| {
            let batch = read.batch();
            self.model.check(batch.view())?;
            let mut vectors = vec![0.0; batch.sentences() * size];
            let work = || self.inference.run(self.view(), batch.view(), seed, &mut vectors);
            trace("infer_vectors", self.model.shape(batch.tokens().len()), work).map(|()| vectors)
        });
        let vectors = vectors.map_err(exception)?;
        let shape = [vectors.len() / size, size];
        PyArray1::from_vec(py, vectors).reshape(shape)
    }
}

impl Inferrer {
    fn view(&self) -> word2vec::Model<'_> {
        Inference::view(self.model.view(self.is_dbow))
    }
}
