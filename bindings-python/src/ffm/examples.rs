//! Examples in numpy arrays, or in a file.

use std::path::PathBuf;

use lanekit::{FfmExamples, FfmInput, FfmLabelled};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// Compressed rows, in arrays that no other code holds.
#[derive(FromPyObject)]
pub struct Examples<'py> {
    offsets: PyReadonlyArray1<'py, usize>,
    fields: PyReadonlyArray1<'py, u32>,
    features: PyReadonlyArray1<'py, u32>,
    values: PyReadonlyArray1<'py, f32>,
}

impl Examples<'_> {
    pub fn view(&self) -> PyResult<FfmExamples<'_>> {
        Ok(FfmExamples {
            offsets: self.offsets.as_slice()?,
            fields: self.fields.as_slice()?,
            features: self.features.as_slice()?,
            values: self.values.as_slice()?,
        })
    }
}

/// Examples to fit to.
#[derive(FromPyObject)]
pub enum Input<'py> {
    /// With their labels, and perhaps their weights.
    Arrays(Examples<'py>, PyReadonlyArray1<'py, f32>, Option<PyReadonlyArray1<'py, f32>>),
    File(PathBuf),
}

impl Input<'_> {
    pub fn view(&self) -> PyResult<FfmInput<'_>> {
        Ok(match self {
            Self::Arrays(examples, labels, weights) => FfmInput::Arrays(FfmLabelled {
                examples: examples.view()?,
                labels: labels.as_slice()?,
                weights: weights.as_ref().map(|weights| weights.as_slice()).transpose()?,
            }),
            Self::File(path) => FfmInput::File(path),
        })
    }
}
