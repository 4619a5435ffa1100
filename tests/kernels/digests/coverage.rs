//! No dense, attention, softmax or element-wise entry point is missing from the digests.

use std::cell::RefCell;
use std::collections::BTreeSet;

use lanekit::internals::listen_to_calls;

use crate::common::functions;

const HEADERS: [&str; 5] = [
    include_str!("../../../include/lanekit/simd.h"),
    include_str!("../../../include/lanekit/linear.h"),
    include_str!("../../../include/lanekit/attention.h"),
    include_str!("../../../include/lanekit/hpt.h"),
    include_str!("../../../include/lanekit/niutensor.h"),
];

/// How the names of the exports end that compute no array.
const NO_KERNELS: [&str; 18] = [
    "Align",
    "Alignment",
    "Allocate",
    "BufferSize",
    "CpuDesc",
    "FastMode",
    "Free",
    "GetDivDimIndex",
    "Info",
    "Release",
    "ThreadNumber",
    "Version",
    "_blocks_size",
    "_bytes",
    "_free",
    "_inputs",
    "_options_init",
    "_outputs",
];

thread_local! {
    static CALLED: RefCell<BTreeSet<String>> = RefCell::default();
}

/// Asserts that `run` calls each of the other exports on this thread.
pub fn assert_calls_every_kernel(run: impl FnOnce()) {
    listen_to_calls(|name| _ = CALLED.with_borrow_mut(|called| called.insert(name.into())));
    run();
    listen_to_calls(|_| ());
    let is_kernel = |name: &&str| !NO_KERNELS.iter().any(|ending| name.ends_with(ending));
    let (kernels, called) =
        (HEADERS.into_iter().flat_map(functions).filter(is_kernel), CALLED.take());
    let (covered, missing): (Vec<_>, Vec<_>) = kernels.partition(|&name| called.contains(name));
    assert!(missing.is_empty() && !covered.is_empty(), "no digest covers {missing:?}");
}
