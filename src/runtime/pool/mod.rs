//! The team that the kernels' calls share. It starts on demand, and survives `fork`.
//!
//! One call has the team at a time. Another call does not wait for it: that one works alone, and
//! takes the team for what is left if it becomes free.

mod forced;
mod parts;
mod streak;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Instant;

#[cfg(feature = "internals")]
pub use forced::force_sharing;
use parts::Parts;
use streak::Streak;

use super::{Leaked, Result, Team, num_threads, require_headroom};
use crate::system::{self, AtFork, machine};

/// A forked child has none of the workers, and may inherit the lock while another thread holds it.
/// So the child forgets the whole pool, and makes a new one.
static POOL: Leaked<Mutex<Pool>> = Leaked::none();

/// Work that is called with a range of its units.
type Work<'a> = &'a (dyn Fn(Range<usize>) -> Result<()> + Sync);

/// How many threads a call is worth, the caller included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Threads {
    /// If the workers spin.
    awake: u32,
    /// If they have to be woken. It is no more than `awake`.
    asleep: u32,
}

impl Threads {
    /// The caller alone.
    pub const ONE: Self = Self { awake: 1, asleep: 1 };

    /// These threads, or more if the workers spin already and `worth` units of `work` repay one.
    ///
    /// On Zen 3 a worker that spins adds 1 to 4 µs to a call. One that sleeps costs the caller 3 µs,
    /// comes 15 to 40 µs late, and finds its core at a low clock rate.
    #[inline]
    pub fn or_if_awake(self, work: usize, worth: usize) -> Self {
        Self { awake: self.awake.max(count(work, worth)), ..self }
    }

    /// The most that the call may get.
    #[inline]
    pub fn most(self) -> usize {
        self.awake as usize
    }
}

/// The threads for `work`, if `worth` units of it repay waking one.
#[inline]
pub fn threads_for(work: usize, worth: usize) -> Threads {
    let count = if forced::is_sharing() { num_threads() as u32 } else { count(work, worth) };
    Threads { awake: count, asleep: count }
}

#[inline]
fn count(work: usize, worth: usize) -> u32 {
    if work < 2 * worth { 1 } else { (work / worth).min(num_threads()) as u32 }
}

/// Calls `work` with ranges that cover `0..len`: in parallel if threads can be had, and else one
/// after another. Each runs in the caller's floating-point mode.
///
/// A range has `least` units or more, unless that would leave a thread without any.
pub fn share(threads: Threads, len: usize, least: usize, work: Work) -> Result<()> {
    if threads.most() == 1 || len <= 1 {
        return work(0..len);
    }
    let Some(pool) = Pool::get() else { return work(0..len) };
    if forced::is_sharing() {
        let (mut pool, threads) = (lock(pool), threads.most().min(len));
        pool.grow(threads);
        return forced::deal(&mut pool.team, threads, len, work);
    }
    let mut rest = 0..len;
    while !rest.is_empty() {
        if let Some(mut pool) = try_lock(pool) {
            return pool.share(threads, rest, least, work);
        }
        // A short call is done before it is worth looking again.
        let parts = if threads.asleep == 1 { 1 } else { 2 * threads.most() };
        let end = len.min(rest.start + (len / parts).max(least).max(1));
        work(rest.start..end)?;
        rest.start = end;
    }
    Ok(())
}

struct Pool {
    team: Team,
    streak: Streak,
    /// Whether the latest attempt to start workers failed.
    refused: bool,
}

impl Pool {
    /// The pool, made on first use. That also registers the `fork` handler, which is harmless to do
    /// more than once.
    fn get() -> Option<&'static Mutex<Self>> {
        extern "C" fn forget() {
            POOL.forget();
        }
        let make = || {
            require_headroom().ok()?;
            let (team, streak) = (Self::new_team()?, Streak::new(Instant::now()));
            system::watch_forks(AtFork::InChild, forget)
                .then(|| Mutex::new(Self { team, streak, refused: false }))
        };
        POOL.get_or_try(|| make().ok_or(())).ok()
    }

    /// It has no workers yet, and room for any thread count that the machine allows.
    fn new_team() -> Option<Team> {
        Team::with_capacity("lanekit", machine::logical_cpus().max(num_threads())).ok()
    }

    fn grow(&mut self, threads: usize) {
        if threads > self.team.capacity()
            && let Some(larger) = Self::new_team()
        {
            self.team = larger;
        }
        self.team.grow(threads);
        self.refused = self.team.threads() < threads;
    }

    fn share(&mut self, worth: Threads, all: Range<usize>, least: usize, work: Work) -> Result<()> {
        let awake = self.streak.begin_call(Instant::now());
        let wanted = all.len().min(if awake { worth.awake } else { worth.asleep } as usize);
        // An attempt that fails takes as long as a short call does, so only long ones repeat it.
        if wanted > self.team.threads() && (!self.refused || worth.asleep > 1) {
            self.grow(wanted);
        }
        let outcome = match wanted.min(self.team.threads()) {
            1 => work(all),
            threads => {
                let parts = Parts::new(all, threads, least);
                self.team.run_on(threads, parts.count(), move |index| work(parts.get(index)))
            }
        };
        self.streak.end_call(Instant::now());
        outcome
    }
}

