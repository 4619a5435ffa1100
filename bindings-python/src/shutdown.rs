//! Keeps a daemon thread that is inside a call from aborting the interpreter's exit.
//!
//! Before Python 3.14, a thread that asks for the GIL during shutdown is ended by `pthread_exit`.
//! glibc unwinds the thread's stack for that, and aborts the process when it meets Rust's frames.
//! Any Python code or numpy copy that a call runs may ask for the GIL. So each call holds a
//! [`ShutdownGuard`], which puts such a thread to sleep until the process ends, as Python 3.14
//! does. PyO3 does the same, but only where it asks for the GIL itself: its other bindings declare
//! that they never unwind, so no destructor can be relied on to stop the thread there.

use pyo3::prelude::*;

/// Guards its thread while it lives. Make it the first local of a function that Python calls.
pub struct ShutdownGuard {
    /// Other C libraries end a thread without unwinding its stack.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    _call: Option<glibc::Call>,
}

impl ShutdownGuard {
    #[inline]
    pub fn new() -> Self {
        Self {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            _call: glibc::Call::begin(),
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
    use std::cell::{Cell, UnsafeCell};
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

    /// A thread's cleanup handler, which `pthread_exit` runs before it unwinds any frame.
    ///
    /// The calls of a thread share one. glibc's handlers must be popped in reverse order, but calls
    /// that switch between greenlets end in any order.
    #[derive(Default)]
    struct Handler {
        buffer: UnsafeCell<Buffer>,
        /// The calls under way. The handler is pushed while there are any.
        calls: Cell<usize>,
    }

    thread_local! {
        /// glibc runs a handler once the unwinding has passed the address of its buffer. It
        /// measures addresses from the top of the thread's stack, with wrap-around, so any address
        /// outside that stack counts as passed from the start. Hence the box: one on the stack
        /// would come too late, and thread-local storage can lie at the stack's top.
        static HANDLER: Box<Handler> = Box::default();
    }

    /// Keeps its thread's handler pushed.
    pub struct Call(*const Handler);

    impl Call {
        /// `None` if the thread is already destroying its thread-locals.
        #[inline]
        pub fn begin() -> Option<Self> {
            let begin = |handler: &Handler| {
                if handler.calls.replace(handler.calls.get() + 1) == 0 {
                    let buffer = handler.buffer.get();
                    // SAFETY: the buffer is not linked yet, and stays until the thread ends.
                    unsafe { _pthread_cleanup_push(buffer, sleep_forever, ptr::null_mut()) };
                }
                Self(handler)
            };
            HANDLER.try_with(|handler| begin(handler)).ok()
        }
    }

    impl Drop for Call {
        #[inline]
        fn drop(&mut self) {
            // SAFETY: a call is a local of the thread whose handler this is.
            let handler = unsafe { &*self.0 };
            if handler.calls.replace(handler.calls.get() - 1) == 1 {
                // SAFETY: `begin` pushed it, and code that the calls ran has popped its own.
                unsafe { _pthread_cleanup_pop(handler.buffer.get(), 0) };
            }
        }
    }

    extern "C" fn sleep_forever(_: *mut c_void) {
        loop {
            thread::sleep(Duration::MAX);
        }
    }
}
