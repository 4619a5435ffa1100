//! The scratch of a call on many threads. The hosts check that it does not grow with the context.

use lanekit::internals::{force_num_threads, force_sharing};

use super::{Attention, Shape};
use crate::support::heap::*;
use crate::support::tensor::*;
use crate::support::*;

/// The heads are just too few for the threads to take whole bands, so the calling thread holds the
/// sums of a wave of blocks for all of them.
#[test]
fn scratch_grows_no_faster_than_the_threads() {
    let _settings = lock_settings();
    for threads in [4, 8] {
        force_num_threads(threads.try_into().unwrap());
        let heads = [4 * threads as i64 - 1; 2];
        let call = Attention::dense(Shape { heads, queries: 95, keys: 129, sizes: [1, 128] });
        let out = call.output(Dtype::F32, Arrangement::IMPLICIT);
        let shared = || force_sharing(|| peak_bytes(|| assert_ok(call.status(&out))));
        // Starting the workers needs room of its own.
        shared();
        let (bytes, busy) = on_a_new_thread(shared);
        assert!(busy == threads && bytes < threads * 650_000, "{bytes} bytes on {busy} threads");
    }
}
