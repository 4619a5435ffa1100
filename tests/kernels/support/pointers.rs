//! Refusals of pointers that no array can have.

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;

use super::{Array, Placement, assert_accepted, assert_refused, floats};

/// Hands `call` a pointer to 64 floats for each of `names`, and asserts that it takes them. With
/// each in turn NULL or misaligned, it must name that argument and write nothing.
#[track_caller]
pub fn check_pointers<const N: usize>(names: [&str; N], call: impl Fn([*mut f32; N])) {
    let arrays = || names.map(|_| Array::new(floats(1, 64), Placement::End));
    call(arrays().each_ref().map(Array::ptr));
    assert_accepted();
    for (index, name) in names.into_iter().enumerate() {
        for (spoil, value) in
            [(Array::pass_null as fn(&mut _), "NULL"), (Array::pass_misaligned, "0x")]
        {
            let mut arrays = arrays();
            spoil(&mut arrays[index]);
            call(arrays.each_ref().map(Array::ptr));
            assert_refused(LK_INVALID_ARGUMENT, &format!("`{name}` is {value}"));
            assert!(arrays.iter().all(Array::is_untouched), "a bad `{name}` let it write");
        }
    }
}

/// Hands `call` a pointer to 64 floats for all its arrays, and asserts that it is refused with
/// `words` and writes nothing.
#[track_caller]
pub fn check_refusal(words: &str, call: impl FnOnce(*mut f32)) {
    let array = Array::new(floats(1, 64), Placement::End);
    call(array.ptr());
    assert_refused(LK_INVALID_ARGUMENT, words);
    assert!(array.is_untouched(), "{words}: it wrote");
}
