//! Aligned memory for the caller.

use std::alloc::{Layout, alloc, dealloc};
use std::ffi::c_void;
use std::ptr;

use crate::ffi::support::or_neutral;
use crate::isa;
use crate::runtime::{Error, Result, require};

/// The bytes on either side of an allocation that callers of the original may stray into.
const SPARE: usize = 64;

/// What `SimdFree` needs to know. It lies just before the leading spare bytes.
struct Header {
    start: *mut u8,
    layout: Layout,
}

const HEADER_DISTANCE: usize = SPARE + size_of::<Header>();

fn check_alignment(align: usize) -> Result<()> {
    require!(align.is_power_of_two(), "align", align, "be a power of two");
    Ok(())
}

/// `size` uninitialised bytes at a multiple of `align`, which is a power of two, with 64 accessible
/// bytes on either side. Size 0 still gives a pointer; failure gives NULL. Only `SimdFree` frees
/// it.
#[unsafe(no_mangle)]
pub extern "C" fn SimdAllocate(size: usize, align: usize) -> *mut c_void {
    or_neutral("SimdAllocate", ptr::null_mut(), || {
        check_alignment(align)?;
        let lead = HEADER_DISTANCE.next_multiple_of(align);
        let layout =
            Layout::from_size_align(size.saturating_add(lead).saturating_add(SPARE), align);
        let layout = layout.map_err(|_| Error::out_of_memory::<u8>(size.max(align)))?;
        // SAFETY: the layout is not empty, and the header lies within its first `lead` bytes.
        unsafe {
            let start = alloc(layout);
            if start.is_null() {
                return Err(Error::out_of_memory::<u8>(layout.size()));
            }
            start
                .add(lead - HEADER_DISTANCE)
                .cast::<Header>()
                .write_unaligned(Header { start, layout });
            Ok(start.add(lead).cast())
        }
    })
}

/// Frees memory from `SimdAllocate`, and ignores NULL.
///
/// # Safety
/// `ptr` came from `SimdAllocate`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdFree(ptr: *mut c_void) {
    if !ptr.is_null() {
        // SAFETY: `SimdAllocate` left the header there.
        unsafe {
            let header = ptr.byte_sub(HEADER_DISTANCE).cast::<Header>().read_unaligned();
            dealloc(header.start, header.layout);
        }
    }
}

/// `size` rounded up to a multiple of `align`, which is a power of two. 0 if refused.
#[unsafe(no_mangle)]
pub extern "C" fn SimdAlign(size: usize, align: usize) -> usize {
    or_neutral("SimdAlign", 0, || {
        check_alignment(align)?;
        let aligned = size.checked_next_multiple_of(align);
        aligned.ok_or_else(|| Error::invalid("size", size, "not overflow when it is rounded up"))
    })
}

/// The bytes in a vector of the back end in use: 64, 32, 16, or else the size of a pointer.
#[unsafe(no_mangle)]
pub extern "C" fn SimdAlignment() -> usize {
    or_neutral("SimdAlignment", 0, || Ok(isa::level().vector_bytes()))
}
