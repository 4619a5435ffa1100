//! The factorization machine: ML.NET's two kernels, and the `lk_ffm_*` handle.

pub mod fixtures;

mod call;
mod model;

mod defects;
mod properties;
mod recorded;
mod refusals;
