//! The factorization machine: ML.NET's two kernels, and the `lk_ffm_*` handle.

mod call;
pub mod examples;
mod model;
pub mod owned;
mod reference;
pub mod saved;
pub mod shapes;

mod compatibility;
mod defaults;
mod defects;
mod files;
mod fitting;
mod handle;
mod loading;
mod memory;
mod prediction;
mod progress;
mod properties;
mod recorded;
mod refusals;
mod rust;
mod saving;
mod stopping;
mod training;
mod workers;
