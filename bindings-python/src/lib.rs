//! `lanekit._native`, the compiled part of the Python package. `_native.pyi` has its types.

mod error;
mod kernels;
mod shutdown;
mod tensor;
mod word2vec;

use pyo3::prelude::*;

// Word lookup and the draws from numpy's generator are designed around the GIL.
#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::CStr;

    use lanekit::ffi::lanekit::{lk_get_num_threads, lk_isa, lk_set_num_threads};
    use pyo3::prelude::*;

    use crate::error::check;
    #[pymodule_export]
    use crate::kernels::{
        arithmetic::{add, divide, multiply, subtract},
        division_gradient::divide_backward,
        linear::Linear,
        softmax::{log_softmax, log_softmax_backward, softmax, softmax_backward},
    };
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

    /// The most threads that one call uses, the caller's included.
    #[pyfunction]
    fn get_num_threads() -> i32 {
        lk_get_num_threads()
    }

    /// Sets `get_num_threads()` for the whole process, to at most the machine's logical CPUs.
    /// 0 asks for every CPU that the process may use. No result depends on the number.
    #[pyfunction]
    fn set_num_threads(threads: i32) -> PyResult<()> {
        check(lk_set_num_threads(threads))
    }

    /// Lets a missing or broken numpy fail the import, as a later use of its C API would panic.
    #[pymodule_init]
    fn import_numpy(module: &Bound<PyModule>) -> PyResult<()> {
        numpy::get_array_module(module.py()).map(drop)
    }
}
