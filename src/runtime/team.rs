//! Threads that work through phases of tasks, with a barrier after each phase.
//!
//! The tasks of a phase are dealt to the threads in even runs, so the same thread usually gets the
//! same data again. A thread that has finished its own takes what the others have not begun.
//!
//! ```text
//! tasks     | 0  1  2  3 | 4  5  6  7 |
//! seat        the caller   worker 1          an owner takes from the front of its run,
//!             ->      <-   ->      <-        and any other thread from the back
//! ```
//!
//! A barrier waits for tasks, not for threads: whoever finishes the last task deals the next phase.
//! So a thread that is asleep, has lost its core or was left behind by `fork` holds up nobody,
//! unless it is in the middle of a task.

use std::any::Any;
use std::cell::UnsafeCell;
use std::hint::spin_loop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Error, Result, require_headroom, threads};
use crate::isa::float_mode::FloatMode;

/// How long a thread without a task spins before it sleeps. Waking it takes about as long.
const SPIN: Duration = Duration::from_micros(50);

/// Work that is called with the number of a phase, and that of a task within it.
pub type PhasedTask<'a> = &'a (dyn Fn(usize, usize) -> Result<()> + Sync);

/// The calling thread and some workers, which end when this is dropped.
pub struct Team {
    board: Arc<Board>,
    workers: Vec<JoinHandle<()>>,
}

impl Team {
    /// A team of up to `threads` threads, the caller included. It is smaller if the system has no
    /// more to give. Worker n is called `{name}-{n}`.
    pub fn new(name: &str, threads: usize) -> Result<Self> {
        require_headroom()?;
        let board = Arc::new(Board::new(threads.max(1)));
        let start = |seat: usize| {
            let board = board.clone();
            let spawn = |builder: std::thread::Builder, handshake: threads::Handshake| {
                builder.spawn(move || {
                    handshake.complete();
                    board.serve(seat);
                })
            };
            threads::start(format_args!("{name}-{seat}"), spawn).ok()
        };
        Ok(Self { workers: (1..threads).map_while(start).collect(), board })
    }

    /// The number of threads, the caller included.
    pub fn threads(&self) -> usize {
        1 + self.workers.len()
    }

    /// Calls `task(0)` to `task(tasks - 1)`, and waits for them all.
    pub fn run(&mut self, tasks: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        self.run_phases(1, tasks, &|_, index| task(index), &mut || ())
    }

