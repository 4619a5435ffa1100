//! The library's element types under numpy's and DLPack's numbers.

use std::ffi::c_int;
use std::fmt;

use lanekit::Dtype;
use numpy::npyffi::NPY_TYPES::*;
use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

pub fn from_dlpack(name: &str, code: u8, bits: u8, lanes: u16) -> PyResult<Dtype> {
    Dtype::from_dlpack(code, bits).filter(|_| lanes == 1).ok_or_else(|| {
        unsupported(name, format_args!("{{code {code}, {bits} bits, {lanes} lanes}} of DLPack"))
    })
}

pub fn from_numpy(name: &str, dtype: &Bound<PyArrayDescr>) -> PyResult<Dtype> {
    let known = match (dtype.kind(), dtype.itemsize()) {
        (_, size) if dtype.num() >= NPY_USERDEF as c_int => {
            (size == 2 && dtype.typeobj().name()? == "bfloat16").then_some(Dtype::Bf16)
        }
        (b'f', 2) => Some(Dtype::F16),
        (b'f', 4) => Some(Dtype::F32),
        (b'f', 8) => Some(Dtype::F64),
        (b'i', 1) => Some(Dtype::I8),
        (b'i', 2) => Some(Dtype::I16),
        (b'i', 4) => Some(Dtype::I32),
        (b'i', 8) => Some(Dtype::I64),
        (b'u', 1) => Some(Dtype::U8),
        (b'u', 2) => Some(Dtype::U16),
        (b'u', 4) => Some(Dtype::U32),
        (b'u', 8) => Some(Dtype::U64),
        (b'b', 1) => Some(Dtype::Bool),
        _ => None,
    };
    known
        .filter(|_| dtype.is_native_byteorder() != Some(false))
        .ok_or_else(|| unsupported(name, dtype))
}

/// numpy's number for the type. It has no bfloat16, which passes for uint16.
pub fn numpy_number(dtype: Dtype) -> c_int {
    (match dtype {
        Dtype::Bool => NPY_BOOL,
        Dtype::I8 => NPY_BYTE,
        Dtype::U8 => NPY_UBYTE,
        Dtype::I16 => NPY_SHORT,
        Dtype::U16 | Dtype::Bf16 => NPY_USHORT,
        Dtype::I32 => NPY_INT,
        Dtype::U32 => NPY_UINT,
        Dtype::I64 => NPY_LONGLONG,
        Dtype::U64 => NPY_ULONGLONG,
        Dtype::F16 => NPY_HALF,
        Dtype::F32 => NPY_FLOAT,
        Dtype::F64 => NPY_DOUBLE,
    }) as c_int
}

#[cold]
fn unsupported(name: &str, dtype: impl fmt::Display) -> PyErr {
    PyTypeError::new_err(format!(
        "`{name}.dtype` is {dtype}; it must be a float of 16 to 64 bits, an integer or bool, in \
         this machine's byte order"
    ))
}
