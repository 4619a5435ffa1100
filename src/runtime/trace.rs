//! `LANEKIT_VERBOSE`: a line on stderr for each dense, tensor or batch call.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::Instant;

use super::{cold, require_headroom};
use crate::isa;
use crate::system::{print_line, variable};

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
        let shape = cold(|| require_headroom().map(|()| shape()).unwrap_or_default());
        report(function, &shape, microseconds);
    }
    result
}

/// Whether tracing is on.
#[inline(always)]
pub fn is_tracing() -> bool {
    STATE.load(Relaxed) != OFF
        && cold(|| {
            if STATE.load(Relaxed) == UNREAD {
                let on = &variable(c"LANEKIT_VERBOSE") == "1";
                STATE.store(if on { ON } else { OFF }, Relaxed);
            }
            STATE.load(Relaxed) == ON
        })
}

#[cold]
fn report(function: &str, shape: &str, microseconds: f64) {
    let isa = isa::level().name().to_string_lossy();
    print_line(format_args!("{function} {isa} {shape} {microseconds:.1} us"));
}
