//! The trait of the formats that packed weights are stored in.

use bytemuck::Pod;

use super::panels::Panels;
use super::sums::Sums;
use crate::view::{Dtype, Matrix, MatrixMut};

/// How the panels of B are stored. A format owns its packing and the sums of one tile. The loop
/// over the tiles, the epilogue, the cache blocking and the threads are the same for all.
///
/// A panel is a run of blocks, and a block holds [`Self::BLOCK_DEPTH`] rows of the panel's sixteen
/// columns. For a floating-point type that is one row. A quantised format puts the rows that share
/// a scale into one block, together with the scales.
///
/// To add a format, implement this trait and give it a constant of [`Format`](super::Format).
pub trait WeightFormat: Copy {
    /// A name that no other format has.
    const NAME: &str;

    /// The unit of storage. Its size is a multiple of four bytes, and zero bytes stand for weights
    /// of zero.
    type Block: Pod;

    /// The rows of B in a block: a power of two that divides [`CHAIN`](super::CHAIN).
    const BLOCK_DEPTH: usize;

    /// The greatest magnitude of a weight, or `None` if the format has the range of `f32`.
    const MAX_WEIGHT: Option<f32>;

    /// The type of the weights, if they are plain floats. Only such a format has leftover columns.
    const FLOAT: Option<Dtype>;

    /// The floats of scratch memory that [`Self::multiply`] needs for each block of each row of A.
    const INPUT_LEN: usize;

    /// Packs `b` into `panels`, one panel after another without gaps. The columns and rows that
    /// fill up the last panel and each panel's last block become zeros.
    fn pack(b: Matrix, panels: &mut [Self::Block]);

    /// Copies `b` to `floats`, rounded as in the panels. Only a format of floats does.
    fn round(_b: Matrix, _floats: MatrixMut) {}

    /// The reverse of [`Self::pack`]. Only a quantised format has one.
    fn dequantise(_panels: &[Self::Block], _b: MatrixMut) {}

    /// Sets one column of a block from the bytes that a GGUF file has for it.
    fn set_column(block: &mut Self::Block, col: usize, bytes: &[u8]);

    /// The reverse of [`Self::set_column`].
    fn get_column(block: &Self::Block, col: usize, bytes: &mut [u8]);

    /// Multiplies a band of A by `b`, through [`in_strips`](super::tile::in_strips).
    fn multiply(a: Matrix, b: Panels<Self>, scratch: &mut [f32], sums: &mut Sums);
}
