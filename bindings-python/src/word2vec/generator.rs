//! The values of `RandomState.randint`, drawn without giving up the GIL.
//!
//! `randint` releases the GIL to fill an array. gensim's producer thread then keeps it for
//! milliseconds, which is as long as a whole batch takes to train.

use std::ffi::c_void;

use lanekit::bindings::word2vec::Random;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyType};

use super::attributes::attribute;

/// The start of `bitgen_t`, from numpy's C interface.
#[repr(C)]
pub struct BitGenerator {
    state: *mut c_void,
    _next_uint64: *const c_void,
    next_uint32: unsafe extern "C" fn(*mut c_void) -> u32,
}

impl BitGenerator {
    /// A state for the library's generator, as gensim draws it.
    pub fn state(&self) -> Random {
        let halves = [(); 2].map(|()| self.integer(1 << 24));
        Random(u64::from(halves[0]) << 24 | u64::from(halves[1]))
    }

    /// `randint(0, bound)`, for a bound of at least 1.
    pub fn integer(&self, bound: u32) -> u32 {
        let mut value = [0];
        self.fill(bound, &mut value);
        value[0]
    }

    /// `randint(0, bound, count)`, for a bound of at least 1.
    pub fn integers(&self, bound: u32, count: usize) -> Vec<u32> {
        let mut values = vec![0; count];
        self.fill(bound, &mut values);
        values
    }

    /// `values` are zeros.
    #[inline]
    fn fill(&self, bound: u32, values: &mut [u32]) {
        // numpy draws nothing when there is no choice.
        if bound > 1 {
            let mask = u32::MAX >> (bound - 1).leading_zeros();
            let mut filled = 0;
            while let Some(value) = values.get_mut(filled) {
                // SAFETY: only `Generator::draw` lends `self`, while it holds the state's lock.
                *value = unsafe { (self.next_uint32)(self.state) } & mask;
                // A rejected value is overwritten. A branch here could not be predicted.
                filled += usize::from(*value < bound);
            }
        }
    }
}

/// The bit generator behind a model's `random`.
pub struct Generator(Py<PyAny>);

impl Generator {
    pub fn of(model: &Bound<PyAny>) -> PyResult<Self> {
        let random = attribute(model, "random")?;
        static RANDOM_STATE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        if !random.is_instance(RANDOM_STATE.import(model.py(), "numpy.random", "RandomState")?)? {
            return Err(PyValueError::new_err("`random` must be a numpy.random.RandomState"));
        }
        Ok(Self(random.getattr(intern!(model.py(), "_bit_generator"))?.unbind()))
    }

    /// Runs `work` under the generator's lock. Taking a free lock keeps the GIL.
    pub fn draw<R>(&self, py: Python, work: impl FnOnce(&BitGenerator) -> R) -> PyResult<R> {
        let owner = self.0.bind(py);
        let capsule = owner.getattr(intern!(py, "capsule"))?.cast_into::<PyCapsule>()?;
        let bits = capsule.pointer_checked(Some(c"BitGenerator"))?.cast::<BitGenerator>();
        let lock = owner.getattr(intern!(py, "lock"))?;
        lock.call_method0(intern!(py, "acquire"))?;
        // SAFETY: a capsule of this name points to a `bitgen_t` inside its owner, which we hold.
        let result = work(unsafe { bits.as_ref() });
        lock.call_method0(intern!(py, "release"))?;
        Ok(result)
    }
}
