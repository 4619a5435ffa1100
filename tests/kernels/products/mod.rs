//! What holds for every entry point that multiplies matrices of floats.

mod edges;
mod memory;
mod operands;
mod results;
mod route;
mod same_bits;

pub use operands::{Operands, dot, transposed};
pub use route::Route;

/// Whether a layer keeps its weights as `f32` in any storage, by the rule in `linear.h`.
pub fn is_small(outputs: usize, inputs: usize) -> bool {
    let weights = outputs * inputs;
    outputs < 16
        || outputs.min(inputs) < 32 && weights <= 65_536
        || inputs <= 384 && weights <= 16_384
}
