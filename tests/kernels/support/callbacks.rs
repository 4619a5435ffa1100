//! The caller's side of a callback. A panic cannot leave one, so it notes a breach of the contract,
//! which fails the test when it is dropped.

use std::ffi::c_void;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

/// Watches the calls of one callback.
pub struct Witness {
    caller: ThreadId,
    breach: Option<&'static str>,
}

impl Witness {
    pub fn new() -> Self {
        Self { caller: thread::current().id(), breach: None }
    }

    /// Notes a call, which is the `breach` unless it is `in_order`.
    pub fn call(&mut self, in_order: bool, breach: &'static str) {
        let elsewhere = thread::current().id() != self.caller;
        let now = elsewhere.then_some("a call on another thread").or((!in_order).then_some(breach));
        self.breach = self.breach.or(now);
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        assert!(self.breach.is_none() || thread::panicking(), "{:?}", self.breach);
    }
}

struct Hearing<'a, Report> {
    answer: Box<dyn FnMut(&Report) -> i32 + 'a>,
    reports: Vec<Report>,
    cancelled: bool,
    witness: Witness,
}

type ProgressFn<Report> = Option<unsafe extern "C" fn(*mut c_void, *const Report) -> i32>;

/// Keeps the reports of progress, and answers each.
pub struct Listener<'a, Report>(Mutex<Hearing<'a, Report>>);

impl<'a, Report: Copy> Listener<'a, Report> {
    pub fn new(answer: impl FnMut(&Report) -> i32 + 'a) -> Self {
        let (answer, witness) = (Box::new(answer), Witness::new());
        Self(Mutex::new(Hearing { answer, reports: vec![], cancelled: false, witness }))
    }

    /// The function and the context that report to this listener, which must stay where it is.
    pub fn callback(&self) -> (ProgressFn<Report>, *mut c_void) {
        (Some(Self::hear), (&raw const *self).cast_mut().cast())
    }

    /// The reports since the last time. After a cancellation, only this makes it expect more.
    pub fn take(&self) -> Vec<Report> {
        let mut hearing = self.0.lock().unwrap();
        hearing.cancelled = false;
        std::mem::take(&mut hearing.reports)
    }

    unsafe extern "C" fn hear(context: *mut c_void, report: *const Report) -> i32 {
        let (listener, report) = unsafe { (&*context.cast::<Self>(), *report) };
        let hearing = &mut *listener.0.lock().unwrap();
        hearing.witness.call(!hearing.cancelled, "a report after the cancellation");
        hearing.reports.push(report);
        let answer = (hearing.answer)(&report);
        hearing.cancelled |= answer != 0;
        answer
    }
}
