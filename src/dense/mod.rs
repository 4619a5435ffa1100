//! Dense layers and other products, and the steps that a network takes between them.

mod activation;
mod function;
mod int8_layer;
mod linear;
mod normalise;
mod parameters;
pub mod product;
mod tensors;

pub use activation::{Activation, ActivationKind};
pub use function::Function;
pub use int8_layer::{Int8Layer, Int8Parameters, Quantisation};
pub use linear::{Linear, LinearOptions, WeightLayout};
pub use normalise::{Normalisation, Placement};
pub use parameters::Parameters;
