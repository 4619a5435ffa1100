//! Strided tensors in guarded memory.

use lanekit::ffi::lanekit::*;
use proptest::prelude::*;

use super::{Guarded, Placement, placements};

/// Fills the gaps between elements.
const GAP: f32 = -12345.0;

/// Where the elements of a tensor lie in a buffer.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub shape: Vec<i64>,
    pub strides: Vec<i64>,
    pub offset: i64,
}

impl Geometry {
    pub fn row_major(shape: &[i64]) -> Self {
        Arrangement::ROW_MAJOR.of(shape)
    }

    /// Each element's place in the buffer, in row-major order.
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![self.offset];
        for (&extent, &stride) in self.shape.iter().zip(&self.strides) {
            places =
                places.iter().flat_map(|at| (0..extent).map(move |i| at + i * stride)).collect();
        }
        places.into_iter().map(|place| place as usize).collect()
    }

    /// The elements in `buffer`, in row-major order.
    pub fn read(&self, buffer: &[f32]) -> Vec<f32> {
        self.places().into_iter().map(|place| buffer[place]).collect()
    }

    /// A descriptor, which borrows from `self`.
    pub fn describe(&self, buffer: *mut f32) -> LkTensor {
        LkTensor {
            data: buffer.cast(),
            device: LkDevice { device_type: LK_DEVICE_CPU, device_id: 0 },
            ndim: self.shape.len() as i32,
            dtype: LkDataType { code: LK_DTYPE_FLOAT, bits: 32, lanes: 1 },
            shape: self.shape.as_ptr().cast_mut(),
            strides: self.strides.as_ptr().cast_mut(),
            byte_offset: 4 * self.offset as u64,
        }
    }
}

/// A way to lay out a tensor of up to four axes.
#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    /// Axes lie in memory by rising rank, the outermost first.
    pub ranks: [u8; 4],
    /// The factor of each axis's stride: negative to reverse it, and 0 to repeat an element.
    pub steps: [i64; 4],
    /// The unused elements after each run along an axis.
    pub padding: [i64; 4],
    pub placement: Placement,
}

impl Arrangement {
    pub const ROW_MAJOR: Self =
        Self { ranks: [0; 4], steps: [1; 4], padding: [0; 4], placement: Placement::End };
    pub const COLUMN_MAJOR: Self = Self { ranks: [3, 2, 1, 0], ..Self::ROW_MAJOR };
    pub const STEPPED: Self = Self { steps: [2; 4], ..Self::ROW_MAJOR };

    pub fn of(self, shape: &[i64]) -> Geometry {
        let mut axes: Vec<usize> = (0..shape.len()).collect();
        axes.sort_by_key(|&axis| self.ranks[axis]);
        let (mut strides, mut offset, mut room) = (vec![0; shape.len()], 0, 1);
        for &axis in axes.iter().rev() {
            strides[axis] = room * self.steps[axis];
            offset -= strides[axis].min(0) * (shape[axis] - 1).max(0);
            room = room.max(strides[axis].abs() * shape[axis]) + self.padding[axis];
        }
        Geometry { shape: shape.to_vec(), strides, offset }
    }
}

/// Dense, padded, permuted, stepped and reversed layouts; for an input, repeating ones too.
pub fn arrangements(input: bool) -> impl Strategy<Value = Arrangement> {
    use proptest::array::uniform4;
    let odd_steps = prop::sample::select(vec![2, -1, if input { 0 } else { -3 }]);
    let step = prop_oneof![3 => Just(1), 1 => odd_steps];
    let ranks = prop_oneof![Just([0; 4]), uniform4(0..4u8)];
    let padding = prop_oneof![Just([0; 4]), uniform4(0..3i64)];
    (ranks, uniform4(step), padding, placements()).prop_map(|(ranks, steps, padding, placement)| {
        Arrangement { ranks, steps, padding, placement }
    })
}

/// A tensor whose lowest and highest elements bound a guarded buffer.
pub struct Strided {
    pub geometry: Geometry,
    pub buffer: Guarded<f32>,
}

impl Strided {
    /// Where the arrangement repeats an element, the last of its `values` stays.
    pub fn new(shape: &[i64], arrangement: Arrangement, values: &[f32]) -> Self {
        let geometry = arrangement.of(shape);
        let places = geometry.places();
        assert_eq!(places.len(), values.len());
        let mut buffer = vec![GAP; places.iter().max().map_or(0, |last| last + 1)];
        places.into_iter().zip(values).for_each(|(place, &value)| buffer[place] = value);
        Self { geometry, buffer: Guarded::new(&buffer, arrangement.placement) }
    }

    pub fn dense(shape: &[i64], values: &[f32]) -> Self {
        Self::new(shape, Arrangement::ROW_MAJOR, values)
    }

    /// An output full of NaN.
    pub fn unwritten(shape: &[i64], arrangement: Arrangement) -> Self {
        Self::new(shape, arrangement, &vec![f32::NAN; count(shape)])
    }

    pub fn descriptor(&self) -> LkTensor {
        self.geometry.describe(self.buffer.ptr())
    }

    /// The elements in row-major order. It also checks that the gaps are unchanged.
    pub fn values(&self) -> Vec<f32> {
        let mut gaps = self.buffer.to_vec();
        self.geometry.places().into_iter().for_each(|place| gaps[place] = GAP);
        assert!(gaps.iter().all(|&gap| gap == GAP), "a gap was written");
        self.geometry.read(&self.buffer)
    }
}

/// The number of elements.
pub fn count(shape: &[i64]) -> usize {
    shape.iter().product::<i64>() as usize
}

/// Descriptors that every function refuses, made from a good one of shape [2, 3], with the status
/// and what the message says after the descriptor's name.
pub fn faulty(good: LkTensor) -> Vec<(LkTensor, LkStatus, &'static str)> {
    let pair = |values: &'static [i64; 2]| values.as_ptr().cast_mut();
    let dtype = |code, bits, lanes| LkTensor { dtype: LkDataType { code, bits, lanes }, ..good };
    let gpu = LkDevice { device_type: 2, device_id: 0 };
    let invalid = [
        (LkTensor { ndim: 33, ..good }, "->ndim` is 33"),
        (LkTensor { ndim: -1, ..good }, "->ndim` is -1"),
        (LkTensor { shape: std::ptr::null_mut(), ..good }, "->shape` is NULL"),
        (LkTensor { shape: pair(&[2, -3]), ..good }, "->shape[1]` is -3"),
        (
            LkTensor { shape: pair(&[1 << 32, 1 << 31]), ..good },
            "->shape` is [4294967296, 2147483648]",
        ),
        (
            LkTensor { strides: pair(&[i64::MAX, 1]), ..good },
            "->strides` is [9223372036854775807, 1]",
        ),
        (LkTensor { data: std::ptr::null_mut(), ..good }, "->data` is NULL"),
        (LkTensor { byte_offset: 2, ..good }, "->data + byte_offset` is 0x"),
    ];
    let unsupported = [
        (LkTensor { device: gpu, ..good }, "->device.device_type` is 2"),
        (dtype(LK_DTYPE_INT, 32, 1), "->dtype` is code 0, 32 bits"),
        (dtype(LK_DTYPE_FLOAT, 32, 4), "->dtype` is code 2, 32 bits, 4 lanes"),
        (dtype(5, 64, 1), "->dtype` is code 5"),
    ];
    let invalid = invalid.map(|(tensor, words)| (tensor, LK_INVALID_ARGUMENT, words));
    let unsupported = unsupported.map(|(tensor, words)| (tensor, LK_UNSUPPORTED, words));
    invalid.into_iter().chain(unsupported).collect()
}