    /// Calls `task` with each item and its index. See [`Self::run_phases`] for `meanwhile`.
    pub fn for_each<T: Send>(
        &mut self,
        items: &mut [T],
        task: impl Fn(usize, &mut T) -> Result<()> + Sync,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<()> {
        struct Items<T>(*mut T);
        // SAFETY: each item goes to one thread.
        unsafe impl<T: Send> Sync for Items<T> {}

        let (len, items) = (items.len(), &Items(items.as_mut_ptr()));
        // SAFETY: each index below `len` comes once, and the slice is borrowed until all are done.
        let task = move |_, index| task(index, unsafe { &mut *{ items }.0.add(index) });
        self.run_phases(1, len, &task, meanwhile)
    }

    /// Calls `task(phase, index)` for `tasks` tasks in each of `phases` phases. A task sees all
    /// that earlier phases have written, and runs in the caller's floating-point mode.
    ///
    /// The calling thread runs `meanwhile` once before it joins in, and the others do not wait for
    /// that. It is the place for serial work, such as reading a file.
    ///
    /// If tasks fail, their phase is the last, and the error is that of the lowest index.
    pub fn run_phases(
        &mut self,
        phases: usize,
        tasks: usize,
        task: PhasedTask,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<()> {
        if self.workers.is_empty() || phases == 0 || tasks == 0 {
            meanwhile();
            return (0..phases).try_for_each(|phase| (0..tasks).try_for_each(|at| task(phase, at)));
        }
        assert!(tasks < u32::MAX as usize);
        let board = &*self.board;
        // SAFETY: only the lifetime changes. This function neither returns nor unwinds before the
        // last task has ended.
        let task = unsafe { std::mem::transmute::<PhasedTask, PhasedTask<'static>>(task) };
        let job = Job { task, phases, tasks, mode: FloatMode::current() };
        // SAFETY: no task is dealt, so no worker reads the job, and `&mut self` keeps callers out.
        unsafe { *board.job.get() = Some(job) };
        board.seats_in_use.store(self.threads().min(tasks), Relaxed);
        board.deal(0, tasks);
        let own = catch_unwind(AssertUnwindSafe(meanwhile));
        board.serve(0);
        board.seats[0].run.store(Run::EMPTY.0, Relaxed);

        let failure = board.failed.swap(false, Relaxed).then(|| lock(&board.failure).take());
        match (own, failure.flatten()) {
            (Err(panic), _) | (_, Some((_, Failure::Panic(panic)))) => resume_unwind(panic),
            (_, Some((_, Failure::Error(error)))) => Err(error),
            (_, None) => Ok(()),
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.board.seats[1..].iter().for_each(|seat| seat.give(Run::DISMISSED));
        self.workers.drain(..).for_each(|worker| _ = worker.join());
    }
}

#[derive(Clone, Copy)]
struct Job {
    task: PhasedTask<'static>,
    phases: usize,
    tasks: usize,
    mode: FloatMode,
}

enum Failure {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

/// What the threads of a team share.
struct Board {
    /// The caller's, and then the workers'.
    seats: Box<[Seat]>,
    seats_in_use: AtomicUsize,
    /// It is written between jobs, and read only by a thread that holds an unfinished task.
    job: UnsafeCell<Option<Job>>,
    phase: AtomicUsize,
    /// The tasks of this phase that have not ended.
    unfinished: AtomicUsize,
    failed: AtomicBool,
    /// The failure of the task with the lowest index.
    failure: Mutex<Option<(usize, Failure)>>,
}

// SAFETY: a task is claimed after the job is written, and counted off before it is written again.
// Both happen through atomics that order the accesses.
unsafe impl Sync for Board {}

impl Board {
    fn new(threads: usize) -> Self {
        Self {
            seats: (0..threads).map(|_| Seat::default()).collect(),
            seats_in_use: AtomicUsize::new(0),
            job: UnsafeCell::new(None),
            phase: AtomicUsize::new(0),
            unfinished: AtomicUsize::new(0),
            failed: AtomicBool::new(false),
            failure: Mutex::new(None),
        }
    }

    fn deal(&self, phase: usize, tasks: usize) {
        self.phase.store(phase, Relaxed);
        self.unfinished.store(tasks, Relaxed);
        // Each of these seats gets a task, so the phase cannot end before the last has its run.
        let seats = self.seats_in_use.load(Relaxed);
        let start = |seat: usize| (tasks as u64 * seat as u64 / seats as u64) as u32;
        for (index, seat) in self.seats[..seats].iter().enumerate() {
            seat.give(Run::new(start(index), start(index + 1)));
        }
    }

    /// Does tasks until this seat is dismissed. For the caller, that is at the end of the job.
    fn serve(&self, own: usize) {
        let seat = &self.seats[own];
        while seat.wait() != Run::DISMISSED {
            loop {
                // Counting tasks off moves a cache line, so do it once for a whole run.
                let done = std::iter::from_fn(|| seat.claim(Run::front));
                let mut done = done.map(|index| self.perform(index)).count();
                if done == 0 {
                    let Some(index) = self.steal(own) else { break };
                    self.perform(index);
                    done = 1;
                }
                self.count_off(done);
            }
        }
    }

    fn steal(&self, own: usize) -> Option<usize> {
        let seats = &self.seats[..self.seats_in_use.load(Relaxed)];
        let (before, after) = seats.split_at(own.min(seats.len()));
        after.iter().chain(before).find_map(|seat| seat.claim(Run::back))
    }

    /// The job of a task that this thread has claimed, and not yet counted off.
    fn job(&self) -> Job {
        // SAFETY: the job is not written while a task is unfinished.
        unsafe { *self.job.get() }.expect("a task belongs to a job")
    }

    fn perform(&self, index: usize) {
        let (Job { task, mode, .. }, phase) = (self.job(), self.phase.load(Relaxed));
        let failure = match catch_unwind(AssertUnwindSafe(|| mode.scope(|| task(phase, index)))) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => Failure::Error(error),
            Err(panic) => Failure::Panic(panic),
        };
        let mut first = lock(&self.failure);
        if first.as_ref().is_none_or(|&(other, _)| index < other) {
            *first = Some((index, failure));
        }
        self.failed.store(true, Relaxed);
    }

    /// Whoever counts off the last task deals the next phase, or ends the job.
    fn count_off(&self, done: usize) {
        let (Job { phases, tasks, .. }, next) = (self.job(), self.phase.load(Relaxed) + 1);
        if self.unfinished.fetch_sub(done, AcqRel) > done {
            return;
        }
        if next < phases && !self.failed.load(Relaxed) {
            self.deal(next, tasks);
        } else {
            self.seats[0].give(Run::DISMISSED);
        }
    }
}

/// The tasks `first..end` that are left of a run, in one word.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Run(u64);

impl Run {
    const EMPTY: Self = Self::new(0, 0);
    const DISMISSED: Self = Self::new(u32::MAX, u32::MAX);

    const fn new(first: u32, end: u32) -> Self {
        Self((first as u64) << 32 | end as u64)
    }

    fn bounds(self) -> Option<(u32, u32)> {
        let (first, end) = ((self.0 >> 32) as u32, self.0 as u32);
        (first < end).then_some((first, end))
    }

    /// The first task, and the rest of the run.
    fn front(self) -> Option<(u32, Self)> {
        self.bounds().map(|(first, end)| (first, Self::new(first + 1, end)))
    }

    /// The last task, and the rest of the run.
    fn back(self) -> Option<(u32, Self)> {
        self.bounds().map(|(first, end)| (end - 1, Self::new(first, end - 1)))
    }
}

/// Where one thread gets its tasks. It has its cache lines to itself.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    run: AtomicU64,
    asleep: AtomicBool,
    sleep: Mutex<()>,
    alarm: Condvar,
}

impl Seat {
    fn give(&self, run: Run) {
        // With the two accesses in `wait`: either the sleeper sees the run, or this sees it asleep.
        self.run.store(run.0, SeqCst);
        if self.asleep.load(SeqCst) && self.asleep.swap(false, SeqCst) {
            drop(lock(&self.sleep));
            self.alarm.notify_one();
        }
    }

    fn claim(&self, split: fn(Run) -> Option<(u32, Run)>) -> Option<usize> {
        let rest = |run| split(Run(run)).map(|(_, rest)| rest.0);
        let run = self.run.fetch_update(Acquire, Relaxed, rest).ok()?;
        split(Run(run)).map(|(index, _)| index as usize)
    }

    /// Waits for tasks or for the dismissal.
    fn wait(&self) -> Run {
        let news = || {
            let run = Run(self.run.load(SeqCst));
            (run == Run::DISMISSED || run.bounds().is_some()).then_some(run)
        };
        let mut start = None;
        loop {
            for _ in 0..32 {
                match news() {
                    Some(run) => return run,
                    None => spin_loop(),
                }
            }
            if start.get_or_insert_with(Instant::now).elapsed() > SPIN {
                let guard = lock(&self.sleep);
                self.asleep.store(true, SeqCst);
                if news().is_none() {
                    drop(self.alarm.wait(guard));
                }
                self.asleep.store(false, Relaxed);
                // Others may have taken the tasks by now. More are likely to come, so spin anew.
                start = None;
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn each_task_runs_once_and_after_all_of_the_phase_before() {
        for threads in [1, 2, 3, 8] {
            let mut team = Team::new("test", threads).unwrap();
            for tasks in [0, 1, 2, 5, 33] {
                let counts = Vec::from_iter((0..tasks).map(|_| AtomicUsize::new(0)));
                let task = |phase, index: usize| {
                    assert!(counts.iter().all(|count| count.load(Relaxed) >= phase));
                    assert_eq!(counts[index].fetch_add(1, Relaxed), phase);
                    Ok(())
                };
                team.run_phases(2000, tasks, &task, &mut || ()).unwrap();
                assert!(counts.iter().all(|count| count.load(Relaxed) == 2000));
            }
        }
    }

    #[test]
    fn sleeping_workers_wake_and_work_at_once() {
        let mut team = Team::new("test", 3).unwrap();
        for pause in [Duration::ZERO, SPIN, 100 * SPIN] {
            thread::sleep(pause);
            let (all_started, threads) = (Barrier::new(3), Mutex::new(HashSet::new()));
            let task = |_| {
                all_started.wait();
                lock(&threads).insert(thread::current().id());
                Ok(())
            };
            team.run(3, &task).unwrap();
            assert_eq!(lock(&threads).len(), 3);
        }
    }

    #[test]
    fn workers_go_through_all_phases_while_the_caller_is_busy() {
        let done = AtomicUsize::new(0);
        let task = |_, _| {
            done.fetch_add(1, Relaxed);
            Ok(())
        };
        let mut meanwhile = || {
            while done.load(Relaxed) < 4 * 50 {
                thread::yield_now();
            }
        };
        Team::new("test", 2).unwrap().run_phases(50, 4, &task, &mut meanwhile).unwrap();
    }

    #[test]
    fn the_first_failure_reaches_the_caller_and_the_team_goes_on() {
        for threads in [1, 3] {
            let mut team = Team::new("test", threads).unwrap();
            let fails = |phase, index| {
                assert!(phase <= 1);
                if phase == 1 && index >= 4 {
                    Err(Error::out_of_memory::<u8>(index))
                } else {
                    Ok(())
                }
            };
            let outcome = team.run_phases(3, 9, &fails, &mut || ());
            assert!(matches!(outcome, Err(Error::OutOfMemory { bytes: 4 })));
            let panics = |index| if index == 8 { panic!("expected by the test") } else { Ok(()) };
            assert!(catch_unwind(AssertUnwindSafe(|| team.run(9, &panics))).is_err());
            let mut items = [0; 9];
            team.for_each(&mut items, |index, item| Ok(*item = index), &mut || ()).unwrap();
            assert!(items.into_iter().eq(0..9));
        }
    }
}
