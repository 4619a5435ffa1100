//! Bad arguments.

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;

use super::call::{Call, Data};
use super::model::check;
use super::routines::{INDICES, Kind, ROUTINES, Routine, named, of_kind};
use crate::support::{Array, Placement, assert_refused, each_backend, last_error};

/// Asserts that a call on `len` elements, once spoilt, is refused with `words` and writes nothing.
#[track_caller]
fn refuse(routine: &'static Routine, len: usize, words: &str, spoil: impl FnOnce(&mut Call)) {
    let mut call = Call::new(routine, len, Data::Random, Placement::End);
    spoil(&mut call);
    assert!(call.attempt().is_none_or(f32::is_nan), "{call}: {words}");
    assert_refused(LK_INVALID_ARGUMENT, words);
    assert!(last_error().starts_with(&format!("{}:", routine.name)), "{call}: {}", last_error());
    assert!(call.arrays.values().all(Array::is_untouched), "{call}: {words}");
}

#[test]
fn a_negative_count() {
    each_backend(|_| {
        for routine in &ROUTINES {
            let counts = ["c", "cidx", "crow", "ccol", "cfltRow", "iposMin"];
            for name in routine.among(&counts[usize::from(routine.takes("cidx"))..]) {
                for count in [-1, i32::MIN] {
                    refuse(routine, 9, &format!("`{name}` is {count}"), |call| {
                        call.set(name, count)
                    });
                }
            }
        }
    });
}

#[test]
fn a_null_or_misaligned_pointer() {
    each_backend(|_| {
        for (routine, len) in ROUTINES.iter().flat_map(|it| [1, 16, 100].map(|len| (it, len))) {
            for name in [routine.arrays(), routine.among(&INDICES)].concat() {
                refuse(routine, len, &format!("`{name}` is NULL"), |call| call.pass_null(name));
                refuse(routine, len, &format!("`{name}` is 0x"), |call| {
                    match call.arrays.get_mut(name) {
                        Some(array) => array.pass_misaligned(),
                        None => call.indices.pass_misaligned(),
                    }
                });
            }
        }
    });
}

#[test]
fn a_negative_index_at_any_position() {
    each_backend(|_| {
        for routine in of_kind(Kind::Sparse) {
            for len in [1, 3, 7, 14, 16, 77] {
                for at in 0..len {
                    let index = [-1, i32::MIN][at % 2];
                    let words = format!("`idx[{at}]` is {index}");
                    refuse(routine, len, &words, |call| call.indices.set(at, index));
                }
            }
        }
    });
}

#[test]
fn a_position_outside_the_row() {
    each_backend(|_| {
        // Two rows of 43 columns from 29 on, and 22 positions after two that do not count.
        for at in 2..24 {
            for position in [28, 29 + 43, -1, i32::MIN, i32::MAX] {
                let words = format!("`pos[{at}]` is {position}");
                refuse(named("MatMulP"), 43, &words, |call| call.indices.set(at, position));
            }
        }
        // In 32 bits, the difference would wrap around to column 1.
        refuse(named("MatMulP"), 43, "`pos[2]`", |call| {
            call.set("posMin", i32::MAX);
            call.indices.edit(|pos| pos.fill(i32::MIN));
        });
    });
}

#[test]
fn rows_that_are_empty_or_overlap() {
    each_backend(|_| {
        let routine = named("ZeroMatrixItemsCore");
        refuse(routine, 7, "`ccol` is 0", |call| call.set("ccol", 0));
        refuse(routine, 7, "`cfltRow` is 2", |call| call.set("cfltRow", 2));
    });
}

#[test]
fn unused_arguments_are_not_judged() {
    each_backend(|isa| {
        for routine in ["ZeroItemsU", "ZeroMatrixItemsCore"].map(named) {
            for (len, unused) in [(9, &["c"][..]), (0, &["c", "ccol", "cfltRow"])] {
                let mut call = Call::new(routine, len, Data::Random, Placement::End);
                routine.among(unused).into_iter().for_each(|name| call.set(name, -1));
                check(&call, isa);
            }
        }
    });
}
