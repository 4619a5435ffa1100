//! Any array that offers DLPack.
//!
//! A capsule is borrowed and never marked as used, so its own destructor calls the deleter once the
//! last view of it is gone.

use std::ffi::c_void;
use std::slice;

use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};
use pyo3::{ffi, intern};

use super::{Extents, Tensor, count, dtype, row_major};

/// DLPack's `DLTensor`, with the fields of its device and its type.
#[repr(C)]
struct Descriptor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *mut i64,
    strides: *mut i64,
    byte_offset: u64,
}

/// DLPack's `DLManagedTensorVersioned`. The older `DLManagedTensor` starts with its tensor.
#[repr(C)]
struct Versioned {
    version: [u32; 2],
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Descriptor,
}

const READ_ONLY: u64 = 1;
/// A write to a copy would not reach the array.
const IS_COPIED: u64 = 2;

/// The CPU's memory, also where CUDA or ROCm has pinned it.
const HOST_DEVICES: [i32; 3] = [1, 3, 11];
/// numpy's limit. The library has a lower one.
const MOST_AXES: i32 = 64;

impl<'py> Tensor<'py> {
    /// `None` if the object does not offer DLPack.
    pub(super) fn from_dlpack(
        name: &'static str,
        object: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Self>> {
        let py = object.py();
        let Some(export) = object.getattr_opt(intern!(py, "__dlpack__"))? else { return Ok(None) };
        if let Some(device) = object.getattr_opt(intern!(py, "__dlpack_device__"))? {
            require_host(name, device.call0()?.get_item(0)?.extract()?)?;
        }
        let request = PyDict::new(py);
        request.set_item(intern!(py, "max_version"), (1, 0))?;
        let owner = match export.call((), Some(&request)) {
            // Before DLPack 1 there was no such keyword.
            Err(error) if error.is_instance_of::<PyTypeError>(py) => export.call0(),
            capsule => capsule,
        }?;

        let (raw, flags) = open(name, &owner)?;
        require_host(name, raw.device_type)?;
        let dtype = dtype::from_dlpack(name, raw.code, raw.bits, raw.lanes)?;
        let (shape, strides) = axes(&raw).ok_or_else(|| malformed(name, "has no valid shape"))?;
        if raw.data.is_null() && count(&shape) > 0 {
            return Err(malformed(name, "has no data"));
        }
        let data = raw.data.wrapping_byte_add(raw.byte_offset as usize);
        let writable = flags & (READ_ONLY | IS_COPIED) == 0;
        let from_pytorch = is_pytorch(object);
        // A view of a tensor without storage has its offset for an address.
        if from_pytorch && count(&shape) > 0 {
            let offset: usize = object.call_method0(intern!(py, "storage_offset"))?.extract()?;
            if data.addr() == offset.wrapping_mul(dtype.size()) {
                return Err(malformed(name, "has no data"));
            }
        }
        // PyTorch exports such a view without its sign.
        if from_pytorch && object.call_method0(intern!(py, "is_neg"))?.is_truthy()? {
            let text = format!("`{name}` is lazily negated; pass `{name}.resolve_neg()`");
            return Err(PyBufferError::new_err(text));
        }
        Ok(Some(Self { name, owner, data, dtype, shape, strides, writable, from_pytorch }))
    }
}

/// The descriptor in a capsule, and its flags.
fn open(name: &str, capsule: &Bound<PyAny>) -> PyResult<(Descriptor, u64)> {
    let content = |label| capsule.cast::<PyCapsule>().ok()?.pointer_checked(Some(label)).ok();
    // SAFETY: a capsule's label says what it holds, and every version starts with its number.
    unsafe {
        if let Some(managed) = content(c"dltensor_versioned") {
            let [major, minor] = managed.cast::<[u32; 2]>().read();
            if major != 1 {
                return Err(malformed(name, &format!("has version {major}.{minor}, not 1.x")));
            }
            let Versioned { tensor, flags, .. } = managed.cast().read();
            Ok((tensor, flags))
        } else if let Some(managed) = content(c"dltensor") {
            Ok((managed.cast().read(), 0))
        } else {
            Err(malformed(name, "is not an unused capsule"))
        }
    }
}

/// Whether a capsule that [`open`] has accepted is from before DLPack 1.
pub(super) fn is_unversioned(capsule: &Bound<PyAny>) -> bool {
    capsule.cast::<PyCapsule>().is_ok_and(|capsule| capsule.is_valid_checked(Some(c"dltensor")))
}

/// The shape and strides, unless the descriptor breaks DLPack's rules.
fn axes(raw: &Descriptor) -> Option<(Extents, Extents)> {
    let ndim = (0..=MOST_AXES).contains(&raw.ndim).then_some(raw.ndim as usize)?;
    let read = |values: *mut i64| match ndim {
        0 => Some(Extents::new()),
        _ if values.is_null() => None,
        // SAFETY: the producer vouches for a value per axis while the capsule lives.
        _ => Some(Extents::from_slice(unsafe { slice::from_raw_parts(values, ndim) })),
    };
    let shape = read(raw.shape).filter(|shape| shape.iter().all(|&extent| extent >= 0))?;
    let strides = read(raw.strides).unwrap_or_else(|| row_major(&shape));
    Some((shape, strides))
}

fn require_host(name: &str, device: i32) -> PyResult<()> {
    let place = match device {
        _ if HOST_DEVICES.contains(&device) => return Ok(()),
        2 | 13 => "a CUDA GPU",
        8 => "a Metal GPU",
        10 => "a ROCm GPU",
        _ => "a GPU or another device",
    };
    Err(PyBufferError::new_err(format!(
        "`{name}` is on {place} (DLPack device type {device}); it must be on the CPU"
    )))
}

/// Looks among the loaded modules, and imports nothing.
fn is_pytorch(object: &Bound<PyAny>) -> bool {
    let py = object.py();
    // SAFETY: the result is a borrowed reference to `sys.modules`.
    let modules = unsafe { Bound::from_borrowed_ptr(py, ffi::PyImport_GetModuleDict()) };
    let class =
        modules.get_item(intern!(py, "torch")).and_then(|m| m.getattr(intern!(py, "Tensor")));
    class.and_then(|class| object.is_instance(&class)).unwrap_or(false)
}

#[cold]
fn malformed(name: &str, fault: &str) -> PyErr {
    PyBufferError::new_err(format!("what `{name}.__dlpack__()` returned {fault}"))
}
