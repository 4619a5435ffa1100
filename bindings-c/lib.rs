//! The shared library. It exports the functions of the crate's `ffi` module.

use lanekit as _;
