//! A model: its fits, its predictions and its files.

use std::path::{Path, PathBuf};

use lanekit::bindings::TryGrow;
use lanekit::{FfmRequest, FfmScores};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::examples::{Examples, Input};
use super::options;
use super::watch::watch;
use crate::error::exception;
use crate::shutdown::ShutdownGuard;

/// What a model responds to.
#[derive(FromPyObject)]
enum Rows<'py> {
    Arrays(Examples<'py>),
    File(PathBuf),
}

/// A field-aware factorization machine. Many threads may predict with it at once, unless one trains.
#[pyclass(module = "lanekit._native")]
pub struct Ffm(lanekit::Ffm);

#[pymethods]
impl Ffm {
    #[new]
    fn new(settings: &Bound<PyDict>) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        lanekit::Ffm::new(options::from_dict(settings)?).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        py.detach(|| lanekit::Ffm::load(&path)).map(Self).map_err(exception)
    }

    fn save(&self, py: Python, path: PathBuf, with_sums: bool, attachment: &[u8]) -> PyResult<()> {
        let _guard = ShutdownGuard::new();
        py.detach(|| self.0.save_with(&path, with_sums, attachment)).map_err(exception)
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let _guard = ShutdownGuard::new();
        py.detach(|| lanekit::Ffm::from_bytes(Path::new("the pickle"), bytes))
            .map(Self)
            .map_err(exception)
    }

    /// The content of a checkpoint.
    fn to_bytes<'py>(&self, py: Python<'py>, attachment: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
        let _guard = ShutdownGuard::new();
        let len = self.0.checkpoint_len(attachment).map_err(exception)?;
        PyBytes::new_with(py, len, |bytes| {
            py.detach(|| self.0.write_checkpoint(bytes, attachment)).map_err(exception)
        })
    }

    /// The bytes that were saved with the model.
    #[getter]
    fn attachment(&self) -> &[u8] {
        self.0.attachment()
    }

    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        options::to_dict(py, self.0.options())
    }

    #[getter]
    fn epoch_count(&self) -> u32 {
        self.0.epoch_count()
    }

    /// Whether the model has AdaGrad's sums, as after a fit or from a checkpoint.
    #[getter]
    fn has_sums(&self) -> bool {
        self.0.has_sums()
    }

    /// Whether each feature has weights.
    fn has_features(&self, features: Vec<u32>) -> Vec<bool> {
        features.into_iter().map(|feature| self.0.has_feature(feature)).collect()
    }

    /// Fits afresh, or for `more_epochs` from what has been learnt. The labels have had
    /// `label_origin` taken away. After an error the model is as it was.
    fn train(
        &mut self,
        settings: &Bound<PyDict>,
        inputs: (Input, Option<Input>),
        more_epochs: Option<u32>,
        label_origin: f64,
        listener: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let _guard = ShutdownGuard::new();
        let (training, validation) = inputs;
        let validation = validation.as_ref().map(Input::view).transpose()?;
        let mut request = FfmRequest::new(training.view()?, validation);
        (request.more_epochs, request.label_origin) = (more_epochs, label_origin);
        let before = self.0.options().clone();
        self.0.set_options(options::from_dict(settings)?).map_err(exception)?;
        watch(settings.py(), listener, |observer| {
            let outcome = self.0.train(request, observer);
            outcome.or_else(|error| self.0.set_options(before).and(Err(error)))
        })
    }

    /// The response to each example.
    fn respond<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        workers: u32,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let _guard = ShutdownGuard::new();
        let (predictor, mut all) = (self.0.predictor(workers).map_err(exception)?, Vec::new());
        match &rows {
            Rows::Arrays(examples) => {
                let examples = examples.view()?;
                all.make_room(examples.count()).map_err(exception)?;
                all.resize(examples.count(), 0.0);
                watch(py, None, |observer| predictor.respond(examples, &mut all, observer))?;
            }
            Rows::File(path) => {
                let mut keep = |more: &[f32]| all.make_room(more.len()).map(|()| all.extend(more));
                watch(py, None, |observer| predictor.respond_to_file(path, &mut keep, observer))?;
            }
        }
        Ok(PyArray1::from_vec(py, all))
    }

    /// The probability of label 1 for each response, or a regression's label.
    fn predictions<'py>(
        &self,
        responses: PyReadonlyArray1<'py, f32>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (predictor, mut all) = (self.0.predictor(1).map_err(exception)?, Vec::new());
        let (py, responses) = (responses.py(), responses.as_slice()?);
        all.make_room(responses.len()).map_err(exception)?;
        all.extend(responses.iter().map(|&response| predictor.prediction(response)));
        Ok(PyArray1::from_vec(py, all))
    }

    /// The loss, the AUC and the RMSE of some responses. The labels of a classifier are 0 and 1.
    fn score(
        &self,
        responses: PyReadonlyArray1<f32>,
        labels: PyReadonlyArray1<f64>,
    ) -> PyResult<[f64; 3]> {
        let predictor = self.0.predictor(1).map_err(exception)?;
        predictor.score(responses.as_slice()?, labels.as_slice()?).map(numbers).map_err(exception)
    }

    /// Writes the predictions for a libffm file, and returns the loss, the AUC and the RMSE.
    fn predict_file(
        &self,
        py: Python,
        paths: (PathBuf, PathBuf),
        workers: u32,
        listener: Option<Py<PyAny>>,
    ) -> PyResult<[f64; 3]> {
        let _guard = ShutdownGuard::new();
        let predictor = self.0.predictor(workers).map_err(exception)?;
        watch(py, listener, |observer| predictor.predict_file(&paths.0, &paths.1, observer))
            .map(numbers)
    }

    /// Writes the prediction for each response, as `predict_file` does.
    fn write_predictions(&self, responses: PyReadonlyArray1<f32>, output: PathBuf) -> PyResult<()> {
        let _guard = ShutdownGuard::new();
        let (py, responses) = (responses.py(), responses.as_slice()?);
        py.detach(|| self.0.predictor(1)?.save_predictions(responses, &output)).map_err(exception)
    }
}

fn numbers(scores: FfmScores) -> [f64; 3] {
    [scores.loss, scores.auc, scores.rmse]
}
