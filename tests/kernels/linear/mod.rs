//! `lk_linear_*`. Its layouts, storage and activations are routes of [`crate::products`].
//! [`crate::quantised`] has Q8_0 and Q4_0.

mod blocks;
pub mod call;
mod float16;
mod options;
mod refusals;
mod residual;
mod views;
