//! numpy arrays through its C API. That is several times faster than its DLPack, which also has no
//! bfloat16 and, before numpy 2.1, no read-only arrays.

use std::ffi::{c_int, c_void};
use std::ptr;

use numpy::npyffi::{self, NPY_ARRAY_WRITEABLE, NpyTypes, npy_intp};
use numpy::{PY_ARRAY_API, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use smallvec::SmallVec;

use super::masks::require_unmasked;
use super::{Dtype, Extents, Tensor};

impl<'py> Tensor<'py> {
    /// A view of the array, or of a copy if its elements are misaligned.
    pub(super) fn from_numpy(
        name: &'static str,
        array: &Bound<'py, PyUntypedArray>,
    ) -> PyResult<Self> {
        let dtype = Dtype::from_numpy(name, &array.dtype())?;
        if !array.is_exact_instance_of::<PyUntypedArray>() {
            require_unmasked(name, array)?;
        }
        let shift = dtype.size().ilog2();
        let (mut shape, mut strides) = (Extents::new(), Extents::new());
        let mut whole_strides = true;
        for (&extent, &bytes) in array.shape().iter().zip(array.strides()) {
            whole_strides &= extent <= 1 || bytes.trailing_zeros() >= shift;
            shape.push(extent as i64);
            strides.push(bytes as i64 >> shift);
        }
        // SAFETY: the array is alive, and this thread holds the GIL.
        let fields = unsafe { &*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr()) };
        let (data, writable) = (fields.data.cast(), fields.flags & NPY_ARRAY_WRITEABLE != 0);
        let owner = array.clone().into_any();
        let view = Self { name, owner, data, dtype, shape, strides, writable, from_pytorch: false };
        if whole_strides && view.is_aligned() { Ok(view) } else { view.copy_of(array) }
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

    /// Copies the elements of `source`, which has the same shape, and converts them as numpy does.
    /// To numpy a bfloat16 is its bits.
    pub fn assign(&self, source: &Self) -> PyResult<()> {
        let (py, to, from) = (self.py(), self.as_numpy()?, source.as_numpy()?);
        // SAFETY: both arrays end here, before the views that keep their memory alive.
        match unsafe { PY_ARRAY_API.PyArray_CopyInto(py, to.as_array_ptr(), from.as_array_ptr()) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(py)),
        }
    }

    /// An array that borrows this view's memory, or has its own if `data` is null.
    pub(super) fn as_numpy(&self) -> PyResult<Bound<'py, PyUntypedArray>> {
        let scaled = |values: &[i64], factor: i64| -> SmallVec<[npy_intp; 5]> {
            values.iter().map(|value| value.wrapping_mul(factor) as npy_intp).collect()
        };
        let (mut shape, mut strides) =
            (scaled(&self.shape, 1), scaled(&self.strides, self.dtype.size()));
        let py = self.py();
        // SAFETY: there is an extent and a stride for each axis, and numpy takes over the dtype.
        unsafe {
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                npyffi::get_type_object(py, NpyTypes::PyArray_Type),
                PY_ARRAY_API.PyArray_DescrFromType(py, self.dtype.numpy_number()),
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

/// Where the element lies whose indices are all 0.
pub(super) fn address(array: &Bound<PyUntypedArray>) -> *mut c_void {
    // SAFETY: the array is alive, and this thread holds the GIL.
    unsafe { (*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast() }
}
