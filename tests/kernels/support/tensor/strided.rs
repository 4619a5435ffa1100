//! A tensor in guarded memory.

use std::fmt::{self, Debug};
use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use lanekit::ffi::lanekit::LkTensor;

use super::{Arrangement, Dtype, Geometry, count, spread};
use crate::common::vectors::Case;
use crate::support::{Guarded, Placement};

/// Fills the gaps between elements. It is a large number in any type, so a stray read shows too.
const GAP: u8 = 0x5A;

struct Memory(Guarded<u8>);

// Only the library writes to it, and its contract lets threads write distinct elements at once.
unsafe impl Send for Memory {}
unsafe impl Sync for Memory {}

/// A view of a guarded buffer. Unless it is the view of another tensor, its lowest and highest
/// elements bound that buffer. Elements go in and come out in row-major order.
#[derive(Clone)]
pub struct Strided {
    pub dtype: Dtype,
    pub geometry: Geometry,
    implicit: bool,
    memory: Arc<Memory>,
}

impl Strided {
    /// Where the layout repeats an element, the last of its values stays.
    pub fn from_bits(dtype: Dtype, shape: &[i64], layout: Arrangement, bits: &[u64]) -> Self {
        assert_eq!(count(shape), bits.len());
        let (geometry, size) = (layout.of(shape), dtype.size());
        let mut bytes = vec![GAP; geometry.room() * size];
        scatter(&mut bytes, size, &geometry.places(), bits);
        let placement = match layout.placement {
            Placement::Start(shift) => Placement::Start(shift * size),
            Placement::End => Placement::End,
        };
        let memory = Arc::new(Memory(Guarded::new(&bytes, placement)));
        Self { dtype, geometry, implicit: layout.implicit, memory }
    }

    /// Rounds `values` to `dtype`.
    pub fn new(
        dtype: Dtype,
        shape: &[i64],
        layout: Arrangement,
        values: &[impl Copy + Into<f64>],
    ) -> Self {
        let bits = Vec::from_iter(values.iter().map(|&value| dtype.encode(value.into())));
        Self::from_bits(dtype, shape, layout, &bits)
    }

    pub fn dense(dtype: Dtype, shape: &[i64], values: &[impl Copy + Into<f64>]) -> Self {
        Self::new(dtype, shape, Arrangement::IMPLICIT, values)
    }

    pub fn filled(dtype: Dtype, shape: &[i64], layout: Arrangement, value: f64) -> Self {
        Self::from_bits(dtype, shape, layout, &vec![dtype.encode(value); count(shape)])
    }

    /// An output full of NaN.
    pub fn unwritten(dtype: Dtype, shape: &[i64], layout: Arrangement) -> Self {
        Self::filled(dtype, shape, layout, f64::NAN)
    }

    /// Values between -1 and 1.
    pub fn seeded(dtype: Dtype, shape: &[i64], layout: Arrangement, seed: u64) -> Self {
        Self::new(dtype, shape, layout, &spread(seed, count(shape)))
    }

    /// The array `name` of a recorded case.
    pub fn recorded(dtype: Dtype, case: &Case, name: &str) -> Self {
        let recorded = &case.tensors[name];
        assert_eq!(recorded.dtype.bitsize(), 8 * dtype.size(), "{}/{name}", case.name);
        let shape = Vec::from_iter(recorded.shape.iter().map(|&extent| extent as i64));
        let bits = gather(&recorded.bytes, dtype.size(), &Vec::from_iter(0..count(&shape)));
        Self::from_bits(dtype, &shape, Arrangement::IMPLICIT, &bits)
    }

    /// A buffer of `len` zeros, to take views of.
    pub fn zeros(dtype: Dtype, len: i64) -> Self {
        let memory = Memory(Guarded::new(&vec![0; len as usize * dtype.size()], Placement::End));
        Self { dtype, geometry: Geometry::row_major(&[len]), implicit: true, memory: memory.into() }
    }

    /// The same view of a copy of the buffer.
    pub fn copied(&self) -> Self {
        Self { memory: Memory(Guarded::new(self.bytes(), Placement::End)).into(), ..self.clone() }
    }

    /// The same elements in another layout, in a buffer of their own.
    pub fn arranged(&self, layout: Arrangement) -> Self {
        Self::from_bits(self.dtype, self.shape(), layout, &self.bits())
    }

    /// Another view of the same buffer.
    pub fn view(&self, geometry: &Geometry) -> Self {
        self.view_as(self.dtype, geometry)
    }

    pub fn view_as(&self, dtype: Dtype, geometry: &Geometry) -> Self {
        assert!(geometry.room() * dtype.size() <= self.bytes().len(), "{geometry:?}");
        Self { dtype, geometry: geometry.clone(), implicit: false, memory: self.memory.clone() }
    }

