//! numpy arrays that have been checked, and may then be used without the GIL.

use std::marker::PhantomData;
use std::ops::Range;

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::attributes::attribute;

/// An element type, of which any bits are a valid value.
pub trait Element {
    /// numpy's name.
    const NAME: &str;
}

impl Element for f32 {
    const NAME: &str = "float32";
}

impl Element for u8 {
    const NAME: &str = "uint8";
}

impl Element for u32 {
    const NAME: &str = "uint32";
}

impl Element for u64 {
    const NAME: &str = "uint64";
}

/// What a kernel does to an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// Whether two results of [`Pinned::extent`] have a byte in common.
pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// A row-major numpy array of `T`. Holding its buffer keeps it alive and in place.
pub struct Pinned<T> {
    buffer: PyUntypedBuffer,
    /// The elements of the shape that was asked for.
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Pinned<T> {
    /// Takes an array that has this shape, or more rows. Messages call it `name`.
    pub fn new(
        name: &str,
        array: &Bound<PyAny>,
        shape: &[usize],
        access: Access,
    ) -> PyResult<Self> {
        let py = array.py();
        let refuse = |fault: &str, rule: &str| {
            Err(PyValueError::new_err(format!("`{name}` {fault}; it must {rule}")))
        };
        let (Ok(dtype), Ok(buffer)) = (array.getattr("dtype"), PyUntypedBuffer::get(array)) else {
            let fault = format!("is of type {}", array.get_type().name()?);
            return refuse(&fault, &format!("be a numpy array of {}", T::NAME));
        };
        let address = buffer.buf_ptr().cast::<T>();
        if !dtype.eq(T::NAME)? || buffer.item_size() != size_of::<T>() {
            return refuse(&format!("has dtype {dtype}"), &format!("have {}", T::NAME));
        }
        if buffer.shape().first() < shape.first() || buffer.shape().get(1..) != shape.get(1..) {
            let (found, wanted) = (PyTuple::new(py, buffer.shape())?, PyTuple::new(py, shape)?);
            return refuse(&format!("has shape {found}"), &format!("have {wanted}"));
        }
        if !buffer.is_c_contiguous() {
            return refuse("is not contiguous", "be in C order, without gaps");
        }
        if !address.is_aligned() {
            return refuse("is misaligned", &format!("be aligned to {} bytes", align_of::<T>()));
        }
        if access == Access::Write && buffer.readonly() {
            return refuse("is read-only", "be writable");
        }
        Ok(Self { buffer, len: shape.iter().product(), element: PhantomData })
    }

    /// [`Self::new`] on the model's attribute `name`.
    pub fn attribute(
        model: &Bound<PyAny>,
        name: &str,
        shape: &[usize],
        access: Access,
    ) -> PyResult<Self> {
        Self::new(name, &attribute(model, name)?, shape, access)
    }

    /// Where the elements are, for as long as `self` lives.
    pub fn address(&self) -> *mut T {
        if self.len == 0 { std::ptr::dangling_mut() } else { self.buffer.buf_ptr().cast() }
    }

    /// The addresses of the elements' bytes.
    pub fn extent(&self) -> Range<usize> {
        let start = self.address().addr();
        start..start + self.len * size_of::<T>()
    }

    /// The elements of a table.
    ///
    /// As with any numpy routine that releases the GIL, a Python thread that writes to the array
    /// meanwhile makes a race. So no length or address may depend on two reads being equal. The
    /// library checks each index that it takes from a table, at the place where it uses it.
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: `new` checked the type, the alignment and the length, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts(self.address(), self.len) }
    }
}
