//! Services of the operating system that the standard library lacks. Where a system does not have
//! one, its function does nothing or uses a simpler way.

pub mod files;
mod futex;
pub mod machine;
pub mod thread;
mod thread_exit;

use std::ffi::CStr;
use std::fmt;
use std::io::{Cursor, Write};

use arrayvec::ArrayString;
pub use futex::Futex;
pub use thread_exit::ExitHook;

/// The bytes of a huge page.
#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

/// Asks for the huge pages that lie wholly within the memory, which saves misses of the TLB. That
/// costs no memory provided that all of it will be written.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn prefer_huge_pages<T>(items: &[T]) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no content.
    unsafe {
        advise_huge_pages(items.as_ptr().cast_mut().cast(), size_of_val(items), libc::MADV_HUGEPAGE)
    };
}

/// [`prefer_huge_pages`] for zeros that may lie on small pages already, as when the heap has used
/// them before. Those pages go back to the system, so any other content would be lost.
pub fn move_to_huge_pages(zeros: &mut [f32]) {
    prefer_huge_pages(zeros);
    #[cfg(target_os = "linux")]
    // SAFETY: the memory is borrowed exclusively, and any bits are floats. The heap's read as zeros.
    unsafe {
        advise_huge_pages(zeros.as_mut_ptr().cast(), size_of_val(zeros), libc::MADV_DONTNEED)
    };
}

/// # Safety
/// The advice may be applied to `len` bytes at `start`.
#[cfg(target_os = "linux")]
unsafe fn advise_huge_pages(start: *mut u8, len: usize, advice: libc::c_int) {
    let skipped = start.align_offset(HUGE_PAGE);
    let len = len.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies within that.
        unsafe { libc::madvise(start.add(skipped).cast(), len, advice) };
    }
}

/// When a handler of `fork` runs.
#[derive(Clone, Copy)]
pub enum AtFork {
    /// On the thread that forks, before there is a child.
    Before,
    InChild,
}

/// Registers `handler` to be called at each `fork`. Returns whether that succeeded.
#[cfg(unix)]
pub fn watch_forks(when: AtFork, handler: extern "C" fn()) -> bool {
    // SAFETY: it is a safe function, and the C library forgets it if its code is unloaded.
    let status = unsafe {
        match when {
            AtFork::Before => libc::pthread_atfork(Some(handler), None, None),
            AtFork::InChild => libc::pthread_atfork(None, None, Some(handler)),
        }
    };
    status == 0
}

#[cfg(not(unix))]
pub fn watch_forks(_when: AtFork, _handler: extern "C" fn()) -> bool {
    true
}

/// Calls `start` with signals blocked. The threads that it starts inherit that mask, so they take
/// none of the signals that are meant for the host.
#[cfg(unix)]
pub fn without_signals<R>(start: impl FnOnce() -> R) -> R {
    use libc::{SIG_BLOCK, SIG_SETMASK, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
    // SAFETY: a set of signals is plain data, and the calls get local ones.
    let own = unsafe {
        let [mut blocked, mut own] = std::mem::zeroed::<[libc::sigset_t; 2]>();
        libc::sigfillset(&mut blocked);
        // These are sent to the thread that caused them, so they must stay unblocked.
        for signal in [SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP] {
            libc::sigdelset(&mut blocked, signal);
        }
        libc::pthread_sigmask(SIG_BLOCK, &blocked, &mut own);
        own
    };
    let result = start();
    // SAFETY: the set is the one that this thread had.
    unsafe { libc::pthread_sigmask(SIG_SETMASK, &own, std::ptr::null_mut()) };
    result
}

#[cfg(not(unix))]
pub fn without_signals<R>(start: impl FnOnce() -> R) -> R {
    start()
}

/// Writes a line of up to 512 bytes to stderr. It allocates nothing, and takes no lock that `fork`
/// could leave held. A closed stderr is no error.
pub fn print_line(text: fmt::Arguments) {
    let mut line = Cursor::new([b'\n'; 512]);
    let _ = writeln!(line, "lanekit: {text}");
    let len = line.position() as usize;
    line.get_mut()[len - 1] = b'\n';
    #[cfg(unix)]
    // SAFETY: the array has that many bytes.
    let _ = unsafe { libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), len) };
    #[cfg(not(unix))]
    let _ = std::io::stderr().write_all(&line.get_ref()[..len]);
}

/// The first 32 bytes of an environment variable, trimmed, and with `?` for any byte that is not
/// ASCII. It is empty if the variable is not set. On Unix it allocates nothing, as a kernel's first
/// call may come here with the heap exhausted.
pub fn variable(name: &CStr) -> ArrayString<32> {
    #[cfg(unix)]
    // SAFETY: the value is NULL or a C string, which the host may not change while others read.
    let bytes = unsafe {
        let value = libc::getenv(name.as_ptr());
        if value.is_null() { &[] } else { CStr::from_ptr(value).to_bytes() }
    };
    #[cfg(not(unix))]
    let bytes = std::env::var_os(&*name.to_string_lossy()).unwrap_or_default().into_encoded_bytes();
    let mut text = ArrayString::new();
    for &byte in bytes.trim_ascii().iter().take(text.capacity()) {
        text.push(if byte.is_ascii() { byte.into() } else { '?' });
    }
    text
}
