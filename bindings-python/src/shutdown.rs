//! Keeps a daemon thread that is inside a call from aborting the interpreter's exit.
//!
//! Before Python 3.14, a thread that asks for the GIL during shutdown is ended by `pthread_exit`.
//! glibc unwinds the thread's stack for that, and aborts the process when it meets Rust's frames.
//! Any Python code or numpy copy that a call runs may ask for the GIL. So each call holds a
//! [`ShutdownGuard`], which puts such a thread to sleep until the process ends, as Python 3.14
//! does.

use pyo3::prelude::*;

/// Guards its thread while it lives. Make it the first local of a function that Python calls.
pub struct ShutdownGuard {
    /// Other C libraries end a thread without unwinding its stack.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    _handler: glibc::CleanupHandler,
}

impl ShutdownGuard {
    #[inline]
    pub fn new() -> Self {
        Self {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            _handler: glibc::CleanupHandler::push(),
        }
    }
}

/// Converts an argument under a guard, as its `__float__` or `__index__` may be Python code.
pub fn guarded<'py, T: FromPyObjectOwned<'py>>(argument: &Bound<'py, PyAny>) -> PyResult<T> {
    let _guard = ShutdownGuard::new();
    argument.extract().map_err(Into::into)
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::{c_int, c_void};
    use std::time::Duration;
    use std::{ptr, thread};

    /// Room for a `struct _pthread_cleanup_buffer`: three pointers and an int.
    type Buffer = [usize; 4];

    unsafe extern "C" {
        fn _pthread_cleanup_push(
            buffer: *mut Buffer,
            routine: extern "C" fn(*mut c_void),
            argument: *mut c_void,
        );
        fn _pthread_cleanup_pop(buffer: *mut Buffer, execute: c_int);
    }

    /// A handler that `pthread_exit` runs before it unwinds any frame.
    ///
    /// glibc runs a handler once the unwinding has passed the address of its buffer. A buffer on
    /// the heap counts as passed from the start; one on the stack would come too late.
    pub struct CleanupHandler(*mut Buffer);

    impl CleanupHandler {
        #[inline]
        pub fn push() -> Self {
            let buffer = Box::into_raw(Box::default());
            // SAFETY: the buffer stays in place until `drop` has unlinked it.
            unsafe { _pthread_cleanup_push(buffer, sleep_forever, ptr::null_mut()) };
            Self(buffer)
        }
    }

    impl Drop for CleanupHandler {
        #[inline]
        fn drop(&mut self) {
            // SAFETY: guards are locals, so this is the thread's latest handler. `push` boxed it.
            unsafe {
                _pthread_cleanup_pop(self.0, 0);
                drop(Box::from_raw(self.0));
            }
        }
    }

    extern "C" fn sleep_forever(_: *mut c_void) {
        loop {
            thread::sleep(Duration::MAX);
        }
    }
}