/// A task's panic poisons the lock, but leaves the team in order.
fn lock(pool: &Mutex<Pool>) -> MutexGuard<'_, Pool> {
    pool.lock().unwrap_or_else(PoisonError::into_inner)
}

fn try_lock(pool: &Mutex<Pool>) -> Option<MutexGuard<'_, Pool>> {
    match pool.try_lock() {
        Ok(pool) => Some(pool),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread;

    use super::*;
    use crate::runtime::Error;

    fn long_call(threads: u32) -> Threads {
        Threads { awake: threads, asleep: threads }
    }

    /// A pool that no other test takes.
    fn own_pool() -> Pool {
        let (team, streak) = (Pool::new_team().unwrap(), Streak::new(Instant::now()));
        Pool { team, streak, refused: false }
    }

    fn check_cover(threads: Threads, len: usize, least: usize) {
        let seen = Mutex::new(Vec::new());
        let note = |range| {
            seen.lock().unwrap().extend(range);
            Ok(())
        };
        share(threads, len, least, &note).unwrap();
        let mut seen = seen.into_inner().unwrap();
        seen.sort();
        assert!(seen.into_iter().eq(0..len));
    }

    fn check_covers() {
        for (threads, len, least) in [(2, 0, 1), (3, 1, 5), (2, 100, 0), (3, 100, 7), (5, 9, 100)] {
            check_cover(long_call(threads), len, least);
            check_cover(Threads { awake: threads, asleep: 1 }, len, least);
        }
    }

    #[test]
    fn ranges_cover_everything_once_while_many_threads_call() {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..200).for_each(|_| check_covers()));
            }
        });
    }

    #[test]
    fn a_call_does_not_wait_for_a_busy_pool() {
        let _busy = lock(Pool::get().unwrap());
        check_covers();
    }

    #[test]
    fn calls_nest() {
        let nested = |_| {
            check_covers();
            Ok(())
        };
        share(long_call(2), 8, 1, &nested).unwrap();
    }

    #[test]
    fn each_share_goes_to_the_same_thread_every_time() {
        let (mut pool, all_started) = (own_pool(), Barrier::new(2));
        let owners = Mutex::new(HashSet::new());
        let note = |range: Range<usize>| {
            all_started.wait();
            owners.lock().unwrap().insert((range, thread::current().id()));
            Ok(())
        };
        (0..100).for_each(|_| pool.share(long_call(2), 0..9, 9, &note).unwrap());
        let owners = owners.into_inner().unwrap();
        assert!(owners.len() == 2 && owners.contains(&(0..5, thread::current().id())));
    }

    #[test]
    fn a_lone_short_call_starts_no_worker_and_a_run_of_them_does() {
        let (mut pool, short) = (own_pool(), Threads { awake: 2, asleep: 1 });
        let mut call = || {
            pool.share(short, 0..2, 1, &|_| Ok(())).unwrap();
            pool.team.threads()
        };
        assert_eq!(call(), 1);
        assert!((0..10_000_000).any(|_| call() == 2));
    }

    #[test]
    fn an_error_or_a_panic_reaches_the_caller() {
        let fails = |range: Range<usize>| match range.end {
            2 => Err(Error::out_of_memory::<u8>(7)),
            _ => Ok(()),
        };
        assert!(matches!(share(long_call(2), 2, 1, &fails), Err(Error::OutOfMemory { bytes: 7 })));
        let panics = |_| panic!("expected by the test");
        assert!(std::panic::catch_unwind(|| share(long_call(2), 2, 1, &panics)).is_err());
        check_covers();
    }
}
