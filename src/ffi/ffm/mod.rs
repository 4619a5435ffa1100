//! A field-aware factorization machine that fits, predicts, saves and loads: a binary classifier on
//! sparse examples whose features are grouped in fields.

mod examples;
mod fit;
mod handle;
mod model;
mod options;

pub use examples::*;
pub use fit::*;
pub use handle::*;
pub use model::*;
pub use options::*;
