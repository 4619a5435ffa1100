//! Dense layers and other products, and the steps that a network takes between them.

mod activation;
mod function;
mod gated;
mod int8_layer;
mod linear;
mod normalise;
mod parameters;
pub mod product;
mod rms_norm;
mod rotary;
mod tensors;

pub use activation::{Activation, ActivationKind};
pub use function::Function;
pub use gated::gated_activation;
pub use int8_layer::{Int8Layer, Int8Parameters, Quantisation};
pub use linear::{Linear, LinearOptions, WeightLayout};
pub use normalise::{Normalisation, Placement};
pub use parameters::Parameters;
pub use rms_norm::rms_norm;
pub use rotary::{RotaryLayout, rotary, rotary_tables};
