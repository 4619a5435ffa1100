//! Lets one call at a time train a matrix of weights.
//!
//! Several threads of a program may train one model, and two models may share an array. So calls
//! queue by the addresses of their weights, and take their turns in the order of their arrival.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, fence};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;
use std::{process, thread};

use lanekit::{Error, Result};
use pyo3::prelude::*;

use super::pinned::overlap;

/// How often a call that waits looks whether its turn has come. A batch takes milliseconds.
const POLL: Duration = Duration::from_micros(200);

/// It is locked only with the GIL held, and so never at the moment of Python's `fork`.
static QUEUE: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

struct Entry {
    matrices: Vec<Range<usize>>,
    /// A child of `fork` inherits the entries of threads that it does not have.
    process: u32,
    claim: Weak<()>,
}

/// A place in the queue, until it is dropped.
pub struct Claim {
    _alive: Arc<()>,
    /// The earlier claims on any of the same bytes.
    earlier: Vec<Weak<()>>,
}

impl Claim {
    pub fn new(_: Python, matrices: Vec<Range<usize>>) -> Self {
        let (alive, process) = (Arc::new(()), process::id());
        let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
        queue.retain(|entry| entry.process == process && entry.claim.strong_count() > 0);
        let is_rival = |entry: &&Entry| {
            entry.matrices.iter().any(|theirs| matrices.iter().any(|ours| overlap(ours, theirs)))
        };
        let earlier = queue.iter().filter(is_rival).map(|entry| entry.claim.clone()).collect();
        queue.push(Entry { matrices, process, claim: Arc::downgrade(&alive) });
        Self { _alive: alive, earlier }
    }

    /// Waits for the turn and runs `train`, unless `stopped` is set first. Release the GIL for it.
    pub fn run<R>(self, stopped: &AtomicBool, train: impl FnOnce() -> Result<R>) -> Result<R> {
        while self.earlier.iter().any(|claim| claim.strong_count() > 0) {
            if stopped.load(Relaxed) {
                return Err(Error::Cancelled);
            }
            thread::sleep(POLL);
        }
        // Dropping an `Arc` is a release, so this shows the weights as the earlier calls left them.
        fence(Acquire);
        train()
    }
}
