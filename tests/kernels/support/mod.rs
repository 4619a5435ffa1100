//! Back ends, seeded input and assertions.

pub mod activation;
mod array;
mod callbacks;
mod guarded;
pub mod heap;
mod options;
mod pointers;
mod stored;
pub mod tensor;
mod text;

use std::ffi::CStr;
use std::fmt::{Debug, Display};
use std::num::NonZero;
use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};

pub use array::Array;
pub use callbacks::{Listener, Witness};
pub use guarded::{Guarded, Optional, Placement, placements};
use lanekit::ffi::lanekit::{
    LK_INVALID_ARGUMENT, LK_OK, LkStatus, lk_isa, lk_last_error, lk_take_status,
};
use lanekit::ffi::simd::{SimdFalse, SimdGetFastMode, SimdSetFastMode, SimdTrue};
use lanekit::internals::{force_cache_bytes, force_level, force_num_threads, force_sharing};
pub use options::{check_options_can_grow, default_options};
pub use pointers::{check_pointers, check_refusal};
use proptest::test_runner::{Config, RngSeed};
pub use stored::{Stored, Type, apart_and_in_place, widened};
pub use text::{TextFile, c_path, check_unusable_files, filled_pipe, gzipped, respellings};

use crate::common::levels;

/// The unit roundoff of `f32`.
pub const U: f64 = 1.0 / (1 << 24) as f64;

/// Caches for `force_cache_bytes` that small arrays exceed.
pub const TINY_CACHES: [usize; 3] = [1 << 10, 8 << 10, 64 << 10];

/// Takes the process-wide settings for the calling test, and starts it on one thread, with the
/// machine's own caches.
pub fn lock_settings() -> MutexGuard<'static, ()> {
    static SETTINGS: Mutex<()> = Mutex::new(());
    let guard = SETTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    force_num_threads(NonZero::<usize>::MIN);
    force_cache_bytes([0; 3]);
    guard
}

/// Runs `test` on each back end to test, and hands it the back end's name.
pub fn each_backend(mut test: impl FnMut(&str)) {
    let _settings = lock_settings();
    for level in levels() {
        force_level(level);
        assert_eq!(unsafe { CStr::from_ptr(lk_isa()) }, level.name());
        test(level.name().to_str().unwrap());
    }
}

/// Runs `work` with subnormals flushed to zero, and asserts that it leaves that mode alone.
pub fn in_fast_mode<T>(work: impl FnOnce() -> T) -> T {
    SimdSetFastMode(SimdTrue);
    let (result, mode) = (work(), SimdGetFastMode());
    SimdSetFastMode(SimdFalse);
    assert_eq!(mode, SimdTrue);
    result
}

/// Asserts that `run` has the same bits on 1, 2, 3 and 5 threads. The caller holds the settings.
#[track_caller]
pub fn assert_same_on_any_threads(what: impl Display, mut run: impl FnMut() -> Vec<f32>) {
    force_num_threads(NonZero::<usize>::MIN);
    let serial = run();
    for threads in [2, 3, 5] {
        force_num_threads(NonZero::new(threads).unwrap());
        assert_same_bits(&run(), &serial, format_args!("{what} on {threads} threads"));
    }
    force_num_threads(NonZero::<usize>::MIN);
}

/// The same for calls that are too small for threads, which are made to use them anyway.
#[track_caller]
pub fn assert_same_when_shared(what: impl Display, mut run: impl FnMut() -> Vec<f32>) {
    let mut most = 1;
    assert_same_on_any_threads(&what, || {
        let (results, busy) = force_sharing(&mut run);
        most = most.max(busy);
        results
    });
    assert!(most > 1, "{what} stays on one thread");
}

/// Whether a back end has a fused multiply-add.
pub fn is_fused(backend: &str) -> bool {
    matches!(backend, "avx512" | "avx2" | "neon")
}

/// The settings of a property test, whose cases are the same on every run. An emulator takes
/// only the first `LANEKIT_TEST_CASES`.
pub fn seeded(cases: u32) -> Config {
    let most = std::env::var("LANEKIT_TEST_CASES").map_or(cases, |most| most.parse().unwrap());
    let cases = cases.min(most);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `len` floats between -1 and 1 that depend on `seed` alone, in every release.
pub fn floats(seed: u64, len: usize) -> Vec<f32> {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let next = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    std::iter::repeat_with(next).take(len).collect()
}

/// [`floats`] between `centre - radius` and `centre + radius`.
pub fn floats_around(centre: f32, radius: f32, seed: u64, len: usize) -> Vec<f32> {
    floats(seed, len).into_iter().map(|x| centre + radius * x).collect()
}

/// The bits of each float, to compare results exactly.
pub fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// Asserts that two arrays have the same bits, or NaN at the same places.
#[track_caller]
pub fn assert_same_bits(got: &[f32], want: &[f32], what: impl Display) {
    assert_eq!(got.len(), want.len(), "{what}");
    for (at, (got, want)) in got.iter().zip(want).enumerate() {
        let same = got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan());
        assert!(same, "{what}, element {at}: {got:e}, not {want:e}");
    }
}

/// The calling thread's latest refusal.
pub fn last_error() -> String {
    unsafe { CStr::from_ptr(lk_last_error()) }.to_str().unwrap().to_owned()
}

/// Asserts that no call on this thread has been refused since the last check.
#[track_caller]
pub fn assert_accepted() {
    assert_eq!(lk_take_status(), LK_OK, "{}", last_error());
}

/// Asserts that the last call was refused with `status`, and that its message contains `words`.
#[track_caller]
pub fn assert_refused(status: LkStatus, words: &str) {
    let message = last_error();
    assert_eq!(lk_take_status(), status, "expected {words:?}, and the last message is {message:?}");
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The words that a refusal must contain, and the change to valid arguments that causes it.
pub type Fault<T> = (&'static str, fn(&mut T));

/// Asserts that a call returned `LK_OK`.
#[track_caller]
pub fn assert_ok(status: LkStatus) {
    assert_accepted();
    assert_eq!(status, LK_OK);
}

/// Asserts that a call returned `want`, and left it with a message that contains `words`.
#[track_caller]
pub fn assert_status(status: LkStatus, want: LkStatus, words: &str) {
    assert_refused(want, words);
    assert_eq!(status, want, "{words}");
}

/// [`assert_status`] for a bad argument.
#[track_caller]
pub fn assert_invalid(status: LkStatus, words: &str) {
    assert_status(status, LK_INVALID_ARGUMENT, words);
}

/// Asserts that `run` has one result, wherever its arrays lie.
#[track_caller]
pub fn assert_same_anywhere<T: PartialEq + Debug>(run: impl Fn(Placement) -> T) {
    let aligned = run(Placement::Start(0));
    for placement in [1, 4, 8, 15].map(Placement::Start) {
        assert_eq!(run(placement), aligned, "{placement:?}");
    }
}

/// Runs `work` on four threads that start together, and hands each its number.
pub fn concurrently(work: impl Fn(u64) + Sync) {
    let (start, work) = (&Barrier::new(4), &work);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                start.wait();
                work(thread);
                assert_accepted();
            });
        }
    });
}
