//! A field-aware factorization machine that fits, predicts, saves and loads: a binary classifier or
//! a regression on sparse examples whose features are grouped in fields.

mod examples;
mod fit;
mod handle;
mod model;
mod options;
mod predict;

pub use examples::*;
pub use fit::*;
pub use handle::*;
pub use model::*;
pub use options::*;
pub use predict::*;
