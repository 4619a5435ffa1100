//! Gives the scan's memory back before the weights are made.

use pyo3::prelude::*;

/// Returns the heap's free pages to the system. glibc keeps those that lie below memory in use,
/// and the weights are too large to use them again, so they would add to the peak.
#[pyfunction]
pub fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
