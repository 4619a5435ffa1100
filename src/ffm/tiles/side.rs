//! One of the two sides of a tile of pairs.

use std::ops::Range;

use super::tiling::Tiling;
use crate::view::Span;

/// One of a tile's groups, and where the segments lie that its entries have for the other group.
#[derive(Clone, Copy)]
pub struct Side {
    pub group: usize,
    /// The group's first field, and its number of fields.
    pub first_field: usize,
    pub fields: usize,
    /// Where the other group's array starts.
    pub start: usize,
    /// The floats in a segment.
    pub width: usize,
}

impl Side {
    #[inline(always)]
    pub fn new(tiling: &Tiling, group: usize, other: usize) -> Self {
        assert!(group < tiling.groups() && other < tiling.groups());
        let (fields, start) = (tiling.fields(group), tiling.array(other).start);
        Self {
            group,
            first_field: fields.start,
            fields: fields.len(),
            start,
            width: tiling.width(other),
        }
    }

    /// The two sides of the tile of those groups.
    #[inline(always)]
    pub fn both(tiling: &Tiling, [a, b]: [usize; 2]) -> (Self, Self) {
        (Self::new(tiling, a, b), Self::new(tiling, b, a))
    }

    #[inline(always)]
    pub fn segment(self, row: u32) -> Range<usize> {
        let start = self.start + row as usize * self.width;
        start..start + self.width
    }

    /// Where a row's segment starts in `latent`. Nothing is checked.
    #[inline(always)]
    pub fn address(self, latent: Span, row: u32) -> *const f32 {
        latent.address().wrapping_add(self.start).wrapping_add(row as usize * self.width)
    }
}

/// `for_each_chunk!` for a length in whole quads and at most eight lanes, so the tail is one quad.
macro_rules! for_each_vector {
    ($lanes:expr, $len:expr, |$chunk:ident| $body:expr) => {{
        let (whole, tail) = $crate::view::Chunk::split($lanes, $len);
        for $chunk in whole {
            $body
        }
        if let Some(tail) = tail.filter(|_| $lanes > 4) {
            debug_assert_eq!(tail.len(), 4);
            let $chunk = tail.part(0, 4);
            $body
        }
    }};
}

pub(super) use for_each_vector;
