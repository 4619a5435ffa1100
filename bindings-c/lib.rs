//! The shared and the static library. They export the functions of the crate's `ffi` module.

use lanekit as _;
