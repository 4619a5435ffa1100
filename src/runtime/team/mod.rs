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
//! unless it is in the middle of a task. If the caller forks during its own serial work, the job
//! ends first, so that no task is: see [`fork`].

mod board;
mod fork;
mod places;
mod seat;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use board::{Board, Failure, Job, PhasedTask};
pub use seat::SPIN;

use super::{Error, Result, TryGrow, require_headroom, threads};
use crate::isa::float_mode::FloatMode;
use crate::system::thread::Thread;

/// The calling thread and some workers, which end when this is dropped.
pub struct Team {
    name: &'static str,
    board: Arc<Board>,
    workers: Vec<Thread>,
}

impl Team {
    /// A team of up to `threads` threads, the caller included. It is smaller if the system has no
    /// more to give. Worker n is called `{name}-{n}`.
    pub fn new(name: &'static str, threads: usize) -> Result<Self> {
        let mut team = Self::with_capacity(name, threads)?;
        team.grow(threads);
        Ok(team)
    }

    /// The caller alone, in a team that can [grow](Self::grow) to that many threads.
    pub fn with_capacity(name: &'static str, threads: usize) -> Result<Self> {
        require_headroom()?;
        let board = Arc::new(Board::new(threads.max(1)));
        Ok(Self { name, board, workers: Vec::with_capacity(threads) })
    }

    /// The most threads that it can have.
    pub fn capacity(&self) -> usize {
        self.board.seats()
    }

    /// Starts workers until there are that many threads, or the system has no more to give.
    pub fn grow(&mut self, threads: usize) {
        let start = |seat: usize| {
            let board = self.board.clone();
            threads::start(format_args!("{}-{seat}", self.name), move || board.serve(seat))
        };
        self.workers.extend((self.threads()..threads.min(self.capacity())).map_while(start));
    }

    /// The number of threads, the caller included.
    pub fn threads(&self) -> usize {
        1 + self.workers.len()
    }

    /// Calls `task(0)` to `task(tasks - 1)`, and waits for them all.
    pub fn run(&mut self, tasks: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
        self.run_on(self.threads(), tasks, task)
    }

