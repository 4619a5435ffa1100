//! Softmax, its logarithm and their gradients, over axes of a tensor with any strides.
//!
//! A *row* is the elements that are normalised together: those that differ only in their index on
//! the axis. A SIMD vector runs either [`along`] one row, or [`across`] neighbouring rows:
//!
//! ```text
//! along    row 0: [a0 a1 a2 a3] a4 a5 ...     across   [a0 b0 c0 d0]   element 0 of rows a to d
//!          row 1:  b0 b1 b2 b3  b4 b5 ...               a1 b1 c1 d1    element 1
//! ```
//!
//! The two add in different orders, so only the output's strides choose the [`route`]. [`short`] and
//! [`tiny`] are faster ways to the same bits.
//!
//! [`operation`] checks the arguments. It sends small contiguous tensors down the fast path of
//! [`contiguous`], and all others are [`planned`]. There, [`stage`] copies any operand of another
//! type or layout into the form that the kernel needs. Tensors of many short axes are [`gathered`] first.

mod across;
mod along;
mod columns;
mod contiguous;
mod formula;
mod gathered;
mod halves;
mod integers;
mod long;
mod narrow;
mod operation;
mod planned;
mod prefetch;
mod route;
mod short;
mod stage;
mod tall;
mod tiny;

pub use formula::{Formula, LogSoftmax, LogSoftmaxGradient, Softmax, SoftmaxGradient};
pub use operation::{
    apply, log_softmax, log_softmax_backward, softmax, softmax_backward, softmax_types,
};
