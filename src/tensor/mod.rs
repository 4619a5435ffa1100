//! Strided tensors of any rank and type.
//!
//! An operation takes each argument as a [`TensorView`], which is what the caller says and has not
//! been checked. From there it goes one of two ways:
//!
//! ```text
//! TensorView ──> Contiguous ──> spans, for the fast path of a small call
//!      └───────> Operand ─────> Tensor ──> Plan ──> matrices
//!                (checked)      (its Layout)  (loops)
//! ```

mod assign;
#[allow(unsafe_code)]
mod contiguous;
mod gather;
mod layout;
#[allow(unsafe_code)]
mod operand;
mod overlap;
mod plan;
mod reshape;
mod rows;
mod tiles;
mod unfolded;
#[allow(unsafe_code)]
mod view;

pub use contiguous::Contiguous;
pub use gather::{Boxes, Selection};
pub use layout::{Layout, MAX_RANK, Order, Shape};
pub use operand::{Operand, count_elements};
pub use overlap::Spare;
pub use plan::{Loop, Plan, gcd};
pub use reshape::Reshaped;
pub use rows::{Needs, for_rows};
pub use tiles::{Tiles, buffer_order};
pub use unfolded::{Unfolded, padded};
pub use view::{TensorView, TensorViewMut};

use crate::view::{AnyMatrix, Axis, Dtype, Read, Span, Write};

/// Elements at the offsets of a [`Layout`], which other views may alias.
#[derive(Clone, Copy)]
pub struct Tensor<'a, Access = Read> {
    /// From the lowest element to the highest. The gaps are never touched.
    pub memory: Span<'a, Access, u8>,
    pub dtype: Dtype,
    pub layout: &'a Layout,
}

/// A [`Tensor`] that can be written.
pub type TensorMut<'a> = Tensor<'a, Write>;

impl<'a, Access: Copy> Tensor<'a, Access> {
    /// The plane of two axes that starts at `origin`.
    #[inline(always)]
    pub fn plane(self, origin: usize, rows: Axis, cols: Axis) -> AnyMatrix<'a, Access> {
        AnyMatrix::within(self.memory, self.dtype, origin, [rows, cols])
    }

    /// Whether the tensor is unlikely to be in L2, so that its parts are worth prefetching.
    #[inline(always)]
    pub fn is_large(self) -> bool {
        self.memory.len() >= 1 << 20
    }

    /// The same memory under another layout.
    #[inline(always)]
    pub fn viewed_as(self, layout: &'a Layout) -> Self {
        Self { layout, ..self }
    }

    #[inline(always)]
    pub fn read_only(self) -> Tensor<'a> {
        Tensor { memory: self.memory.read_only(), dtype: self.dtype, layout: self.layout }
    }
}
