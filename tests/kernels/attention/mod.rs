//! `attention.h`: attention, and the three steps that work row by row.

mod call;
mod edges;
pub mod gated;
mod masks;
mod memory;
mod model;
mod overlap;
mod properties;
mod refusals;
pub mod rms_norm;
pub mod rotary;
mod same_bits;

pub use call::{Attention, ROUTES, Shape};

use crate::support::tensor::{Arrangement, Dtype, Strided};

/// A dense tensor of values between -1 and 1.
fn seeded_f32(shape: &[i64], seed: u64) -> Strided {
    Strided::seeded(Dtype::F32, shape, Arrangement::IMPLICIT, seed)
}
