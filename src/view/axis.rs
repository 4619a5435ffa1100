//! Evenly spaced elements.

/// A number of elements, and the distance in elements from each to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub extent: usize,
    pub stride: isize,
}

impl Axis {
    /// An axis of one element.
    pub const UNIT: Self = Self { extent: 1, stride: 0 };

    /// The least and the greatest offset of an element, or `None` on overflow.
    #[inline(always)]
    pub fn reach(self) -> Option<(isize, isize)> {
        let last = isize::try_from(self.extent.saturating_sub(1)).ok()?.checked_mul(self.stride)?;
        Some((last.min(0), last.max(0)))
    }

    /// Whether the elements are neighbours in memory, in rising order.
    #[inline(always)]
    pub fn is_contiguous(self) -> bool {
        self.stride == 1 || self.extent <= 1
    }

    /// Whether a step along `outer` lands where one more step along this axis would.
    #[inline(always)]
    pub fn continues_as(self, outer: Self) -> bool {
        self.stride.checked_mul(self.extent as isize) == Some(outer.stride)
    }

    /// The offset `steps` elements after `offset`.
    #[inline(always)]
    pub fn advance(self, offset: usize, steps: usize) -> usize {
        offset.wrapping_add_signed(self.stride.wrapping_mul(steps as isize))
    }
}
