//! Where one thread of a team gets its tasks, and waits for them.

use std::hint::spin_loop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU64, fence};
use std::time::{Duration, Instant};

use crate::system::Futex;

/// How long a thread without a task spins before it sleeps. Waking it takes about as long.
pub const SPIN: Duration = Duration::from_micros(50);

const AWAKE: u32 = 0;
const ASLEEP: u32 = 1;

/// The tasks `first..end` that are left of a run, in one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Run(u64);

impl Run {
    pub const EMPTY: Self = Self::new(0, 0);
    /// No more tasks will come.
    pub const DISMISSED: Self = Self::new(u32::MAX, u32::MAX);

    pub const fn new(first: u32, end: u32) -> Self {
        Self((first as u64) << 32 | end as u64)
    }

    fn bounds(self) -> Option<(u32, u32)> {
        let (first, end) = ((self.0 >> 32) as u32, self.0 as u32);
        (first < end).then_some((first, end))
    }

    /// The first task, and the rest of the run.
    pub fn front(self) -> Option<(u32, Self)> {
        self.bounds().map(|(first, end)| (first, Self::new(first + 1, end)))
    }

    /// The last task, and the rest of the run.
    pub fn back(self) -> Option<(u32, Self)> {
        self.bounds().map(|(first, end)| (end - 1, Self::new(first, end - 1)))
    }
}

/// It has its cache lines to itself.
#[derive(Default)]
#[repr(align(128))]
pub struct Seat {
    run: AtomicU64,
    state: Futex,
}

impl Seat {
    /// Gives each of the seats a run, and wakes those whose threads sleep.
    pub fn give(seats: &[Self], run: impl Fn(usize) -> Run) {
        // These stores overlap each other, and no thread that spins has to wait for a system call.
        for (index, seat) in seats.iter().enumerate() {
            seat.run.store(run(index).0, Release);
        }
        // With the fence in `sleep`: either a sleeper sees its run, or this sees it asleep.
        fence(SeqCst);
        for Self { state, .. } in seats {
            if state.word.load(Relaxed) == ASLEEP && state.word.swap(AWAKE, Relaxed) == ASLEEP {
                state.wake();
            }
        }
    }

    /// Takes back a dismissal. Only the seat's own thread may.
    pub fn clear(&self) {
        self.run.store(Run::EMPTY.0, Relaxed);
    }

    /// Takes a task from one end of the run.
    pub fn claim(&self, end: fn(Run) -> Option<(u32, Run)>) -> Option<usize> {
        let rest = |run| end(Run(run)).map(|(_, rest)| rest.0);
        let run = self.run.fetch_update(Acquire, Relaxed, rest).ok()?;
        end(Run(run)).map(|(index, _)| index as usize)
    }

    /// Waits until there may be tasks, here or at another seat. Returns false once it is dismissed.
    ///
    /// Rather than spin, it yields while `is_in_the_way` says so.
    pub fn wait(&self, is_in_the_way: impl Fn() -> bool) -> bool {
        let mut start = None;
        loop {
            for _ in 0..32 {
                match self.news() {
                    Some(run) => return run != Run::DISMISSED,
                    None => spin_loop(),
                }
            }
            if start.get_or_insert_with(Instant::now).elapsed() > SPIN {
                self.sleep();
                return self.news() != Some(Run::DISMISSED);
            }
            if is_in_the_way() {
                std::thread::yield_now();
            }
        }
    }

    fn news(&self) -> Option<Run> {
        let run = Run(self.run.load(Acquire));
        (run == Run::DISMISSED || run.bounds().is_some()).then_some(run)
    }

    fn sleep(&self) {
        self.state.word.store(ASLEEP, Relaxed);
        fence(SeqCst);
        if self.news().is_none() {
            self.state.wait(ASLEEP);
        }
        self.state.word.store(AWAKE, Relaxed);
    }
}
