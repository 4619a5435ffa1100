//! Strided views of any rank and type, and the planner that turns their axes into loops.

mod layout;
mod overlap;
mod plan;

pub use layout::{Layout, MAX_RANK};
pub use plan::{Loop, Plan, gcd};

use crate::view::{AnyMatrix, Axis, Dtype, Read, Span, Typed, Write};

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
    #[inline(always)]
    pub fn new<T: Typed>(memory: Span<'a, Access, T>, layout: &'a Layout) -> Self {
        Self { memory: memory.bytes(), dtype: T::DTYPE, layout }
    }

    /// The plane of two axes that starts at `origin`.
    #[inline(always)]
    pub fn plane(self, origin: usize, rows: Axis, cols: Axis) -> AnyMatrix<'a, Access> {
        AnyMatrix::within(self.memory, self.dtype, origin, [rows, cols])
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