    /// The view of the indices `range` on one axis.
    pub fn slice(&self, axis: usize, range: Range<i64>) -> Self {
        let mut part = self.geometry.clone();
        part.shape[axis] = range.end - range.start;
        part.offset += range.start * part.strides[axis];
        self.view(&part)
    }

    /// The view that repeats this tensor to `shape`, as numpy broadcasts.
    pub fn broadcast_to(&self, shape: &[i64]) -> Self {
        let Geometry { shape: own, strides, offset } = &self.geometry;
        let mut repeating = vec![0; shape.len() - own.len()];
        repeating.extend(zip(own, strides).map(|(&extent, &it)| if extent == 1 { 0 } else { it }));
        self.view(&Geometry::new(shape, &repeating, *offset))
    }

    pub fn shape(&self) -> &[i64] {
        &self.geometry.shape
    }

    /// The address of the buffer.
    pub fn ptr<T>(&self) -> *mut T {
        self.memory.0.ptr().cast()
    }

    pub fn descriptor(&self) -> LkTensor {
        let tensor = self.geometry.describe(self.dtype, self.ptr());
        if self.implicit { LkTensor { strides: std::ptr::null_mut(), ..tensor } } else { tensor }
    }

    /// The whole buffer.
    pub fn bytes(&self) -> &[u8] {
        &self.memory.0
    }

    pub fn bits(&self) -> Vec<u64> {
        gather(self.bytes(), self.dtype.size(), &self.geometry.places())
    }

    pub fn values(&self) -> Vec<f64> {
        self.bits().into_iter().map(|bits| self.dtype.decode(bits)).collect()
    }

    /// The elements as f32, with no bit lost: one of 64 bits becomes three whole numbers.
    pub fn floats(&self) -> Vec<f32> {
        if self.dtype.size() < 8 {
            return self.values().into_iter().map(|value| value as f32).collect();
        }
        let parts = |bits: u64| [0, 22, 44].map(|shift| (bits >> shift & 0x3F_FFFF) as f32);
        self.bits().into_iter().flat_map(parts).collect()
    }
}

impl Debug for Strided {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Geometry { shape, strides, offset } = &self.geometry;
        write!(formatter, "{:?} {shape:?} by {strides:?} from {offset}", self.dtype)
    }
}

/// Runs `call`, and asserts that in the buffers of `tensors` it changes only elements of `outputs`.
#[track_caller]
pub fn writing_only<T>(outputs: &[&Strided], tensors: &[&Strided], call: impl FnOnce() -> T) -> T {
    let before = Vec::from_iter(tensors.iter().map(|tensor| tensor.bytes().to_vec()));
    let result = call();
    for (tensor, mut want) in tensors.iter().zip(before) {
        for output in outputs.iter().filter(|it| Arc::ptr_eq(&it.memory, &tensor.memory)) {
            let (size, places) = (output.dtype.size(), output.geometry.places());
            scatter(&mut want, size, &places, &gather(output.bytes(), size, &places));
        }
        assert!(tensor.bytes() == want, "a gap or an input changed: {tensor:?} of {tensors:?}");
    }
    result
}

fn gather(bytes: &[u8], size: usize, places: &[usize]) -> Vec<u64> {
    fn sized<const SIZE: usize>(bytes: &[u8], places: &[usize]) -> Vec<u64> {
        let read = |&place: &usize| {
            let mut word = [0; 8];
            word[..SIZE].copy_from_slice(&bytes.as_chunks::<SIZE>().0[place]);
            u64::from_le_bytes(word)
        };
        places.iter().map(read).collect()
    }
    [sized::<1>, sized::<2>, sized::<4>, sized::<8>][size.ilog2() as usize](bytes, places)
}

fn scatter(bytes: &mut [u8], size: usize, places: &[usize], bits: &[u64]) {
    fn sized<const SIZE: usize>(bytes: &mut [u8], places: &[usize], bits: &[u64]) {
        for (&place, bits) in places.iter().zip(bits) {
            bytes.as_chunks_mut::<SIZE>().0[place].copy_from_slice(&bits.to_le_bytes()[..SIZE]);
        }
    }
    [sized::<1>, sized::<2>, sized::<4>, sized::<8>][size.ilog2() as usize](bytes, places, bits);
}

#[test]
#[should_panic(expected = "a gap or an input changed")]
fn a_write_to_a_gap_is_seen() {
    let tensor = Strided::unwritten(Dtype::F16, &[3], Arrangement::STEPPED);
    writing_only(&[&tensor], &[&tensor], || unsafe { tensor.ptr::<u16>().add(1).write(0) });
}
