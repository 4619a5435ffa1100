//! Sparse indices in any order, and far from the start.

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;

use super::call::{Call, Data};
use super::model::check;
use super::routines::{Kind, named, of_kind};
use crate::support::{Array, Placement, assert_refused, each_backend};

#[test]
fn indices_may_rise_fall_and_repeat() {
    each_backend(|isa| {
        for routine in of_kind(Kind::Sparse) {
            for len in (1..=20).chain([35, 70]) {
                let mut call = Call::new(routine, len, Data::Integers, Placement::End);
                let rising = Vec::from_iter(0..len as i32);
                let mut orders = vec![rising.clone(), rising.iter().rev().copied().collect()];
                let periods = [1, 2, 3, 4, 8, 16];
                orders.extend(periods.map(|period| rising.iter().map(|i| i % period).collect()));
                // One repeat among indices that otherwise rise, as a test for rising must notice.
                for at in 1..len {
                    orders.push(rising.iter().map(|&i| i - i32::from(i == at as i32)).collect());
                }
                for order in orders {
                    call.indices.edit(|indices| indices.copy_from_slice(&order));
                    check(&call, format_args!("{isa}, {order:?}"));
                    call.undo();
                }
            }
        }
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn offsets_do_not_wrap_at_32_bits() {
    each_backend(|isa| {
        for routine in of_kind(Kind::Sparse) {
            for len in [1, 14, 37, 200] {
                let [near, mut far] =
                    [(); 2].map(|()| Call::new(routine, len, Data::Random, Placement::End));
                let [columns, stride] =
                    ["ccol", "cfltRow"].map(|name| *far.scalars.get(name).unwrap_or(&1.0) as i32);
                let rows = (i32::MAX - far.indices.iter().max().unwrap()) / columns;
                far.indices.edit(|indices| indices.iter_mut().for_each(|p| *p += rows * columns));
                for name in routine.among(&["dense", "dst", "v", "w"]) {
                    far.array(name).pass_as_tail(rows as usize * stride as usize);
                }
                assert_eq!(far.outcome(), near.outcome(), "{far} on {isa}");
            }
        }
    });
}

/// A division by way of a reciprocal goes wrong first at the ends of the last rows.
#[test]
#[cfg(target_pointer_width = "64")]
fn an_index_finds_its_row_at_any_width() {
    let widths = (1..=40).chain([641, 65_535, 65_537, (1 << 24) + 1, (1 << 30) - 1, i32::MAX - 3]);
    each_backend(|isa| {
        let mut call = Call::new(named("ZeroMatrixItemsCore"), 19, Data::Random, Placement::End);
        for columns in widths.clone() {
            for row in [1, i32::MAX / columns] {
                // The last element of one row, three of padding, and the first of the next.
                let start = row * columns;
                call.set("ccol", columns);
                call.set("cfltRow", columns + 3);
                call.indices.edit(|all| (0..).zip(all).for_each(|(i, p)| *p = start - i % 2));
                call.arrays.insert("dst", Array::new([7.0; 5], Placement::End));
                call.array("dst").pass_as_tail(row as usize * (columns as usize + 3) - 4);
                call.run();
                assert_eq!(
                    *call.arrays["dst"],
                    [0.0, 7.0, 7.0, 7.0, 0.0],
                    "{call} on {isa}, {row}"
                );
            }
        }
    });
}

#[test]
#[cfg(target_pointer_width = "64")]
fn rows_that_are_nearly_all_padding_work_up_to_the_longest_array() {
    let mut call = Call::new(named("ZeroMatrixItemsCore"), 3, Data::Random, Placement::End);
    call.set("ccol", 1);
    call.set("cfltRow", i32::MAX);
    call.indices.edit(|all| all.fill(2));
    call.arrays.insert("dst", Array::new([7.0; 2], Placement::End));
    call.array("dst").pass_as_tail(2 * i32::MAX as usize);
    call.run();
    assert_eq!(*call.arrays["dst"], [0.0, 7.0]);

    call.indices.set(1, i32::MAX);
    call.attempt();
    assert_refused(LK_INVALID_ARGUMENT, "`dst` is of size");
}
