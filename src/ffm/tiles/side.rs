//! One of the two sides of a tile of pairs.

use std::ops::Range;
use std::ptr;

use super::tiling::Tiling;
use crate::isa::opaque;
use crate::view::{MatrixMut, Span};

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

    /// The segments in `latent`.
    #[inline(always)]
    pub fn rows(self, latent: Span) -> Rows {
        Rows::new(latent.address().wrapping_add(self.start).cast_mut(), self.width)
    }
}

/// Where the rows of a matrix start. Nothing is checked.
#[derive(Clone, Copy)]
pub struct Rows {
    first: *mut f32,
    stride_bytes: usize,
}

impl Rows {
    #[inline(always)]
    fn new(first: *mut f32, stride: usize) -> Self {
        // Without `opaque`, the compiler would multiply by the floats, and then shift each product.
        let bytes = opaque(ptr::without_provenance_mut::<u8>(stride * size_of::<f32>()));
        Self { first, stride_bytes: bytes.addr() }
    }

    #[inline(always)]
    pub fn of(matrix: MatrixMut) -> Self {
        let first = matrix.address(0, 0);
        Self::new(first, (matrix.address(1, 0).addr() - first.addr()) / size_of::<f32>())
    }

    /// The same rows, from a later column on.
    #[inline(always)]
    pub fn skipping(self, floats: usize) -> Self {
        Self { first: opaque(self.first.wrapping_add(floats)), ..self }
    }

    #[inline(always)]
    pub fn at(self, row: usize) -> *mut f32 {
        self.first.wrapping_byte_add(row * self.stride_bytes)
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
