//! Where errors and panics stop, and become the calling thread's latest refusal.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::io::Write;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ffi::lanekit::*;
use crate::runtime::{Error, Result};
use crate::system::ExitHook;

thread_local! {
    static STATUS: Cell<LkStatus> = const { Cell::new(LK_OK) };
    static MESSAGE: RefCell<ManuallyDrop<Option<CString>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    /// Stands in for the message if the heap has had no room.
    static SHORT_MESSAGE: RefCell<Option<[u8; 128]>> = const { RefCell::new(None) };
    #[cfg(feature = "internals")]
    static LISTENER: Cell<Option<fn(&str)>> = const { Cell::new(None) };
}

static FREE_MESSAGE: ExitHook = ExitHook::new(|| set_message(None));

/// Has this thread's later calls tell `listener` their names, unless they take a short way.
#[cfg(feature = "internals")]
pub fn listen_to_calls(listener: fn(&str)) {
    LISTENER.set(Some(listener));
}

/// Runs the body of an entry point that returns a status.
#[inline(always)]
pub fn with_status(function: &str, body: impl FnOnce() -> Result<()>) -> LkStatus {
    guard(function, body).err().unwrap_or(LK_OK)
}

/// Runs the body of an entry point without a status, which returns `neutral` if it is refused.
#[inline(always)]
pub fn or_neutral<T>(function: &str, neutral: T, body: impl FnOnce() -> Result<T>) -> T {
    guard(function, body).unwrap_or(neutral)
}

#[inline(always)]
fn guard<T>(function: &str, body: impl FnOnce() -> Result<T>) -> std::result::Result<T, LkStatus> {
    #[cfg(feature = "internals")]
    LISTENER.get().inspect(|listener| listener(function));
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(record_error(function, error)),
        Err(panic) => Err(record_panic(function, panic)),
    }
}

#[cold]
fn record_error(function: &str, error: Error) -> LkStatus {
    let status = match error {
        Error::InvalidArgument(_) => LK_INVALID_ARGUMENT,
        Error::Unsupported(_) => LK_UNSUPPORTED,
        Error::OutOfMemory { .. } => return record_shortage(function, error),
        Error::Io { .. } => LK_IO_FAILED,
        Error::Malformed(_) => LK_MALFORMED_FILE,
        Error::Cancelled => LK_CANCELLED,
    };
    record(status, format!("{function}: {error}"))
}

#[cold]
fn record_panic(function: &str, panic: Box<dyn Any + Send>) -> LkStatus {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    record(LK_INTERNAL_ERROR, format!("{function}: internal error: {}", text.unwrap_or("a panic")))
}

fn record_shortage(function: &str, error: Error) -> LkStatus {
    let mut message = [0; 128];
    // The last byte stays NUL.
    let _ = write!(&mut message[..127], "{function}: {error}");
    SHORT_MESSAGE.set(Some(message));
    STATUS.set(LK_OUT_OF_MEMORY);
    LK_OUT_OF_MEMORY
}

fn record(status: LkStatus, message: String) -> LkStatus {
    STATUS.set(status);
    SHORT_MESSAGE.set(None);
    set_message(CString::new(message.replace('\0', " ")).ok());
    FREE_MESSAGE.arm();
    status
}

fn set_message(message: Option<CString>) {
    MESSAGE.with_borrow_mut(|slot| **slot = message);
}

/// The text of this thread's latest refusal, valid until the next one.
pub fn last_error() -> *const c_char {
    if let Some(text) = SHORT_MESSAGE.with_borrow(|text| Some(text.as_ref()?.as_ptr())) {
        return text.cast();
    }
    MESSAGE.with_borrow(|message| message.as_deref().unwrap_or(c"").as_ptr())
}

/// The status of this thread's latest refusal, which is then cleared.
pub fn take_status() -> LkStatus {
    STATUS.replace(LK_OK)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        assert_eq!(with_status("f", || panic!("expected by the test")), LK_INTERNAL_ERROR);
        // SAFETY: the text is a C string until this thread's next refusal.
        let message = unsafe { CStr::from_ptr(last_error()) };
        assert_eq!(message, c"f: internal error: expected by the test");
        assert_eq!([take_status(), take_status()], [LK_INTERNAL_ERROR, LK_OK]);
    }
}
