//! `lk_linear_*`. Its layouts, storage and activations are routes of [`crate::products`].

pub mod call;
mod options;
mod refusals;
mod residual;
mod views;
