//! Addresses of numpy arrays, given out only after the checks that make them safe to use.

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// An element type.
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

/// Keeps arrays alive and in place, so that their addresses may be used without the GIL.
#[derive(Default)]
pub struct Pinned(Vec<PyUntypedBuffer>);

impl Pinned {
    /// The address of a row-major array of `T` with this shape, or more rows. It is valid while
    /// `self` lives.
    pub fn address<T: Element>(
        &mut self,
        name: &str,
        array: &Bound<PyAny>,
        shape: &[usize],
        access: Access,
    ) -> PyResult<*mut T> {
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
        self.0.push(buffer);
        Ok(address)
    }
}
