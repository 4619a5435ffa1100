//! The order in which each column of a K by N matrix of weights is summed.

use super::{CHAIN, PANEL};

/// The most weights that are *light* at any K up to a chain. They take 64 KB as `f32`.
pub const MOST_WEIGHTS: usize = 16 << 10;
/// Weights with a smaller K are light at any N: writing C then takes most of the time.
const LEAST_DEPTH: usize = 32;

/// See [the module](super).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Chains,
    Dots,
    /// For a single row of A and a B that is used once: that of [`scaled_rows`], which depends on
    /// whether B is narrow.
    ///
    /// [`scaled_rows`]: super::matvec::scaled_rows
    OneRow,
}

impl Order {
    /// The order of all columns, if the weights are *light*: so few, or so thin, that panels would
    /// gain nothing.
    #[inline(always)]
    pub fn of_light(k: usize, n: usize) -> Option<Self> {
        // Each dot product ends in a sum across lanes, which the chains of a few columns do not.
        if n < PANEL && k > PANEL.max(n * (n + 2)) {
            Some(Self::Dots)
        } else {
            let is_light = k < LEAST_DEPTH || k <= CHAIN && n.saturating_mul(k) <= MOST_WEIGHTS;
            is_light.then_some(Self::Chains)
        }
    }

    /// How many columns of other weights go into panels and are summed as chains.
    ///
    /// The columns after the last whole panel would leave part of a panel empty, and dot products
    /// waste no lanes on them. But each ends in a sum across lanes, which only a long K repays.
    #[inline(always)]
    pub fn chained_columns(k: usize, n: usize) -> usize {
        let rest = n % PANEL;
        if k >= LEAST_DEPTH.max(3 * rest * rest) { n - rest } else { n }
    }
}
