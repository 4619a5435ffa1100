//! NiuTensor: element-wise arithmetic, and the gradients of division.
//!
//! | Operation | New c           | With a scalar of zero                    |
//! |-----------|-----------------|------------------------------------------|
//! | Div       | a / b + alpha c | a / b; the old c has no effect, even NaN |
//! | Multiply  | a b + alpha c   | a b; likewise                            |
//! | Sum       | a + beta b      | a; b has no effect, even NaN             |
//! | Sub       | a - beta b      | a; likewise                              |
//!
//! The tensors of a call have any strides and one type: f32, f64, f16 or bf16. The last two are
//! computed in f32 and rounded once. Write u for 2^-24, or 2^-53 in f64. With an alpha of zero, or
//! a beta of 1 or -1, each result is one IEEE operation, bit for bit. Otherwise its error is at
//! most 4 u times the sum of the two addends' magnitudes. Division by zero gives an infinity or
//! NaN, and is no error. A large call takes up to `lk_get_num_threads` threads, which changes no
//! bit.

mod call;
mod divide;
mod gradients;
mod siblings;

pub use divide::*;
pub use gradients::*;
pub use siblings::*;
