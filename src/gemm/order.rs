//! The order in which each column of a K by N matrix of weights is summed.

use super::{CHAIN, COLUMN_DEPTH, DOT_DEPTH, PANEL};

/// The most weights that are *light* at any K up to a chain. They take 64 KB as `f32`.
const MOST_WEIGHTS: usize = 16 << 10;
/// Weights with a smaller K are light at any N: writing C then takes most of the time.
const LEAST_DEPTH: usize = 32;

/// See [the module](super).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Chains,
    /// In blocks of that length.
    Dots(u16),
    /// For a single row of A and a B that is used once: that of [`scaled_rows`], which depends on
    /// whether B is narrow.
    ///
    /// [`scaled_rows`]: super::matvec::scaled_rows
    OneRow {
        is_narrow: bool,
    },
}

impl Order {
    /// Dot products for all of `n` columns.
    #[inline(always)]
    pub fn dots(n: usize) -> Self {
        Self::Dots(if n == 1 { COLUMN_DEPTH } else { DOT_DEPTH })
    }

    /// The order of all columns, if the weights are *light*: so few, or so thin, that panels would
    /// gain nothing.
    #[inline(always)]
    pub fn of_light(k: usize, n: usize) -> Option<Self> {
        // Each dot product ends in a sum across lanes, which takes a K that is long enough. Chains
        // of so few columns leave lanes empty, and under a few rows wait for each multiply-add.
        let most_chained = match n {
            ..=24 => (n * (n + 2).min(8)).clamp(PANEL, 127),
            25..32 => CHAIN,
            _ => usize::MAX,
        };
        if k > most_chained {
            Some(Self::dots(n))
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
