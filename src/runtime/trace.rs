//! `LANEKIT_VERBOSE`: a line on stderr for each dense, tensor or batch call.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::Instant;

use super::cold;
use super::system::print_line;
use crate::isa;

const UNREAD: u8 = 0;
const OFF: u8 = 1;
const ON: u8 = 2;

static STATE: AtomicU8 = AtomicU8::new(UNREAD);

/// Calls `work`, and reports it if tracing is on. Only then is `shape` evaluated.
#[inline(always)]
pub fn trace<R>(function: &str, shape: impl FnOnce() -> String, work: impl FnOnce() -> R) -> R {
    let start = is_tracing().then(Instant::now);
    let result = work();
    if let Some(start) = start {
        let microseconds = start.elapsed().as_secs_f64() * 1e6;
        report(function, &cold(shape), microseconds);
    }
    result
}

/// Whether tracing is on.
#[inline(always)]
pub fn is_tracing() -> bool {
    STATE.load(Relaxed) != OFF
        && cold(|| {
            if STATE.load(Relaxed) == UNREAD {
                let on = std::env::var_os("LANEKIT_VERBOSE").is_some_and(|value| value == "1");
                STATE.store(if on { ON } else { OFF }, Relaxed);
            }
            STATE.load(Relaxed) == ON
        })
}

#[cold]
fn report(function: &str, shape: &str, microseconds: f64) {
    let isa = isa::level().name().to_string_lossy();
    print_line(&format!("{function} {isa} {shape} {microseconds:.1} us"));
}
