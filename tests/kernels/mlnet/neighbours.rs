//! No store to an element that the formula does not name, not even of its old value.
//!
//! A second thread counts in those elements while the routine runs. A stray store loses counts.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use super::call::{Call, Data};
use super::model::{Want, wanted};
use super::routines::{OUTPUTS, ROUTINES};
use crate::support::{Placement, assert_accepted, each_backend};

/// The elements of the outputs that the call does not name, and the rest of their cache lines.
fn neighbours(call: &Call) -> Vec<&AtomicU32> {
    let mut all = Vec::new();
    for name in call.routine.among(&OUTPUTS) {
        let (start, wanted) = (call.arrays[name].ptr(), wanted(call, name));
        let before = start.addr() / 4 % 16;
        for at in 0..(before + wanted.len()).next_multiple_of(16) {
            if wanted.get(at.wrapping_sub(before)).is_none_or(|want| *want == Want::Kept) {
                all.push(unsafe { AtomicU32::from_ptr(start.sub(before).add(at).cast()) });
            }
        }
    }
    all
}

/// Whether no count is lost while `work` repeats. The counters end as they began.
///
/// It repeats until both threads have often been seen to run at once, or for 50 ms without a
/// second core.
fn undisturbed(counters: &[&AtomicU32], work: impl Fn()) -> bool {
    let before = Vec::from_iter(counters.iter().map(|counter| counter.swap(0, Relaxed)));
    let (rounds, done) = (AtomicU32::new(0), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                for counter in counters.iter().chain([&&rounds]) {
                    counter.fetch_add(1, Relaxed);
                }
            }
        });
        let (start, mut overlaps) = (Instant::now(), 0);
        while overlaps < 1000 && start.elapsed() < Duration::from_millis(50) {
            let seen = rounds.load(Relaxed);
            work();
            overlaps += u32::from(rounds.load(Relaxed) != seen);
        }
        done.store(true, Relaxed);
    });
    let counts = counters.iter().zip(before).map(|(counter, old)| counter.swap(old, Relaxed));
    counts.filter(|&count| count != rounds.load(Relaxed)).count() == 0
}

#[test]
fn another_thread_may_own_the_other_elements() {
    each_backend(|isa| {
        for routine in ROUTINES.iter().filter(|routine| !routine.among(&OUTPUTS).is_empty()) {
            let calls = [(2, 1), (13, 0), (37, 5), (150, 3)].map(|(len, shift)| {
                Call::new(routine, len, Data::Integers, Placement::Start(shift))
            });
            let counters = Vec::from_iter(calls.iter().flat_map(neighbours));
            let work = || calls.iter().for_each(|call| _ = call.attempt());
            assert!(undisturbed(&counters, work), "{} on {isa}", routine.name);
            assert_accepted();
        }
    });
}
