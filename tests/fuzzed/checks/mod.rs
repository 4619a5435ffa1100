//! What must hold for any bytes. Each `check` panics unless the library, called through its C ABI,
//! agrees with a naive reader or model. The targets in `fuzz/` call them too.

pub mod corpus;
pub mod fasttext;
pub mod ffm_model;
pub mod libffm;
pub mod support;
pub mod tensors;
pub mod vectors;

mod embedding;
mod machine;
mod text;

/// What became of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The library took it.
    Accepted,
    /// The library refused it, and rightly.
    Refused,
    /// It describes a valid call that is too large to make.
    Skipped,
}
