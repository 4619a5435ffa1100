//! `lanekit._native`, the compiled part of the Python package. `_native.pyi` has its types.

mod error;
mod ffm;
mod kernels;
mod readers;
mod shutdown;
mod spelling;
mod tensor;
mod vectors;
mod vocabulary;
mod word2vec;

use pyo3::prelude::*;

// Word lookup and the draws from numpy's generator are designed around the GIL.
#[pymodule(gil_used = true)]
mod _native {
    use lanekit::Error;
    use pyo3::prelude::*;

    use crate::error::exception;
    #[pymodule_export]
    use crate::ffm::{Ffm, factorize_strings};
    #[pymodule_export]
    use crate::kernels::{
        arithmetic::{add, divide, multiply, subtract},
        division_gradient::divide_backward,
        linear::Linear,
        softmax::{log_softmax, log_softmax_backward, softmax, softmax_backward},
        transformer::{attention, gated_activation, rms_norm, rotary, rotary_tables},
    };
    #[pymodule_export]
    use crate::readers::{DamagedGzip, TextJob, TextReader};
    #[pymodule_export]
    use crate::vectors::{
        neighbours::nearest_batch,
        reading::{parse_binary_vectors, parse_text_vectors},
        writing::format_vectors,
    };
    #[pymodule_export]
    use crate::vocabulary::{
        heap::trim_heap,
        initial_weights::fill_uniform,
        keys::{are_strings, number_keys},
        scan::{scan_objects, scan_text},
        subwords::{count_ngrams, ngram_rows, ngram_rows_of_each, subword_means},
        tables::{cumulative_table, set_huffman_paths, subsampling},
    };
    #[pymodule_export]
    use crate::word2vec::{Inferrer, Job, NgramRows, Scorer, Trainer, Workers};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The back end in use: "avx512", "avx2", "sse2", "neon" or "portable".
    #[pyfunction]
    fn isa() -> &'static str {
        lanekit::isa()
    }

    /// The most threads that one call uses, the caller's included.
    #[pyfunction]
    fn get_num_threads() -> usize {
        lanekit::num_threads()
    }

    /// Sets `get_num_threads()` for the whole process, to at most the machine's logical CPUs.
    /// 0 asks for every CPU that the process may use. No result depends on the number.
    #[pyfunction]
    fn set_num_threads(threads: i32) -> PyResult<()> {
        let refusal = |_| exception(Error::invalid("threads", threads, "be at least 0"));
        threads.try_into().map(lanekit::set_num_threads).map_err(refusal)
    }

    /// Lets a missing or broken numpy fail the import, as a later use of its C API would panic.
    #[pymodule_init]
    fn import_numpy(module: &Bound<PyModule>) -> PyResult<()> {
        numpy::get_array_module(module.py()).map(drop)
    }
}
