//! `lanekit._native`, the compiled part of the Python package. `_native.pyi` has its types.

mod array;
mod error;
mod word2vec;

use pyo3::prelude::*;

// Word lookup and the draws from numpy's generator are designed around the GIL.
#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::CStr;

    use lanekit::ffi::lanekit::lk_isa;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::word2vec::{FileEpoch, Scorer, Trainer};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The back end in use: "avx512", "avx2", "sse2", "neon" or "portable".
    #[pyfunction]
    fn isa() -> String {
        // SAFETY: `lk_isa` returns a static string.
        unsafe { CStr::from_ptr(lk_isa()) }.to_string_lossy().into_owned()
    }
}
