//! The products of a matrix and a vector.

use lanekit::ffi::mlnet::MatMulP;

use super::call::{Call, Data};
use super::model::check;
use super::routines::{Kind, named, of_kind};
use crate::support::{Placement, assert_accepted, each_backend};

#[test]
fn any_shape_keeps_to_its_exact_size_and_ignores_the_old_result() {
    let extents = (0..=9).chain([12, 15, 16, 17, 23, 32, 33, 47, 70, 100, 133]);
    let grid = extents.clone().flat_map(|rows| extents.clone().map(move |columns| [rows, columns]));
    let shapes = Vec::from_iter(grid.chain([[19, 2100], [2100, 19], [301, 270]]));
    each_backend(|isa| {
        for routine in of_kind(Kind::Matrix) {
            for &shape in &shapes {
                for (data, placement) in
                    [(Data::Integers, Placement::End), (Data::Random, Placement::Start(0))]
                {
                    let mut call = Call::matrix(routine, shape, data, placement);
                    call.fill("dst", |_, _| f32::NAN);
                    check(&call, format_args!("{isa}, {data:?}"));
                }
            }
        }
    });
}

#[test]
fn many_rows_give_the_same_bits_at_any_address() {
    each_backend(|isa| {
        for routine in of_kind(Kind::Matrix) {
            for shape in [[37, 64], [64, 37], [100, 100]] {
                let call = |placement| Call::matrix(routine, shape, Data::Random, placement);
                let want = call(Placement::End).outcome();
                for moved in (0..16).map(Placement::Start) {
                    assert!(call(moved).outcome() == want, "{} on {isa}", call(moved));
                }
            }
        }
    });
}

#[test]
fn an_empty_sum_is_zero_and_reads_nothing() {
    each_backend(|isa| {
        let empty = of_kind(Kind::Matrix)
            .map(|routine| Call::matrix(routine, [19, 0], Data::Random, Placement::End));
        let unlisted = [2, 1, -1].map(|limit| {
            let mut call = Call::matrix(named("MatMulP"), [19, 8], Data::Random, Placement::End);
            call.set("iposMin", 2);
            call.set("iposLim", limit);
            call
        });
        for mut call in empty.chain(unlisted) {
            ["mat", "src", "pos"].into_iter().for_each(|name| call.pass_null(name));
            check(&call, isa);
        }
    });
}

#[test]
fn unlisted_columns_may_hold_anything() {
    each_backend(|isa| {
        for shape @ [_, columns] in [[1, 5], [6, 16], [21, 37], [40, 100]] {
            for (step, first) in [(1, 0), (2, -50), (3, i32::MIN), (7, i32::MAX - 100)] {
                let mut call = Call::matrix(named("MatMulP"), shape, Data::Random, Placement::End);
                // A rising list, with positions outside the row after its end too.
                let count = (call.indices.len() - 1).min(columns / step);
                let column = |t: usize| if t < count { (t * step) as i32 } else { 100 };
                call.indices.edit(|pos| (0..).zip(pos).for_each(|(t, p)| *p = first + column(t)));
                call.set("posMin", first);
                call.set("iposMin", 0);
                call.set("iposLim", count as i32);
                let listed = |k: usize| k.is_multiple_of(step) && k / step < count;
                for name in ["mat", "src"] {
                    call.fill(name, |at, x| if listed(at % columns) { x } else { f32::NAN });
                }
                check(&call, isa);
                assert!(call.arrays["dst"].iter().all(|x| x.is_finite()), "{call} on {isa}");
            }
        }
    });
}

/// Of each row, only the first page exists.
#[test]
#[cfg(target_pointer_width = "64")]
fn row_offsets_do_not_wrap_at_32_bits_in_a_large_matrix() {
    const ROWS: usize = 19;
    const COLUMNS: usize = 1 << 29;
    let (bytes, flags) = (4 * ROWS * COLUMNS, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let mapping = unsafe { libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0) };
    assert_ne!(mapping, libc::MAP_FAILED);
    let mat = mapping.cast::<f32>();
    for row in 0..ROWS {
        unsafe {
            let start = mat.add(row * COLUMNS);
            assert_eq!(libc::mprotect(start.cast(), 16, libc::PROT_READ | libc::PROT_WRITE), 0);
            start.cast::<[f32; 4]>().write([7.0, row as f32, 7.0, 1.0]);
        }
    }
    each_backend(|isa| {
        let (pos, src, mut dst) = ([1, 3], [7.0, 2.0, 7.0, 0.5], [7.0; ROWS]);
        let [rows, columns] = [ROWS, COLUMNS].map(|extent| extent as i32);
        unsafe {
            MatMulP(mat, pos.as_ptr(), src.as_ptr(), 0, 0, 2, dst.as_mut_ptr(), rows, columns)
        };
        assert_accepted();
        assert_eq!(dst, std::array::from_fn(|row| 2.0 * row as f32 + 0.5), "{isa}");
    });
    unsafe { libc::munmap(mapping, bytes) };
}
