//! The factorization machine: ML.NET's two kernels, and the `lk_ffm_*` handle.

mod call;
pub mod examples;
mod model;
pub mod owned;
mod reference;
pub mod saved;
pub mod shapes;
mod visits;

mod cache;
mod checkpoints;
mod compatibility;
mod continuing;
mod defaults;
mod defects;
mod files;
mod fitting;
mod handle;
mod holding_out;
mod loading;
mod memory;
mod prediction;
mod prediction_files;
mod progress;
mod properties;
mod rare_features;
mod recorded;
mod refusals;
mod regression;
mod rust;
mod saving;
mod scores;
mod settings;
mod stopping;
mod streams;
mod training;
mod workers;
