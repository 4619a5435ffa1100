//! The calling thread's floating-point control register.

/// A thread's rounding direction, trap masks and treatment of subnormals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FloatMode(u64);

impl FloatMode {
    /// The mode of the calling thread.
    pub fn current() -> Self {
        Self(register::read())
    }

    /// Makes this the mode of the calling thread, until something else changes it.
    ///
    /// # Safety
    /// Rust assumes the default mode: the compiler evaluates constants in it, and may move
    /// arithmetic across this call. So no code that runs on this thread afterwards may depend on
    /// the mode for its memory safety. This crate's own code does not.
    pub unsafe fn install(self) {
        register::write(self.0);
    }

    /// Calls `work` in this mode, and restores the thread's own mode afterwards, even after a
    /// panic.
    pub fn scope<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(FloatMode);
        impl Drop for Restore {
            fn drop(&mut self) {
                // SAFETY: this is the mode that the thread had before.
                unsafe { self.0.install() };
            }
        }
        let _restore = Restore(Self::current());
        // SAFETY: the mode lasts only for `work`. This type is private to the crate, so that is the
        // crate's own code, whose bounds checks are all on integers.
        unsafe { self.install() };
        work()
    }

    /// Whether subnormal inputs or results become zero.
    pub fn flushes_subnormals(self) -> bool {
        self.0 & register::FLUSH != 0
    }

    /// This mode with flushing switched on or off.
    pub fn with_flushing(self, on: bool) -> Self {
        Self(if on { self.0 | register::FLUSH } else { self.0 & !register::FLUSH })
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// MXCSR's flush-to-zero and denormals-are-zero bits.
    pub const FLUSH: u64 = 1 << 15 | 1 << 6;

    pub fn read() -> u64 {
        let mut bits = 0u32;
        // SAFETY: stores four bytes to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits.into()
    }

    pub fn write(bits: u64) {
        let bits = bits as u32;
        // SAFETY: the value came from the register, so no reserved bit is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// FPCR's flush-to-zero bit.
    pub const FLUSH: u64 = 1 << 24;

    pub fn read() -> u64 {
        let bits;
        // SAFETY: reads a register that user code owns.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: u64) {
        // SAFETY: the value came from the register, so no reserved bit is set.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// On other architectures the mode cannot be changed.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub const FLUSH: u64 = 0;

    pub fn read() -> u64 {
        0
    }

    pub fn write(_: u64) {}
}
