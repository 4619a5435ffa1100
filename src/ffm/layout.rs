//! How the weights and an example lie in memory.
//!
//! With m fields and d latent dimensions, feature j has a linear weight `w[j]` and a row `V[j]` of
//! m *blocks* of d floats. Block g is the vector that j uses in a pair with an entry of field g.
//!
//! ```text
//!            w         V: for field 0   for field 1         for field m - 1
//! feature 0  | w0 |     |   d floats   |   d floats   | ... |   d floats   |
//! feature 1  | w1 |     |   d floats   |   d floats   | ... |   d floats   |
//! ```
//!
//! For each example, the forward pass computes the *sums* Q, which have m rows of the same form.
//! Row f is the sum of `x V[j]` over the example's entries (f, j, x) in field f. The pairs between
//! two fields then take one dot product, however many entries those have.
//!
//! A *quad* is four floats. A model of lanekit's own pads d with zeros to whole quads, and
//! stores each row in segments, as [`super::tiles`] describes.

use crate::runtime::{Result, require};
use crate::view::{Matrix, Read, Span};

/// The most entries of a [sparse](Shape::is_sparse) example.
pub(super) const MAX_SPARSE_ENTRIES: usize = 128;

/// The number of fields, and of floats in a block.
#[derive(Clone, Copy)]
pub struct Shape {
    pub fields: usize,
    pub dim: usize,
}

impl Shape {
    /// The shape of a model's weights, whose vectors are padded with zeros to whole quads.
    pub(super) fn padded(fields: usize, latent_dim: u32) -> Self {
        Self { fields, dim: (latent_dim as usize).div_ceil(4).saturating_mul(4) }
    }

    /// Refuses a Q above 64 MiB. A single entry with a huge field number would make it that large,
    /// and every row of V as long as one of Q.
    pub(super) fn validate(self) -> Result<()> {
        let len = (self.fields as u128).pow(2).saturating_mul(self.dim as u128);
        let Self { fields, dim } = self;
        require!(
            len <= 1 << 24,
            "fields x fields x latent_dim",
            format_args!("{fields} x {fields} x {dim}"),
            "be at most 2^24; number the fields from 0 without gaps"
        );
        Ok(())
    }

    /// Whether an example with that many entries is *sparse*: it uses so few blocks of its rows
    /// that going from pair to pair is quicker than going over whole rows.
    #[inline(always)]
    pub(super) fn is_sparse(self, entries: usize) -> bool {
        /// Up to this many entries leave so few pairs in a tile that starting on it costs the most.
        const FEW: usize = 16;
        /// A row of fewer floats costs little, however few of its blocks are used.
        const LONG_ROW: usize = 256;
        /// What finding a pair costs, in floats of a whole row.
        const PAIR_COST: usize = 32;
        let of_pairs = entries.saturating_mul(PAIR_COST + 2 * self.dim);
        (entries <= FEW && 3 * (entries + 3) <= self.fields)
            || (entries <= MAX_SPARSE_ENTRIES && of_pairs.max(LONG_ROW) <= self.row_len())
    }

    /// The floats in a row of V or Q.
    #[inline(always)]
    pub fn row_len(self) -> usize {
        self.fields * self.dim
    }
}

/// A value for each parameter: the parameters themselves, or their sums of squared gradients.
#[derive(Clone, Copy)]
pub struct Parameters<'a, Access = Read> {
    /// One per feature.
    pub linear: Span<'a, Access>,
    /// A row per feature, without gaps.
    pub latent: Span<'a, Access>,
}

impl<'a, Access: Copy> Parameters<'a, Access> {
    #[inline(always)]
    pub(super) fn rows(self, shape: Shape) -> Matrix<'a, Access> {
        Matrix::dense(self.latent, self.linear.len(), shape.row_len())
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
    pub(super) fn iter(self) -> impl Iterator<Item = (usize, usize, f32)> {
        let entries = self.fields.iter().zip(self.features).zip(self.values);
        entries.map(|((&field, &feature), &value)| (field as usize, feature as usize, value))
    }
}

/// A field or a feature lies outside the parameters. The kernel has written nothing.
#[derive(Debug)]
pub struct OutOfRange;
