//! Layers in Q8_0 and Q4_0. [`crate::linear`] has what they share with the other storages.

mod inputs;
mod model;
mod product;
mod quantisers;
mod same_bits;

pub use model::Format;
