//! Dense layers, and the steps that a network takes between them.

mod activation;
mod function;
mod layer;
mod normalise;

pub use activation::Activation;
pub use function::Function;
pub use layer::{Layer, Parameters};
pub use normalise::{Normalisation, Placement};
