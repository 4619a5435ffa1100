//! The field-aware factorization machine (Juan et al., 2016).
//!
//! With m fields and d latent dimensions, each feature j has a weight w[j] and a row V[j] of m
//! *blocks* of d floats: the vector that it shows to each field. The kernels also keep sums Q, in
//! which row f is the sum of x V[j] over the entries of field f.

mod census;
mod examples;
mod facing;
mod file;
mod forward;
mod libffm;
mod model;
mod options;
mod pass;
mod rows;
mod store;
mod trainer;
mod update;
mod workspace;

pub use examples::{FfmExamples, FfmLabelled};
pub use forward::forward;
pub use libffm::FfmData;
pub use model::Ffm;
pub use options::FfmOptions;
pub use trainer::FfmProgress;
pub use update::{Step, update};

use crate::runtime::{Result, require};
use crate::view::{Matrix, Read, Span, SpanMut};

/// The number of fields, and of floats in a block.
#[derive(Clone, Copy)]
pub struct Shape {
    pub fields: usize,
    pub dim: usize,
}

impl Shape {
    /// The shape of a model's weights, whose vectors are padded with zeros to whole quads.
    fn padded(fields: usize, latent_dim: u32) -> Self {
        Self { fields, dim: (latent_dim as usize).div_ceil(4).saturating_mul(4) }
    }

    /// Refuses a Q above 8 GiB. Each example rewrites all of it, and a small file can ask for it.
    fn validate(self) -> Result<()> {
        let len = (self.fields as u128).pow(2).saturating_mul(self.dim as u128);
        require!(len <= 1 << 31, "fields x fields x latent_dim", len, "be at most 2^31");
        Ok(())
    }

    /// The floats in a row of V or Q.
    #[inline(always)]
    pub fn row_len(self) -> usize {
        self.fields * self.dim
    }
}

/// A value for each parameter: the parameters themselves, or their sums of squared gradients.
/// Several threads may update one set without locks.
#[derive(Clone, Copy)]
pub struct Parameters<'a, Access = Read> {
    /// One per feature.
    pub linear: Span<'a, Access>,
    /// A row per feature, without gaps.
    pub latent: Span<'a, Access>,
}

impl<'a, Access: Copy> Parameters<'a, Access> {
    #[inline(always)]
    fn rows(self, shape: Shape) -> Matrix<'a, Access> {
        Matrix::dense(self.latent, self.linear.len(), shape.row_len())
    }

    #[inline(always)]
    pub fn read_only(self) -> Parameters<'a> {
        Parameters { linear: self.linear.read_only(), latent: self.latent.read_only() }
    }
}

/// The entries of one example, in any order. The three slices are equally long.
#[derive(Clone, Copy)]
pub struct Entries<'a> {
    pub fields: &'a [u32],
    pub features: &'a [u32],
    pub values: &'a [f32],
}

impl Entries<'_> {
    /// Each entry's field, feature and value.
    #[inline(always)]
    fn iter(self) -> impl Iterator<Item = (usize, usize, f32)> {
        let entries = self.fields.iter().zip(self.features).zip(self.values);
        entries.map(|((&field, &feature), &value)| (field as usize, feature as usize, value))
    }
}

/// A field or a feature lies outside the parameters. The kernel has written nothing.
#[derive(Debug)]
pub struct OutOfRange;

/// Whether a row starts in the middle of an aligned vector of eight lanes, as arrays from .NET do
/// half the time, and is long enough to repay a separate first quad.
#[inline(always)]
fn is_shifted(row: SpanMut) -> bool {
    row.len() >= 64 && row.before_aligned(8) == 4
}

/// The greatest block length that has kernels of its own.
const MAX_KNOWN_DIM: usize = 32;

/// `dispatch_shape!(shape, |isa, DIM| body)` is `dispatch!`, with the body compiled once more for
/// each common block length. There `DIM` and `shape.dim` are that constant, so the loops over a
/// block unroll. Elsewhere `DIM` is 0.
macro_rules! dispatch_shape {
    ($shape:ident, |$isa:ident, $DIM:ident| $body:expr) => {
        dispatch_shape!($shape, $isa, $DIM, $body, [4, 8, 12, 16, 20, 32])
    };
    ($shape:ident, $isa:ident, $DIM:ident, $body:expr, [$($dim:literal),*]) => {
        match $shape.dim {
            $($dim => $crate::isa::dispatch!(|$isa| {
                const $DIM: usize = $dim;
                let $shape = Shape { dim: $DIM, ..$shape };
                $body
            }),)*
            _ => $crate::isa::dispatch!(|$isa| {
                const $DIM: usize = 0;
                $body
            }),
        }
    };
}

use dispatch_shape;
