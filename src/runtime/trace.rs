//! `LANEKIT_VERBOSE`: a line on stderr for each dense, tensor or batch call.

use std::fmt::{self, Formatter};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::Instant;

use super::cold;
use crate::isa;
use crate::system::{print_line, variable};

const UNREAD: u8 = 0;
const OFF: u8 = 1;
const ON: u8 = 2;

static STATE: AtomicU8 = AtomicU8::new(UNREAD);

/// Calls `work`, and reports it if tracing is on. Only then is `shape` called, to describe it.
#[inline(always)]
pub fn trace<R>(
    function: &str,
    shape: impl Fn(&mut Formatter) -> fmt::Result,
    work: impl FnOnce() -> R,
) -> R {
    // The line is printed when this is dropped. `work` then writes its result straight to the caller,
    // where copying it would take several nanoseconds.
    let _timer = is_tracing().then(|| Timer { function, shape, start: Instant::now() });
    work()
}

struct Timer<'a, Shape: Fn(&mut Formatter) -> fmt::Result> {
    function: &'a str,
    shape: Shape,
    start: Instant,
}

impl<Shape: Fn(&mut Formatter) -> fmt::Result> Drop for Timer<'_, Shape> {
    #[cold]
    fn drop(&mut self) {
        report(self.function, &fmt::from_fn(&self.shape), self.start);
    }
}

#[inline(always)]
fn is_tracing() -> bool {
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
fn report(function: &str, shape: &dyn fmt::Display, start: Instant) {
    let microseconds = start.elapsed().as_secs_f64() * 1e6;
    let isa = isa::level().name().to_string_lossy();
    print_line(format_args!("{function} {isa} {shape} {microseconds:.1} us"));
}
