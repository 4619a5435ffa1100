//! The element types that the library knows, under numpy's and DLPack's names.

use std::ffi::c_int;
use std::fmt;

use lanekit::ffi::lanekit::*;
use numpy::npyffi::NPY_TYPES::*;
use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// bool, an integer of 8 to 64 bits, or one of four floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dtype {
    code: u8,
    bits: u8,
}

impl Dtype {
    pub const BF16: Self = Self { code: LK_DTYPE_BFLOAT, bits: 16 };
    pub const F16: Self = Self { code: LK_DTYPE_FLOAT, bits: 16 };
    pub const F32: Self = Self { code: LK_DTYPE_FLOAT, bits: 32 };
    pub const F64: Self = Self { code: LK_DTYPE_FLOAT, bits: 64 };

    pub fn from_dlpack(name: &str, dtype: LkDataType) -> PyResult<Self> {
        let LkDataType { code, bits, lanes } = dtype;
        Self::known(code, bits.into()).filter(|_| lanes == 1).ok_or_else(|| {
            unsupported(name, format_args!("{{code {code}, {bits} bits, {lanes} lanes}} of DLPack"))
        })
    }

    pub fn from_numpy(name: &str, dtype: &Bound<PyArrayDescr>) -> PyResult<Self> {
        let code = match dtype.kind() {
            _ if dtype.num() >= NPY_USERDEF as c_int => {
                (dtype.typeobj().name()? == "bfloat16").then_some(LK_DTYPE_BFLOAT)
            }
            b'f' => Some(LK_DTYPE_FLOAT),
            b'i' => Some(LK_DTYPE_INT),
            b'u' => Some(LK_DTYPE_UINT),
            b'b' => Some(LK_DTYPE_BOOL),
            _ => None,
        };
        code.filter(|_| dtype.is_native_byteorder() != Some(false))
            .and_then(|code| Self::known(code, 8 * dtype.itemsize()))
            .ok_or_else(|| unsupported(name, dtype))
    }

    fn known(code: u8, bits: usize) -> Option<Self> {
        let known = matches!(
            (code, bits),
            (LK_DTYPE_INT | LK_DTYPE_UINT, 8 | 16 | 32 | 64)
                | (LK_DTYPE_FLOAT, 16 | 32 | 64)
                | (LK_DTYPE_BFLOAT, 16)
                | (LK_DTYPE_BOOL, 8)
        );
        known.then_some(Self { code, bits: bits as u8 })
    }

    pub fn dlpack(self) -> LkDataType {
        LkDataType { code: self.code, bits: self.bits, lanes: 1 }
    }

    /// numpy's number for the type. It has no bfloat16, which passes for uint16.
    pub fn numpy_number(self) -> c_int {
        let by_size = match self.code {
            LK_DTYPE_FLOAT => [NPY_HALF, NPY_HALF, NPY_FLOAT, NPY_DOUBLE],
            LK_DTYPE_INT => [NPY_BYTE, NPY_SHORT, NPY_INT, NPY_LONGLONG],
            LK_DTYPE_BOOL => [NPY_BOOL; 4],
            _ => [NPY_UBYTE, NPY_USHORT, NPY_UINT, NPY_ULONGLONG],
        };
        by_size[self.size().ilog2() as usize] as c_int
    }

    /// The bytes in an element.
    pub fn size(self) -> i64 {
        i64::from(self.bits / 8)
    }

    pub fn is_float(self) -> bool {
        matches!(self.code, LK_DTYPE_FLOAT | LK_DTYPE_BFLOAT)
    }

    /// A float type itself, and for any other the float type that hpt promotes it to.
    pub fn promoted(self) -> Self {
        if self.is_float() { self } else { Self { code: LK_DTYPE_FLOAT, bits: self.bits.max(16) } }
    }
}

/// The name in numpy and in PyTorch.
impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let family = match self.code {
            LK_DTYPE_BOOL => return formatter.write_str("bool"),
            LK_DTYPE_INT => "int",
            LK_DTYPE_UINT => "uint",
            LK_DTYPE_FLOAT => "float",
            _ => "bfloat",
        };
        write!(formatter, "{family}{}", self.bits)
    }
}

#[cold]
fn unsupported(name: &str, dtype: impl fmt::Display) -> PyErr {
    PyTypeError::new_err(format!(
        "`{name}` has dtype {dtype}; it must hold floats of 16 to 64 bits, integers or bools, in \
         this machine's byte order"
    ))
}
