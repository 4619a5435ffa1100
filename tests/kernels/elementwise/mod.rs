//! NiuTensor's element-wise arithmetic, and the gradients of its division.

mod arithmetic;
mod backward;
mod call;
mod defects;
mod dispatch;
mod edges;
mod gradients;
mod memory;
mod model;
mod properties;
mod recorded;
mod refusals;
mod same_bits;
mod sharing;
mod sizes;

pub use backward::{Backward, divisors};
pub use call::{Call, Form, Operation};
