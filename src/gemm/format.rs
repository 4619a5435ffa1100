//! The trait of the formats that packed weights are stored in.

use bytemuck::Pod;

use crate::isa::Vector;
use crate::view::{Chunk, Matrix, MatrixMut};

/// How the panels of B are stored. A format owns its packing and its loading; the tile, the cache
/// blocking, the prefetching and the threads are the same for all.
///
/// A panel is a run of blocks, and a block holds [`Self::BLOCK_DEPTH`] rows of the panel's sixteen
/// columns. For a floating-point type that is one row. A quantised format would put the rows that
/// share a scale into one block, together with the scales.
///
/// To add a format, implement this trait and give it a constant of [`Format`](super::Format), as
/// [`float_formats`](super::float_formats) does.
pub trait WeightFormat: Copy {
    /// A name that no other format has.
    const NAME: &str;

    /// The unit of storage. Its size is a multiple of four bytes, and zero bytes stand for weights
    /// of zero.
    type Block: Pod;

    /// The rows of B in a block: a power of two that divides [`CHAIN`](super::CHAIN).
    const BLOCK_DEPTH: usize;

    /// Packs `b` into `panels`, one panel after another without gaps. The columns and rows that
    /// fill up the last panel and each panel's last block become zeros.
    fn pack(b: Matrix, panels: &mut [Self::Block]);

    /// Copies each column of `b` to a row of `rows`, with the values that packing and then loading
    /// would give.
    fn pack_leftover(b: Matrix, rows: MatrixMut);

    /// Row `k` of a panel as sixteen floats. The tile's inner loop calls this, so it must be
    /// `#[inline(always)]`.
    ///
    /// It also unpacks a layer that is saved, so packing these floats must give the same blocks.
    fn load<V: Vector>(isa: V::Isa, panel: &[Self::Block], k: Chunk) -> V;
}
