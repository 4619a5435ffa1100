//! The settings of a model as a dictionary.

use lanekit::FfmOptions;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Makes `from_dict` and `to_dict` from one list. The named settings are strings in Python.
macro_rules! settings {
    (plain: $($plain:ident $kind:literal),*; named: $($named:ident),*) => {
        /// The defaults, with the settings that the dictionary has.
        pub fn from_dict(settings: &Bound<PyDict>) -> PyResult<FfmOptions> {
            let mut options = FfmOptions::default();
            $(if let Some(value) = settings.get_item(stringify!($plain))? {
                options.$plain = (value.extract())
                    .map_err(|_| refusal(stringify!($plain), &value, concat!("it must be ", $kind)))?;
            })*
            $(if let Some(value) = settings.get_item(stringify!($named))? {
                options.$named = (value.str()?.to_cow()?.parse())
                    .map_err(|rule| refusal(stringify!($named), &value, rule))?;
            })*
            Ok(options)
        }

        pub fn to_dict<'py>(py: Python<'py>, options: &FfmOptions) -> PyResult<Bound<'py, PyDict>> {
            let settings = PyDict::new(py);
            $(settings.set_item(stringify!($plain), options.$plain)?;)*
            $(settings.set_item(stringify!($named), options.$named.to_string())?;)*
            Ok(settings)
        }
    };
}

settings! {
    plain:
        latent_dim "a positive integer",
        epochs "a positive integer",
        learning_rate "a number",
        lambda_linear "a number",
        lambda_latent "a number",
        normalize "True or False",
        shuffle "True or False",
        seed "an integer from 0 to 2**64 - 1",
        patience "an integer from 0 up",
        validation_fraction "a number",
        min_count "a positive integer",
        workers "an integer from 0 up",
        memory_limit "a whole number of bytes",
        buffer_size "a whole number of bytes";
    named: objective, metric
}

fn refusal(name: &str, value: &Bound<PyAny>, rule: &str) -> PyErr {
    PyValueError::new_err(format!("`{name}` is {value:?}; {rule}"))
}
