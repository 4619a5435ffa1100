//! Arrays of floats as the bytes in a pickle, which are the same on every machine.

use std::iter::zip;

use lanekit::bindings::make_huge_room;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::exception;

/// Little-endian floats of one type, without gaps. No conversion rounds, so every bit is kept.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// The bytes of one float.
    width: usize,
    write: fn(&[f32], &mut [u8]),
    read: fn(&[u8], &mut [f32]),
}

impl Encoding {
    pub const F32: Self = Self::upper_bytes::<4>();
    /// Only for floats that a bfloat16 holds exactly.
    pub const BF16: Self = Self::upper_bytes::<2>();

    /// The `N` most significant bytes of each `f32`.
    const fn upper_bytes<const N: usize>() -> Self {
        Self {
            width: N,
            write: |floats, bytes| {
                for (float, bytes) in zip(floats, bytes.as_chunks_mut::<N>().0) {
                    bytes.copy_from_slice(&float.to_le_bytes()[4 - N..]);
                }
            },
            read: |bytes, floats| {
                for (float, bytes) in zip(floats, bytes.as_chunks::<N>().0) {
                    let bits = (0..N).map(|at| u32::from(bytes[at]) << (8 * (4 - N + at)));
                    *float = f32::from_bits(bits.sum());
                }
            },
        }
    }

    pub fn encode<'py>(self, py: Python<'py>, floats: &[f32]) -> PyResult<Bound<'py, PyBytes>> {
        PyBytes::new_with(py, floats.len() * self.width, |bytes| {
            (self.write)(floats, bytes);
            Ok(())
        })
    }

    /// Encodes a matrix without the GIL. `fill` supplies one row at a time, given its index.
    pub fn encode_rows<'py>(
        self,
        py: Python<'py>,
        [rows, cols]: [usize; 2],
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let mut row = zeros(cols)?;
        PyBytes::new_with(py, rows * cols * self.width, |bytes| {
            py.detach(|| {
                for (index, bytes) in bytes.chunks_mut(cols * self.width).enumerate() {
                    fill(index, &mut row);
                    (self.write)(&row, bytes);
                }
            });
            Ok(())
        })
    }

    /// The `count` floats in `bytes`. `name` is the array's, for the message.
    pub fn decode(self, name: &str, bytes: &[u8], count: usize) -> PyResult<Vec<f32>> {
        let (found, wanted) = (bytes.len(), count.saturating_mul(self.width));
        if found != wanted {
            let text = format!("the pickle's `{name}` has {found} bytes; it must have {wanted}");
            return Err(PyValueError::new_err(text));
        }
        let mut floats = zeros(count)?;
        (self.read)(bytes, &mut floats);
        Ok(floats)
    }
}

fn zeros(count: usize) -> PyResult<Vec<f32>> {
    let mut floats = Vec::new();
    make_huge_room(&mut floats, count).map_err(exception)?;
    floats.resize(count, 0.0);
    Ok(floats)
}
