//! Where errors and panics stop, and become the calling thread's latest refusal.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use std::fmt;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ffi::lanekit::types::*;
use crate::runtime::{Error, Notation, Result, try_format};
use crate::system::ExitHook;

thread_local! {
    static STATUS: Cell<LkStatus> = const { Cell::new(LK_OK) };
    /// With its NUL. An [`ExitHook`] frees it.
    static MESSAGE: RefCell<ManuallyDrop<Option<Vec<u8>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    /// Stands in for the message if the heap has had no room.
    static SHORT_MESSAGE: RefCell<[u8; 128]> = const { RefCell::new([0; _]) };
    #[cfg(feature = "internals")]
    static LISTENER: Cell<Option<fn(&str)>> = const { Cell::new(None) };
}

const C_NOTATION: Notation = Notation { member: "->", ..Notation::RUST };

static FREE_MESSAGE: ExitHook = ExitHook::new(|| set_message(None));

/// Has this thread's later calls tell `listener` their names.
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
    catching(
        function,
        #[inline(always)]
        || body().map_err(|error| record_error(function, error)),
    )
    .flatten()
}

/// Runs `body`, and turns a panic into this thread's latest refusal.
#[inline(always)]
pub fn catching<T>(function: &str, body: impl FnOnce() -> T) -> std::result::Result<T, LkStatus> {
    catch_unwind(AssertUnwindSafe(body)).map_err(|panic| record_panic(function, panic))
}

#[cold]
fn record_error(function: &str, error: Error) -> LkStatus {
    let status = match error {
        Error::InvalidArgument(_) => LK_INVALID_ARGUMENT,
        Error::Unsupported(_) => LK_UNSUPPORTED,
        Error::OutOfMemory { .. } => LK_OUT_OF_MEMORY,
        Error::Io { .. } => LK_IO_FAILED,
        Error::Malformed(_) => LK_MALFORMED_FILE,
        Error::Cancelled => LK_CANCELLED,
    };
    record(status, format_args!("{function}: {}", error.worded(&C_NOTATION)))
}

#[cold]
fn record_panic(function: &str, panic: Box<dyn Any + Send>) -> LkStatus {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    let text = text.unwrap_or("a panic");
    record(LK_INTERNAL_ERROR, format_args!("{function}: internal error: {text}"))
}

/// Keeps the message on the heap, or else as much of it as fits in [`SHORT_MESSAGE`].
fn record(status: LkStatus, message: fmt::Arguments) -> LkStatus {
    STATUS.set(status);
    let mut whole = try_format(&format_args!("{message}\0")).map(String::into_bytes);
    match whole.as_deref_mut() {
        Some([text @ .., _]) => {
            text.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
            FREE_MESSAGE.arm();
        }
        _ => SHORT_MESSAGE.with_borrow_mut(|text| {
            *text = [0; _];
            // The last byte stays NUL.
            let _ = write!(&mut text[..127], "{message}");
        }),
    }
    set_message(whole);
    status
}

fn set_message(message: Option<Vec<u8>>) {
    MESSAGE.with_borrow_mut(|slot| **slot = message);
}

/// The text of this thread's latest refusal, valid until the next one.
pub fn last_error() -> *const c_char {
    let whole = MESSAGE.with_borrow(|message| message.as_deref().map(<[u8]>::as_ptr));
    whole.unwrap_or_else(|| SHORT_MESSAGE.with_borrow(|text| text.as_ptr())).cast()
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
