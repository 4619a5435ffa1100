//! What holds for every entry point that multiplies matrices of floats.

mod edges;
mod memory;
mod operands;
mod results;
mod route;
mod same_bits;

pub use operands::{Operands, dot, transposed};
pub use route::Route;
