//! hpt's softmax and log-softmax, and their gradients.

mod accuracy;
mod call;
mod defects;
mod edges;
mod memory;
mod model;
mod operands;
mod properties;
mod recorded;
mod refusals;
mod same_bits;
mod sharing;
mod sizes;
mod special;
mod types;

pub use call::Function;
pub use operands::Operands;
