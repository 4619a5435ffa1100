//! Element-wise arithmetic on tensors with any strides.
//!
//! [`arithmetic`] and [`gradient`] are the operations. They check the shapes by a rule of
//! [`pairing`], and send small contiguous tensors down a fast path of [`contiguous`]. All others are
//! [`planned`]: [`broadcast`] restates them as layouts with equally many elements, the planner turns
//! those into planes, and [`planes`] cuts a plane into contiguous pieces for the [`row`] kernel.
//! Tensors that have no good plane in common are [`gathered`] instead. The gradient of an input that is
//! broadcast comes from [`gradient_sums`].
//!
//! An element's result depends on its operands alone, so no route changes a bit. Only the order in which
//! the [`sum_kernel`] adds follows the layouts.

mod arithmetic;
mod broadcast;
mod buffers;
mod combine;
mod contiguous;
mod gathered;
mod gradient;
mod gradient_sums;
mod operation;
mod pairing;
mod planes;
mod planned;
mod row;
mod sum_kernel;

pub use arithmetic::{Arithmetic, add, apply, divide, multiply, subtract};
pub use combine::Combination;
pub use gradient::{Gradient, divide_backward, divide_backward_alike};
pub use operation::{Add, Divide, Multiply, Operation, Prelu};
pub use pairing::{Pairing, vector_axis};
