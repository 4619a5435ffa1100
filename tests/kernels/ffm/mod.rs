//! The factorization machine: ML.NET's two kernels, and the `lk_ffm_*` handle.

mod call;
mod model;
mod owned;

mod defects;
mod files;
mod handle;
mod properties;
mod recorded;
mod refusals;
mod training;
