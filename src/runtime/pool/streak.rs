//! Whether calls follow each other so closely that the workers spin from one to the next.
//!
//! Waking a worker would slow a short call down. But it pays for a run of such calls, as through
//! the layers of a network. So they stay on one thread until the run has lasted many times as long
//! as waking takes, which bounds the loss if it ends just then.

use std::time::{Duration, Instant};

use crate::runtime::team::SPIN;

/// How long a run of short calls has to last before it wakes the workers.
const PROOF: Duration = Duration::from_micros(40);

/// The latest run of calls, between which there was no time for a worker to fall asleep.
pub struct Streak {
    start: Instant,
    end: Instant,
}

impl Streak {
    pub fn new(now: Instant) -> Self {
        Self { start: now, end: now }
    }

    /// Notes the start of a call. Returns whether it may count on workers that are awake.
    pub fn begin_call(&mut self, now: Instant) -> bool {
        if now - self.end > SPIN {
            *self = Self::new(now);
        }
        self.end - self.start >= PROOF
    }

    pub fn end_call(&mut self, now: Instant) {
        self.end = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_run_of_calls_counts_on_the_workers() {
        let mut now = Instant::now();
        let mut streak = Streak::new(now);
        let mut call_after = |pause: Duration| {
            let awake = streak.begin_call(now + pause);
            now += pause + PROOF / 2;
            streak.end_call(now);
            awake
        };
        let (none, long) = (Duration::ZERO, 2 * SPIN);
        let answers = [long, long, long, none, none, SPIN, long, none].map(&mut call_after);
        assert_eq!(answers, [false, false, false, false, true, true, false, false]);
    }
}
