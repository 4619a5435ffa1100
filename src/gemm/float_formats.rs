//! The weight formats that store each weight as a float. A block is one row of a panel.
//!
//! ```text
//!         <----------------- a cache line of 64 bytes ----------------->
//! f32     | k=0: columns 0 to 15                                       |
//!         | k=1: columns 0 to 15                                       |
//!
//! bf16    | k=0: columns 0 to 15        | k=1: columns 0 to 15         |
//!         | k=2: columns 0 to 15        | k=3: columns 0 to 15         |
//! ```
//!
//! bf16 halves the bytes that are read. Loading puts each value into the upper half of a lane,
//! which makes it an `f32`, so the arithmetic is the same.

use super::format::WeightFormat;
use super::packed::Format;
use super::panels::pack_floats;
use super::{PANEL, PanelRow};
use crate::isa::Vector;
use crate::view::{self, Bf16, Chunk, Matrix, MatrixMut, Span};

impl Format {
    /// The weights as they are given.
    pub const F32: Self = Self::of::<f32>();
    /// Each weight rounded to the nearest bfloat16.
    pub const BF16: Self = Self::of::<Bf16>();
}

impl WeightFormat for f32 {
    const NAME: &str = "f32";
    type Block = PanelRow;
    const BLOCK_DEPTH: usize = 1;

    fn pack(b: Matrix, panels: &mut [Self::Block]) {
        pack_floats(b, panels, b.rows());
    }

    fn pack_leftover(b: Matrix, rows: MatrixMut) {
        view::copy(b.transposed(), rows);
    }

    #[inline(always)]
    fn load<V: Vector>(isa: V::Isa, panel: &[Self::Block], k: Chunk) -> V {
        Span::from(&k.of(panel)[..]).load(isa, Chunk::at(0, PANEL))
    }
}

impl WeightFormat for Bf16 {
    const NAME: &str = "bf16";
    type Block = PanelRow<Bf16>;
    const BLOCK_DEPTH: usize = 1;

    fn pack(b: Matrix, panels: &mut [Self::Block]) {
        pack_floats(b, panels, b.rows());
    }

    fn pack_leftover(b: Matrix, rows: MatrixMut) {
        view::copy(b.transposed().rounded_to_bf16(), rows);
    }

    #[inline(always)]
    fn load<V: Vector>(isa: V::Isa, panel: &[Self::Block], k: Chunk) -> V {
        Span::from(&k.of(panel)[..]).load(isa, Chunk::at(0, PANEL))
    }
}
