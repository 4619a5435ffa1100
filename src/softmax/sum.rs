//! A sum whose error does not grow with its length.

use crate::isa::Vector;

/// Kahan's compensated sum, in each lane. The kernels feed it the plain sums of short blocks, so
/// that its extra additions cost nothing.
#[derive(Clone, Copy)]
pub struct CompensatedSum<V> {
    pub total: V,
    /// What rounding has added to the total so far.
    pub excess: V,
}

impl<V: Vector> CompensatedSum<V> {
    #[inline(always)]
    pub fn zero(isa: V::Isa) -> Self {
        Self { total: V::zero(isa), excess: V::zero(isa) }
    }

    #[inline(always)]
    pub fn plus(self, term: V) -> Self {
        let term = term - self.excess;
        let total = self.total + term;
        Self { total, excess: (total - self.total) - term }
    }
}
