//! An allocator that counts, for each thread, what the program and the library ask of it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Display;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn counted(pointer: *mut u8, layout: Layout) -> *mut u8 {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
    if !pointer.is_null() {
        HELD.set(HELD.get() + layout.size() as isize);
        // The library hands that much straight back, untouched.
        if layout.size() != lanekit::internals::HEADROOM {
            PEAK.set(PEAK.get().max(HELD.get()));
        }
    }
    pointer
}

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc(layout) }, layout)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc_zeroed(layout) }, layout)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that this thread has allocated, less those that it has freed.
pub fn held_bytes() -> isize {
    HELD.get()
}

/// The most bytes that `work` holds at once.
pub fn peak_bytes(work: impl FnOnce()) -> usize {
    let before = HELD.get();
    PEAK.set(before);
    work();
    (PEAK.get() - before) as usize
}

/// Runs `work` where the library has no scratch yet.
pub fn on_a_new_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

/// Asserts that `call` takes under 2 MB on a thread that has no scratch yet.
#[track_caller]
pub fn assert_small_scratch(what: impl Display, call: impl FnOnce() + Send) {
    let bytes = on_a_new_thread(|| peak_bytes(call));
    assert!(bytes < 2_000_000, "{what} takes {bytes} bytes");
}

/// Asserts that `calls` allocates nothing the second time.
#[track_caller]
pub fn assert_no_allocation_once_warm(mut calls: impl FnMut()) {
    calls();
    let before = ALLOCATIONS.get();
    calls();
    assert_eq!(ALLOCATIONS.get() - before, 0);
    super::assert_accepted();
}

#[test]
fn the_counters_see_an_allocation() {
    let (allocations, held) = (ALLOCATIONS.get(), held_bytes());
    let peak = peak_bytes(|| {
        let memory = std::hint::black_box(Box::new([1u8; 100]));
        assert_eq!(held_bytes() - held, 100);
        drop(memory);
    });
    assert_eq!((ALLOCATIONS.get() - allocations, held_bytes() - held, peak), (1, 0, 100));
}
