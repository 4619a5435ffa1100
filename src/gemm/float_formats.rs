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
//! bf16 and f16 halve the bytes that are read. Loading widens each value to an `f32`, so the
//! arithmetic is the same.

use bytemuck::{bytes_of, pod_read_unaligned};

use super::format::WeightFormat;
use super::packed::Format;
use super::panels::{Panels, pack_floats};
use super::sums::Sums;
use super::{PanelRow, float_tile};
use crate::view::{self, Bf16, Dtype, Element, F16, Matrix, MatrixMut, Typed, blocks};

impl Format {
    /// The weights as they are given.
    pub const F32: Self = Self::of::<f32>();
    /// Each weight rounded to the nearest bfloat16.
    pub const BF16: Self = Self::of::<Bf16>();
    /// Each weight rounded to the nearest IEEE binary16.
    pub const F16: Self = Self::of::<F16>();
}

/// A type of float that is also a weight format.
pub trait FloatFormat: Element + Typed + WeightFormat<Block = PanelRow<Self>> {}

macro_rules! float_format {
    ($type:ty, $name:literal, $max_weight:expr) => {
        impl FloatFormat for $type {}

        impl WeightFormat for $type {
            const NAME: &str = $name;
            type Block = PanelRow<Self>;
            const BLOCK_DEPTH: usize = 1;
            const MAX_WEIGHT: Option<f32> = $max_weight;
            const FLOAT: Option<Dtype> = Some(Self::DTYPE);
            const INPUT_LEN: usize = 0;

            fn pack(b: Matrix, panels: &mut [Self::Block]) {
                pack_floats(b, panels, b.rows());
            }

            fn round(b: Matrix, floats: MatrixMut) {
                match floats.has_contiguous_rows() && floats.cols() > 1 {
                    true => copy_rounded::<Self>(b, floats),
                    false => copy_rounded::<Self>(b.transposed(), floats.transposed()),
                }
            }

            #[inline(always)]
            fn set_column(block: &mut Self::Block, col: usize, bytes: &[u8]) {
                block[col] = pod_read_unaligned(bytes);
            }

            #[inline(always)]
            fn get_column(block: &Self::Block, col: usize, bytes: &mut [u8]) {
                bytes.copy_from_slice(bytes_of(&block[col]));
            }

            #[inline(always)]
            fn multiply(a: Matrix, b: Panels<Self>, _: &mut [f32], sums: &mut Sums) {
                float_tile::multiply(a, b, None, sums);
            }
        }
    };
}

float_format!(f32, "f32", None);
float_format!(Bf16, "bf16", None);
float_format!(F16, "f16", Some(F16::MAX));

/// Copies `source` to `target` by way of `T`.
fn copy_rounded<T: Element>(source: Matrix, target: MatrixMut) {
    const PIECE: usize = 256;
    let mut rounded = [T::zeroed(); PIECE];
    for cols in blocks(0..source.cols(), PIECE) {
        for row in 0..source.rows() {
            let rounded = Matrix::dense(&mut rounded[..], 1, cols.len());
            view::copy(source.block(row..row + 1, cols.clone()), rounded);
            view::copy(rounded.read_only(), target.block(row..row + 1, cols.clone()));
        }
    }
}
