//! The sigmoid table, the generator and the search against their definitions.

use std::ptr::null_mut;

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;
use lanekit::ffi::word2vec::{bisect_left, random_int32, w2v_exp_table};

use super::model::{draw, sigmoid};
use crate::support::{Guarded, Placement, assert_accepted, assert_refused};

pub fn exp_table() -> &'static [f32] {
    unsafe { std::slice::from_raw_parts(w2v_exp_table(), 1000) }
}

#[test]
fn the_sigmoid_table_is_exact() {
    assert_eq!(exp_table(), Vec::from_iter((0..1000).map(sigmoid)));
}

#[test]
fn a_draw_does_not_mask_the_first_state() {
    for start in [0, 1 << 16, (1 << 48) - 1, 1 << 48, u64::MAX] {
        let (mut got, mut want) = (start, start);
        assert_eq!(unsafe { random_int32(&mut got) }, draw(&mut want));
        assert_eq!(got, want);
    }
}

#[test]
fn the_search_finds_the_first_of_equal_entries_in_any_range() {
    let table = Guarded::new(&[0, 2, 2, 2, 5, 1 << 31, u32::MAX, u32::MAX], Placement::End);
    for x in [0, 1, 2, 3, 5, 1 << 31, u32::MAX.into(), 1 << 32, (1 << 32) + 2, u64::MAX] {
        for (lo, hi) in (0..=8).flat_map(|lo| (0..=8).map(move |hi| (lo, hi))) {
            let want = (lo..hi).find(|&p| u64::from(table[p as usize]) >= x).unwrap_or(hi.max(lo));
            assert_eq!(unsafe { bisect_left(table.ptr(), x, lo, hi) }, want, "{x} in {lo}..{hi}");
        }
    }
    assert_accepted();
}

#[test]
fn null_pointers_are_refused() {
    assert_eq!(unsafe { random_int32(null_mut()) }, 0);
    assert_refused(LK_INVALID_ARGUMENT, "`next_random`");
    assert_eq!(unsafe { bisect_left(null_mut(), 1, 2, 5) }, 0);
    assert_refused(LK_INVALID_ARGUMENT, "`a`");
}
