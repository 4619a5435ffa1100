//! Aligned copies of misaligned arrays. The library takes only elements that lie at multiples of
//! their size, which those of a byte buffer or a packed record need not.

use numpy::npyffi::NPY_ORDER;
use numpy::{PY_ARRAY_API, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::Tensor;
use super::ndarray::{address, copy_into};

impl<'py> Tensor<'py> {
    /// This view if it is aligned, and else a copy.
    #[inline]
    pub(super) fn aligned(self) -> PyResult<Self> {
        if self.is_aligned() { Ok(self) } else { self.copy_of(&self.as_numpy()?) }
    }

    /// This tensor with its elements in an aligned copy of `array`, which has its shape and type.
    #[cold]
    pub(super) fn copy_of(&self, array: &Bound<'py, PyUntypedArray>) -> PyResult<Self> {
        let py = self.py();
        // SAFETY: the array is alive, and numpy returns a new reference to an array.
        let copy = unsafe {
            let copy =
                PY_ARRAY_API.PyArray_NewCopy(py, array.as_array_ptr(), NPY_ORDER::NPY_KEEPORDER);
            Bound::from_owned_ptr_or_err(py, copy)?.cast_into_unchecked()
        };
        let Self { owner, data, mut strides, .. } = Self::from_numpy(self.name, &copy)?;
        // An axis that repeats its elements still does, so that such an `out` is refused.
        for (stride, &bytes) in strides.iter_mut().zip(array.strides()) {
            *stride *= i64::from(bytes != 0);
        }
        Ok(Self { owner, data, strides, ..self.clone() })
    }
}

/// A misaligned `out`, in whose place a call writes an aligned copy.
pub struct Misaligned<'py> {
    pub(super) array: Bound<'py, PyUntypedArray>,
    /// Keeps the memory of `array` alive.
    _owner: Bound<'py, PyAny>,
}

impl<'py> Misaligned<'py> {
    /// Takes the view of `out`. If `out` is misaligned, the view becomes one of a copy.
    #[inline]
    pub(super) fn of(out: &Bound<'py, PyAny>, view: &mut Tensor<'py>) -> PyResult<Option<Self>> {
        if view.owner.is(out) {
            return Ok(None);
        }
        if let Ok(array) = out.cast::<PyUntypedArray>() {
            // `from_numpy` has made the copy.
            return Ok(Some(Self { array: array.clone(), _owner: out.clone() }));
        }
        if view.is_aligned() {
            return Ok(None);
        }
        let original = Self { array: view.as_numpy()?, _owner: view.owner.clone() };
        *view = view.copy_of(&original.array)?;
        Ok(Some(original))
    }

    /// Takes the elements of the copy that `of` left in the view.
    pub(super) fn write_back(&self, copy: &Tensor) -> PyResult<()> {
        copy_into(&self.array, copy.owner.cast()?)
    }

    /// Whether both have the same elements in the same places.
    pub(super) fn is_same_view(&self, other: &Self) -> bool {
        let [own, others] = [&self.array, &other.array]
            .map(|array| (address(array), array.dtype().num(), array.shape(), array.strides()));
        own == others
    }
}
