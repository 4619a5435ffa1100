//! The matrix product C = epilogue(A B), for A of M by K and B of K by N.
//!
//! A column of C is summed in one of two orders. For a [`Packed`] B, K and N alone decide which.
//!
//! - *Chains* ([`tile`], [`stream`]): one chain of multiply-adds over k for each element. A block of
//!   K resumes the running sum, so tile shapes, cache sizes and threads change no bit.
//! - *Dots* ([`dots`]): dot products over sixteen lanes. They need no packing, and waste no lanes
//!   on the few columns of a narrow B, or those after the last whole panel of a wide one.

mod dots;
mod drive;
mod epilogue;
mod input;
pub mod int8;
mod packed;
mod panels;
mod split;
mod stream;
mod sums;
mod tile;

pub use epilogue::{Epilogue, Nonlinearity, Output};
pub use input::Input;
pub use packed::{Packed, Storage};

use crate::runtime::Result;

/// The columns in a panel of B, on every back end.
pub const PANEL: usize = 16;

/// One row of a panel, or the sums for one row of C under a panel.
pub type PanelRow<T = f32> = [T; PANEL];

/// B, which is K by N.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// Prepared for repeated use.
    Packed(&'a Packed),
    /// Used once, with any strides.
    Plain(Input<'a>),
}

/// Computes the product and hands it to `epilogue`, whose output overlaps neither factor. The rows
/// of `a` are contiguous.
pub fn multiply(a: Input, b: Operand, epilogue: &Epilogue) -> Result<()> {
    let [m, n] = epilogue.output.shape();
    assert_eq!(a.rows(), m);
    split::run([m, n, a.cols()], |rows, cols| drive::multiply(a, b, epilogue, rows, cols))
}
