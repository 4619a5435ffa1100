//! ML.NET: the 29 functions of its `CpuMathNative` library. These rules hold for all of them:
//!
//! - They work on the calling thread and keep no state. Several threads may update the same arrays
//!   without locks; no element is stored that the formula does not name.
//! - Arrays need the alignment of their elements and no more. The same values give the same bits
//!   at any address.
//! - An output of an element-wise routine may be exactly one of its inputs. Nothing else overlaps.
//! - A count may be 0, and an array of no elements may be NULL. Sparse indices may come in any
//!   order and may repeat; they take effect one after another.
//! - A negative count or index, or NULL where data is needed, is refused: nothing is written, a
//!   returned number is NaN, and `lk_last_error` says why.
//!
//! For the factorization machine, write m for `fieldCount` and d for `latentDim`. An example is
//! `count` entries in any order; entry i has the field f(i) in [0, m), the feature j(i) >= 0 and
//! the value x(i). A feature may occur twice. Each thread needs a Q of its own.
//!
//! | Array                           | Symbol | Row-major shape  |
//! |---------------------------------|--------|------------------|
//! | `linearWeights`, `linearAccum`  | w, G   | features         |
//! | `latentWeights`, `latentAccum`  | V, H   | features x m x d |
//! | `latentSum`                     | Q      | m x m x d        |

mod dense;
mod factorization;
mod indices;
mod matrix;
mod reductions;
mod routine;
mod sparse;

pub use dense::*;
pub use factorization::*;
pub use matrix::*;
pub use reductions::*;
pub use sparse::*;
