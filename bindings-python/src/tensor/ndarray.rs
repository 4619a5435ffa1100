//! numpy arrays through its C API. That is several times faster than its DLPack, which also has no
//! bfloat16 and, before numpy 2.1, no read-only arrays.

use std::ffi::{c_int, c_void};
use std::ptr;

use numpy::npyffi::{self, NPY_ARRAY_WRITEABLE, NpyTypes, npy_intp};
use numpy::{PY_ARRAY_API, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use smallvec::SmallVec;

use super::layout::extents;
use super::masks::require_unmasked;
use super::{Dtype, Extents, Tensor, dtype};

impl<'py> Tensor<'py> {
    /// A view of the array, or of a copy if its elements are misaligned.
    pub(super) fn from_numpy(
        name: &'static str,
        array: &Bound<'py, PyUntypedArray>,
    ) -> PyResult<Self> {
        let dtype = dtype::from_numpy(name, &array.dtype())?;
        require_unmasked(name, array)?;
        // An address or a stride that is no multiple of the size leaves a low bit set.
        let axes = array.shape().iter().zip(array.strides());
        let bits =
            axes.fold(
                address(array).addr(),
                |bits, (&extent, &bytes)| {
                    if extent > 1 { bits | bytes as usize } else { bits }
                },
            );
        if bits & (dtype.size() - 1) == 0 {
            Ok(Self::of(name, array, dtype))
        } else {
            Self::of(name, array, dtype).copy_of(array)
        }
    }

    /// Inlined, so that the view is built where it is returned.
    #[inline(always)]
    fn of(name: &'static str, array: &Bound<'py, PyUntypedArray>, dtype: Dtype) -> Self {
        let shift = dtype.size().ilog2();
        // SAFETY: the array is alive, and this thread holds the GIL.
        let fields = unsafe { &*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr()) };
        Self {
            name,
            owner: array.clone().into_any(),
            data: fields.data.cast(),
            dtype,
            shape: extents(array.shape(), |extent| extent as i64),
            strides: extents(array.strides(), |bytes| bytes as i64 >> shift),
            writable: fields.flags & NPY_ARRAY_WRITEABLE != 0,
            from_pytorch: false,
        }
    }

    /// A view of a new numpy array, whose elements are not set. `strides` leave no gaps.
    pub(super) fn allocate(
        py: Python<'py>,
        name: &'static str,
        dtype: Dtype,
        shape: &[i64],
        strides: Extents,
    ) -> PyResult<Self> {
        let mut tensor = Self {
            name,
            owner: py.None().into_bound(py),
            data: ptr::null_mut(),
            dtype,
            shape: Extents::from_slice(shape),
            strides,
            writable: true,
            from_pytorch: false,
        };
        let array = tensor.as_numpy()?;
        tensor.data = address(&array);
        tensor.owner = array.into_any();
        Ok(tensor)
    }

    /// Copies the elements of `source`, which broadcasts to this shape, and converts them as numpy does.
    /// To numpy a bfloat16 is its bits.
    pub fn assign(&self, source: &Self) -> PyResult<()> {
        copy_into(&self.as_numpy()?, &source.as_numpy()?)
    }

    /// An array that borrows this view's memory, or has its own if `data` is null.
    pub(super) fn as_numpy(&self) -> PyResult<Bound<'py, PyUntypedArray>> {
        let scaled = |values: &[i64], factor: i64| -> SmallVec<[npy_intp; 5]> {
            values.iter().map(|value| value.wrapping_mul(factor) as npy_intp).collect()
        };
        let (mut shape, mut strides) =
            (scaled(&self.shape, 1), scaled(&self.strides, self.dtype.size() as i64));
        let py = self.py();
        // SAFETY: there is an extent and a stride for each axis, and numpy takes over the dtype.
        unsafe {
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                npyffi::get_type_object(py, NpyTypes::PyArray_Type),
                PY_ARRAY_API.PyArray_DescrFromType(py, dtype::numpy_number(self.dtype)),
                self.ndim() as c_int,
                shape.as_mut_ptr(),
                strides.as_mut_ptr(),
                self.data,
                if self.data.is_null() { 0 } else { NPY_ARRAY_WRITEABLE },
                ptr::null_mut(),
            );
            Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
        }
    }
}

/// `to[...] = from`.
pub(super) fn copy_into(to: &Bound<PyUntypedArray>, from: &Bound<PyUntypedArray>) -> PyResult<()> {
    let py = to.py();
    // SAFETY: both arrays are alive, and the callers hold the owners of any borrowed memory.
    match unsafe { PY_ARRAY_API.PyArray_CopyInto(py, to.as_array_ptr(), from.as_array_ptr()) } {
        0 => Ok(()),
        _ => Err(PyErr::fetch(py)),
    }
}

/// Where the element lies whose indices are all 0.
pub(super) fn address(array: &Bound<PyUntypedArray>) -> *mut c_void {
    // SAFETY: the array is alive, and this thread holds the GIL.
    unsafe { (*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast() }
}