    /// [`Self::run`] on the first `threads` threads. The others stay asleep.
    pub fn run_on(
        &mut self,
        threads: usize,
        tasks: usize,
        task: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<()> {
        self.run_job(threads, [1, tasks], &move |_, index| task(index), None)
    }

    /// Calls `task` with each item and its index. See [`Self::run_phases`] for `meanwhile`.
    pub fn for_each<T: Send>(
        &mut self,
        items: &mut [T],
        task: impl Fn(usize, &mut T) -> Result<()> + Sync,
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<()> {
        struct Items<T>(*mut T);
        // SAFETY: each item goes to one thread.
        unsafe impl<T: Send> Sync for Items<T> {}

        let (len, items) = (items.len(), &Items(items.as_mut_ptr()));
        // SAFETY: each index below `len` comes once, and the slice is borrowed until all are done.
        let task = move |_, index| task(index, unsafe { &mut *{ items }.0.add(index) });
        self.run_phases(1, len, &task, meanwhile)
    }

    /// [`Self::for_each`] on the parts of some work that cannot fail.
    pub fn for_each_part<T: Send>(
        &mut self,
        mut parts: impl Iterator<Item = T>,
        work: impl Fn(&mut T) + Sync,
    ) -> Result<()> {
        let mut all = Vec::new();
        parts.try_for_each(|part| all.try_push(part))?;
        let task = |_, part: &mut T| {
            work(part);
            Ok(())
        };
        self.for_each(&mut all, task, None)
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
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<()> {
        self.run_job(self.threads(), [phases, tasks], task, meanwhile)
    }

    fn run_job(
        &mut self,
        threads: usize,
        [phases, tasks]: [usize; 2],
        task: PhasedTask,
        meanwhile: Option<&mut dyn FnMut()>,
    ) -> Result<()> {
        let threads = threads.min(self.threads());
        if threads <= 1 || phases == 0 || tasks == 0 {
            meanwhile.into_iter().for_each(|work| work());
            return (0..phases).try_for_each(|phase| (0..tasks).try_for_each(|at| task(phase, at)));
        }
        let (seats, mode) = (threads.min(tasks), FloatMode::current());
        let tasks = u32::try_from(tasks).expect("a phase has fewer than 2^32 tasks");
        // SAFETY: `&mut self` keeps other jobs out. Only the task's lifetime changes, and this
        // function neither returns nor unwinds before the job has finished.
        unsafe {
            let task = std::mem::transmute::<PhasedTask, PhasedTask<'static>>(task);
            self.board.start(Job { task, phases, tasks, seats, mode });
        }
        let mut own = Ok(());
        if let Some(meanwhile) = meanwhile {
            let process = std::process::id();
            own = catch_unwind(AssertUnwindSafe(|| fork::guard(&self.board, meanwhile)));
            // A callback has forked, and this is the child. It has no workers for the next job.
            if std::process::id() != process {
                self.workers.clear();
                let rule = "not return in a child of `fork` while several workers run";
                return Err(Error::invalid("callback", "in a new process", rule));
            }
        }
        match (own, self.board.finish()) {
            (Err(panic), _) | (_, Some(Failure::Panic(panic))) => resume_unwind(panic),
            (_, Some(Failure::Error(error))) => Err(error),
            (_, None) => Ok(()),
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        // Dropping the workers then waits for them.
        self.board.dismiss_workers();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::hint::black_box;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;
    use std::sync::{Barrier, Mutex};
    use std::thread;
    use std::time::Duration;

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
                team.run_phases(2000, tasks, &task, None).unwrap();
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
                threads.lock().unwrap().insert(thread::current().id());
                Ok(())
            };
            team.run(3, &task).unwrap();
            assert_eq!(threads.lock().unwrap().len(), 3);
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
        Team::new("test", 2).unwrap().run_phases(50, 4, &task, Some(&mut meanwhile)).unwrap();
    }

    #[test]
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn no_task_is_half_done_when_the_caller_forks() {
        for tasks in [1, 4] {
            let done = AtomicUsize::new(0);
            let task = |_, _| {
                thread::sleep(Duration::from_millis(10));
                done.fetch_add(1, Relaxed);
                Ok(())
            };
            let mut ending = -1;
            // SAFETY: the child only reads an atomic, and exits.
            let mut forks = || unsafe {
                match libc::fork() {
                    0 => libc::_exit(i32::from(done.load(Relaxed) != 2 * tasks)),
                    child => assert_eq!(libc::waitpid(child, &mut ending, 0), child),
                }
            };
            Team::new("test", 2).unwrap().run_phases(2, tasks, &task, Some(&mut forks)).unwrap();
            assert_eq!((ending, done.into_inner()), (0, 2 * tasks));
        }
    }

    #[test]
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    fn tasks_follow_the_callers_float_mode() {
        let (mut team, all_started) = (Team::new("test", 2).unwrap(), Barrier::new(2));
        for flush in [true, false, true, false] {
            let task = |_| {
                all_started.wait();
                let subnormal = black_box(f32::MIN_POSITIVE) * black_box(0.5);
                assert_eq!(black_box(subnormal).to_bits() == 0, flush);
                Ok(())
            };
            FloatMode::current().with_flushing(flush).scope(|| team.run(2, &task)).unwrap();
        }
    }

    /// A worker may still look for tasks of one job when the next, on fewer threads, is dealt.
    #[test]
    fn jobs_of_every_size_follow_each_other_while_the_team_grows() {
        let mut team = Team::with_capacity("test", 5).unwrap();
        for round in 0..20_000 {
            team.grow(round / 2000);
            let (threads, tasks, done) = (round % 7, round % 11, AtomicUsize::new(0));
            let task = |index: usize| {
                done.fetch_add(1 << index, Relaxed);
                Ok(())
            };
            team.run_on(threads, tasks, task).unwrap();
            assert_eq!(done.into_inner(), (1 << tasks) - 1);
        }
        assert_eq!(team.threads(), 5);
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
            let outcome = team.run_phases(3, 9, &fails, None);
            assert!(matches!(outcome, Err(Error::OutOfMemory { bytes: 4 })));
            let panics = |index| if index == 8 { panic!("expected by the test") } else { Ok(()) };
            assert!(catch_unwind(AssertUnwindSafe(|| team.run(9, &panics))).is_err());
            let mut items = [0; 9];
            let number = |index, item: &mut usize| {
                *item = index;
                Ok(())
            };
            team.for_each(&mut items, number, None).unwrap();
            assert!(items.into_iter().eq(0..9));
        }
    }
}
