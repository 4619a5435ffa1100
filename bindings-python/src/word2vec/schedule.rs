//! The learning rate, which falls in a straight line over all epochs.

use pyo3::prelude::*;

use super::attributes::attribute;

pub struct Schedule {
    first: f64,
    last: f64,
    epochs: f64,
}

impl Schedule {
    pub fn of(model: &Bound<PyAny>) -> PyResult<Self> {
        let number = |name| attribute(model, name)?.extract::<f64>();
        Ok(Self { first: number("alpha")?, last: number("min_alpha")?, epochs: number("epochs")? })
    }

    /// The rate once the fraction `done` of this epoch has been trained.
    pub fn alpha(&self, epoch: u32, done: f64) -> f32 {
        let Self { first, last, epochs } = *self;
        (first - (first - last) * (f64::from(epoch) + done) / epochs).max(last) as f32
    }
}
