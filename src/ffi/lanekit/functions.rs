//! The version, the back end, refusals and threads.

use std::ffi::c_char;

use super::types::LkStatus;
use crate::ffi::support::{self, arguments, or_neutral, with_status};
use crate::{isa, runtime};

/// The library's version, such as "0.1.0", as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn lk_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The back end in use, as a static string: "avx512", "avx2", "sse2", "neon" or "portable".
#[unsafe(no_mangle)]
pub extern "C" fn lk_isa() -> *const c_char {
    or_neutral("lk_isa", c"".as_ptr(), || Ok(isa::level().name().as_ptr()))
}

/// The text of the calling thread's latest refusal, which names the function, the argument, its
/// value and the rule; an empty string before the first. It is valid until that thread's next call.
#[unsafe(no_mangle)]
pub extern "C" fn lk_last_error() -> *const c_char {
    support::last_error()
}

/// The status of the calling thread's latest refusal, which this call resets to `LK_OK`. A call
/// that succeeds leaves it alone, so one check can follow many calls that return no status.
#[unsafe(no_mangle)]
pub extern "C" fn lk_take_status() -> LkStatus {
    support::take_status()
}

/// The most threads that one call uses, the caller's included. It starts at 1.
#[unsafe(no_mangle)]
pub extern "C" fn lk_get_num_threads() -> i32 {
    or_neutral("lk_get_num_threads", 1, || Ok(runtime::num_threads() as i32))
}

/// Sets `lk_get_num_threads` for the whole process, to at most the machine's logical CPUs. 0 asks
/// for every CPU that the process may use, counting affinity and quotas. A negative count is
/// refused.
///
/// Threads start when a call first needs them, and are kept. No result depends on their number.
#[unsafe(no_mangle)]
pub extern "C" fn lk_set_num_threads(threads: i32) -> LkStatus {
    with_status("lk_set_num_threads", || {
        let threads = arguments::at_least(0, "threads", threads)?;
        if threads == 0 {
            // The quotas are read from files.
            runtime::require_headroom()?;
        }
        runtime::set_num_threads(threads);
        Ok(())
    })
}
