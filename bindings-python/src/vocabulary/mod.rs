//! The heavy parts of gensim's `build_vocab`.

mod counts;
pub mod heap;
pub mod initial_weights;
pub mod keys;
mod object_counts;
pub mod scan;
pub mod subwords;
pub mod tables;
mod tags;
mod text_counts;

use pyo3::prelude::*;

/// For step `step` of a long loop that holds the GIL. Now and then it lets other threads run, and
/// raises Ctrl-C.
#[inline]
fn pause(py: Python, step: usize) -> PyResult<()> {
    const STEPS: usize = 1 << 16;
    if step % STEPS == STEPS - 1 { pause_now(py) } else { Ok(()) }
}

fn pause_now(py: Python) -> PyResult<()> {
    py.detach(|| ());
    py.check_signals()
}
