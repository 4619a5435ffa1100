//! Sleeping until a word changes.
//!
//! On Linux that takes no lock. So a waker never waits for a sleeper that has lost its core, or
//! that `fork` has left behind.

use std::sync::atomic::AtomicU32;
#[cfg(not(target_os = "linux"))]
use std::sync::{Condvar, Mutex, atomic::Ordering};

/// A word on which one thread may sleep.
#[derive(Default)]
pub struct Futex {
    pub word: AtomicU32,
    #[cfg(not(target_os = "linux"))]
    queue: (Mutex<()>, Condvar),
}

#[cfg(target_os = "linux")]
impl Futex {
    /// Sleeps if the word has this value. It may return without a reason.
    pub fn wait(&self, value: u32) {
        self.call(libc::FUTEX_WAIT, value);
    }

    /// Wakes the sleeper. Change the word first.
    pub fn wake(&self) {
        self.call(libc::FUTEX_WAKE, 1);
    }

    fn call(&self, operation: libc::c_int, value: u32) {
        let (operation, timeout) = (operation | libc::FUTEX_PRIVATE_FLAG, std::ptr::null::<u8>());
        // SAFETY: both operations at most read the word.
        unsafe { libc::syscall(libc::SYS_futex, self.word.as_ptr(), operation, value, timeout) };
    }
}

#[cfg(not(target_os = "linux"))]
impl Futex {
    /// Sleeps if the word has this value. It may return without a reason.
    pub fn wait(&self, value: u32) {
        if let Ok(guard) = self.queue.0.lock()
            && self.word.load(Ordering::Relaxed) == value
        {
            drop(self.queue.1.wait(guard));
        }
    }

    /// Wakes the sleeper. Change the word first.
    pub fn wake(&self) {
        drop(self.queue.0.lock());
        self.queue.1.notify_one();
    }
}
