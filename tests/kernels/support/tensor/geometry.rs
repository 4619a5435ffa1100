//! Where the elements of a tensor lie.

use lanekit::ffi::lanekit::*;
use proptest::prelude::*;

use super::Dtype;
use crate::support::{Placement, placements};

/// The places of a tensor's elements in a buffer, counted in elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    pub shape: Vec<i64>,
    pub strides: Vec<i64>,
    pub offset: i64,
}

impl Geometry {
    pub fn new(shape: &[i64], strides: &[i64], offset: i64) -> Self {
        Self { shape: shape.into(), strides: strides.into(), offset }
    }

    pub fn row_major(shape: &[i64]) -> Self {
        Arrangement::ROW_MAJOR.of(shape)
    }

    /// The elements along `axis` whose other indices are 0.
    pub fn line(&self, axis: usize) -> Self {
        Self::new(&[self.shape[axis]], &[self.strides[axis]], self.offset)
    }

    /// Each element's place, in row-major order.
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![self.offset as usize];
        for (&extent, &stride) in self.shape.iter().zip(&self.strides) {
            let mut inner = Vec::with_capacity(places.len() * extent as usize);
            for first in places {
                inner.extend((0..extent).map(|i| first.wrapping_add((i * stride) as usize)));
            }
            places = inner;
        }
        places
    }

    /// The length of a buffer that ends with the highest element.
    pub fn room(&self) -> usize {
        if self.shape.contains(&0) {
            return 0;
        }
        let axes = self.shape.iter().zip(&self.strides);
        let reach: i64 = axes.map(|(extent, &stride)| (extent - 1) * stride.max(0)).sum();
        (self.offset + reach + 1) as usize
    }

    /// A descriptor, which borrows from `self`.
    pub fn describe(&self, dtype: Dtype, buffer: *mut u8) -> LkTensor {
        LkTensor {
            data: buffer.cast(),
            device: LkDevice { device_type: LK_DEVICE_CPU, device_id: 0 },
            ndim: self.shape.len() as i32,
            dtype: dtype.describe(),
            shape: self.shape.as_ptr().cast_mut(),
            strides: self.strides.as_ptr().cast_mut(),
            byte_offset: dtype.size() as u64 * self.offset as u64,
        }
    }
}

/// A way to lay out a tensor. Axes after the fourth take the entries from the start again.
#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    /// Axes lie in memory by rising rank, the outermost first.
    pub ranks: [u8; 4],
    /// The factor of each axis's stride: negative to reverse it, and 0 to repeat an element.
    pub steps: [i64; 4],
    /// The unused elements after each run along an axis.
    pub padding: [i64; 4],
    pub placement: Placement,
    /// Whether the descriptor has NULL strides. Only a row-major layout may ask for that.
    pub implicit: bool,
}

impl Arrangement {
    pub const ROW_MAJOR: Self = Self {
        ranks: [0; 4],
        steps: [1; 4],
        padding: [0; 4],
        placement: Placement::End,
        implicit: false,
    };
    pub const IMPLICIT: Self = Self { implicit: true, ..Self::ROW_MAJOR };
    pub const COLUMN_MAJOR: Self = Self { ranks: [3, 2, 1, 0], ..Self::ROW_MAJOR };
    pub const STEPPED: Self = Self { steps: [2; 4], ..Self::ROW_MAJOR };
    pub const REVERSED: Self = Self { steps: [-1; 4], ..Self::ROW_MAJOR };
    pub const WINDOW: Self = Self { padding: [0, 3, 0, 0], ..Self::ROW_MAJOR };

    /// Layouts of the inputs and of the output. Between them, they reach each kernel directly and
    /// through each kind of copy.
    pub const PAIRS: [[Self; 2]; 6] = [
        [Self::IMPLICIT; 2],
        [Self::COLUMN_MAJOR; 2],
        [Self::COLUMN_MAJOR, Self::ROW_MAJOR],
        [Self::WINDOW, Self::COLUMN_MAJOR],
        [Self::STEPPED, Self::WINDOW],
        [Self::REVERSED, Self::STEPPED],
    ];

    pub fn at(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub fn of(self, shape: &[i64]) -> Geometry {
        let mut axes: Vec<usize> = (0..shape.len()).collect();
        axes.sort_by_key(|&axis| self.ranks[axis % 4]);
        let (mut strides, mut offset, mut room) = (vec![0; shape.len()], 0, 1);
        for &axis in axes.iter().rev() {
            strides[axis] = room * self.steps[axis % 4];
            offset -= strides[axis].min(0) * (shape[axis] - 1).max(0);
            room = room.max(strides[axis].abs() * shape[axis]) + self.padding[axis % 4];
        }
        Geometry { shape: shape.to_vec(), strides, offset }
    }
}

/// Dense, padded, permuted, stepped and reversed layouts; for an input, repeating ones too.
fn arrangements(input: bool) -> impl Strategy<Value = Arrangement> {
    use proptest::array::uniform4;
    let odd_steps = prop::sample::select(vec![2, -1, -3, if input { 0 } else { 3 }]);
    let step = prop_oneof![2 => Just(1), 1 => odd_steps];
    let steps = prop_oneof![1 => Just([1; 4]), 2 => uniform4(step)];
    let ranks = prop_oneof![Just([0; 4]), uniform4(0..4u8)];
    let padding = prop_oneof![Just([0; 4]), uniform4(0..3i64)];
    (ranks, steps, padding, placements()).prop_map(|(ranks, steps, padding, placement)| {
        Arrangement { ranks, steps, padding, placement, implicit: false }
    })
}

/// `N` layouts, of which the first `inputs` may repeat elements: each its own, alike, or dense.
pub fn layouts<const N: usize>(inputs: usize) -> impl Strategy<Value = [Arrangement; N]> {
    let dense = (placements(), any::<bool>()).prop_map(|(placement, implicit)| {
        [Arrangement { placement, implicit, ..Arrangement::ROW_MAJOR }; N]
    });
    prop_oneof![
        4 => std::array::from_fn(|index| arrangements(index < inputs)),
        1 => arrangements(false).prop_map(|layout| [layout; N]),
        1 => dense,
    ]
}

/// Shapes with at least one element and one axis: many short axes, or few long ones.
pub fn shapes() -> impl Strategy<Value = Vec<i64>> {
    prop_oneof![
        2 => prop::collection::vec(1..7i64, 1..=4),
        1 => prop::collection::vec(1..4i64, 5..=6),
        2 => prop::collection::vec(1..62i64, 1..=2),
        2 => (1..4i64, 1..600i64).prop_map(|(a, b)| vec![a, b]),
        2 => (1..200i64, 1..20i64).prop_map(|(a, b)| vec![a, b]),
        2 => (1..4i64, 1..35i64, 1..35i64).prop_map(|(a, b, c)| vec![a, b, c]),
    ]
}

/// The number of elements.
pub fn count(shape: &[i64]) -> usize {
    shape.iter().product::<i64>() as usize
}
