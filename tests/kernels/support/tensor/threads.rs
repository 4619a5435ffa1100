//! A tensor call on several threads.

use std::fmt::Display;
use std::num::NonZero;

use lanekit::ffi::lanekit::LkStatus;
use lanekit::internals::force_num_threads;

use super::{Expected, Strided, assert_matches};
use crate::support::{assert_ok, each_backend};

/// Hands `call` copies of some outputs on each back end. They must end as expected on one thread,
/// and with the same bytes on 2, 3 and 5.
#[track_caller]
pub fn assert_right_on_any_threads<const N: usize>(
    what: impl Display,
    outputs: [(&Strided, Vec<Expected>); N],
    call: impl Fn([&Strided; N]) -> LkStatus,
) {
    let run = |threads| {
        force_num_threads(NonZero::new(threads).unwrap());
        let copies = outputs.each_ref().map(|(old, _)| old.copied());
        assert_ok(call(copies.each_ref()));
        copies
    };
    each_backend(|backend| {
        let serial = run(1);
        for (output, (_, expected)) in serial.iter().zip(&outputs) {
            assert_matches(output, expected, &what);
        }
        for threads in [2, 3, 5] {
            let same = run(threads).iter().zip(&serial).all(|(a, b)| a.bytes() == b.bytes());
            assert!(same, "{what} differs on {threads} threads of {backend}");
        }
    });
}
