//! The matrix product C = epilogue(A B), for A of M by K and B of K by N.
//!
//! With weights that are floats, an element of C is summed in one of three orders. None depends on
//! tile shapes, cache sizes or threads. For a [`Packed`] B, K and N alone decide which of the first
//! two a column has.
//!
//! - *Chains*: K is cut into runs of up to [`CHAIN`] consecutive multiply-adds, and the runs' sums
//!   are added. That keeps the rounding error near OpenBLAS's at any K.
//! - *Dots*: dot products over sixteen lanes, in blocks of [`DOT_DEPTH`] or [`COLUMN_DEPTH`]. They
//!   need no packing, and waste no lanes when there are too few columns to fill a panel.
//! - *One row*: that of [`matvec::scaled_rows`], for a single row of A and a B that is used once.
//!
//! | Kernel | Order | Serves |
//! |---|---|---|
//! | [`float_tile`] | Chains | B in [`panels`] of floats |
//! | [`quantised`] | Block by block | B in panels of a quantised [`format`](mod@format) |
//! | [`direct`] | Chains | A small B that is an ordinary matrix; in [`sweeps`], a large one under a few rows of A |
//! | [`short_columns`] | Chains | One row of A, and a transposed B with a K of up to 24 |
//! | [`dots`] | Dots | A few columns; a few rows of A with a transposed B that is used once |
//! | [`dots_across`] | Dots | The same for an A with contiguous columns |
//! | [`single`] | Chains or dots | One row of A and one column of B |
//! | [`matvec`] | One row | One row of A, and a deep B with contiguous rows |
//!
//! [`route`] chooses among them, and [`split`] shares C among the threads. With panels, [`blocked`]
//! cuts each share into blocks for the caches, and [`tile`] cuts each block into tiles for the
//! registers. [`unpacked`] leads to the other kernels, and so does [`into_columns`] for a
//! column-major C.

mod blocked;
#[allow(unsafe_code)]
mod direct;
#[allow(unsafe_code)]
mod dot_tiles;
#[allow(unsafe_code)]
mod dots;
mod dots_across;
mod epilogue;
mod finish;
mod float_formats;
mod float_tile;
mod format;
mod input;
pub mod int8;
pub mod into_columns;
pub mod listed;
pub mod matvec;
mod order;
mod packed;
mod panels;
mod prefetch;
mod quantised;
mod route;
mod short_columns;
#[allow(unsafe_code)]
mod single;
mod split;
mod sums;
mod sweeps;
mod tile;
mod unpacked;

pub use epilogue::{Epilogue, Nonlinearity, Output};
pub use input::Input;
use order::Order;
pub use packed::{Format, Packed};
pub use route::{multiply, try_single};

use crate::view::Matrix;

/// The columns in a panel of B, on every back end.
pub const PANEL: usize = 16;

/// The most multiply-adds in one chain. A chain's rounding error grows with the square root of its
/// length.
const CHAIN: usize = 384;

/// The length of the blocks that a dot product is cut into, which bounds its rounding error.
const DOT_DEPTH: u16 = 1024;

/// The same where B has one column. A lone dot product would wait for each of its multiply-adds in
/// turn, but the CPU overlaps blocks that are this short.
const COLUMN_DEPTH: u16 = 256;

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

impl<'a> Operand<'a> {
    #[inline(always)]
    fn plain(self) -> Option<Input<'a>> {
        match self {
            Self::Packed(_) => None,
            Self::Plain(b) => Some(b),
        }
    }

    /// B, if it is one column of floats.
    #[inline(always)]
    fn only_column(self) -> Option<Matrix<'a>> {
        match self {
            Self::Packed(b) => b.only_column(),
            Self::Plain(Input::F32(b)) if b.cols() == 1 => Some(b),
            Self::Plain(_) => None,
        }
    }

    /// B as an ordinary matrix, which packed weights are only if they are light.
    #[inline(always)]
    fn as_matrix(self) -> Input<'a> {
        match self {
            Self::Packed(b) => Input::F32(b.floats()),
            Self::Plain(b) => b,
        }
    }

    /// The number of B's rows that are stored together, which is a power of two.
    #[inline(always)]
    fn block_depth(self) -> usize {
        match self {
            Self::Packed(b) => b.block_depth(),
            Self::Plain(_) => 1,
        }
    }

    /// The floats that such a block of a row of A takes once it is quantised, or 0 if it is not.
    #[inline(always)]
    fn input_len(self) -> usize {
        match self {
            Self::Packed(b) => b.input_len(),
            Self::Plain(_) => 0,
        }
    }
}
