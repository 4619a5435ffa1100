//! Reports to a caller's progress function.

use std::ffi::c_void;
use std::ops::ControlFlow;

/// Calls `function`, if there is one. Any result but 0 is a wish to cancel.
///
/// # Safety
/// The function may be called with `context` and a readable `P`.
pub unsafe fn report<P>(
    function: Option<unsafe extern "C" fn(*mut c_void, *const P) -> i32>,
    context: *mut c_void,
    progress: &P,
) -> ControlFlow<()> {
    let cancels = function.is_some_and(|function| { function(context, progress) } != 0);
    if cancels { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
