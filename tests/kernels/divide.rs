//! NiuTensor's divisions.

use lanekit::ffi::lanekit::*;
use lanekit::ffi::niutensor::*;
use proptest::prelude::*;

use crate::common::vectors::{self, Case};
use crate::support::tensor::{Arrangement, Geometry, Strided, arrangements, count, faulty};
use crate::support::*;

/// An entry point with its integer argument.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Div(i32),
    DivMe(i32),
    DivDim(i32),
    DivAuto(i32),
}

impl Call {
    fn status(self, [a, b, c]: [LkTensor; 3], alpha: f32) -> LkStatus {
        unsafe {
            match self {
                Self::Div(axis) => nts_Div(&a, &b, &c, alpha, axis),
                Self::DivMe(axis) => nts_DivMe(&a, &b, alpha, axis),
                Self::DivDim(axis) => nts_DivDim(&a, &b, &c, axis, alpha),
                Self::DivAuto(axis) => nts_DivAuto(&a, &b, &c, alpha, axis),
            }
        }
    }

    #[track_caller]
    pub fn run(self, tensors: [&Strided; 3], alpha: f32) {
        assert_eq!(self.status(tensors.map(Strided::descriptor), alpha), LK_OK, "{}", last_error());
    }
}

/// Runs `call`, and checks c against the elements of a and b that `meet` names for each position.
#[track_caller]
fn check(call: Call, tensors: [&Strided; 3], alpha: f32, meet: impl Fn(usize) -> (usize, usize)) {
    let [a, b, old] = tensors.map(Strided::values);
    call.run(tensors, alpha);
    for (position, got) in tensors[2].values().into_iter().enumerate() {
        let (a, b) = (a[meet(position).0], b[meet(position).1]);
        if alpha == 0.0 {
            assert_eq!(
                got.to_bits(),
                (a / b).to_bits(),
                "element {position}: {a} / {b} is not {got}"
            );
        } else {
            let (quotient, kept) =
                (f64::from(a) / f64::from(b), f64::from(alpha) * f64::from(old[position]));
            let error = (f64::from(got) - (quotient + kept)).abs();
            assert!(error <= 4.0 * U * (quotient.abs() + kept.abs()), "element {position}: {got}");
        }
    }
}

fn random(seed: u64, shape: &[i64], arrangement: Arrangement) -> Strided {
    Strided::new(shape, arrangement, &floats(seed, count(shape)))
}

/// Without an `alpha`, the old output is NaN, which must have no effect.
fn output(shape: &[i64], arrangement: Arrangement, alpha: f32) -> Strided {
    if alpha == 0.0 {
        Strided::unwritten(shape, arrangement)
    } else {
        random(3, shape, arrangement)
    }
}

fn shapes() -> impl Strategy<Value = Vec<i64>> {
    prop_oneof![
        prop::collection::vec(1..7i64, 1..=4),
        prop::collection::vec(1..45i64, 1..=2),
        (1..4i64, 1..600i64).prop_map(|(a, b)| vec![a, b]),
        (1..200i64, 1..10i64).prop_map(|(a, b)| vec![a, b]),
    ]
}

fn layouts() -> impl Strategy<Value = [Arrangement; 3]> {
    let any =
        (arrangements(true), arrangements(true), arrangements(false)).prop_map(<[_; 3]>::from);
    let dense =
        placements().prop_map(|placement| [Arrangement { placement, ..Arrangement::ROW_MAJOR }; 3]);
    prop_oneof![3 => any, 1 => dense]
}

fn alphas() -> impl Strategy<Value = f32> {
    prop::sample::select(&[0.0, -0.0, 0.5, -3.0][..])
}

#[test]
fn recorded_vectors() {
    let tensor = |case: &Case, name: &str| {
        let shape: Vec<i64> =
            case.tensors[name].shape.iter().map(|&extent| extent as i64).collect();
        Strided::dense(&shape, &case.array(name))
    };
    let cases = ["nts_Div", "nts_DivMe", "nts_DivDim", "nts_DivAuto"]
        .map(|name| vectors::of_function("niutensor", name));
    each_backend(|_| {
        for case in cases.iter().flatten() {
            let (a, b, alpha) = (tensor(case, "a"), tensor(case, "b"), case.float("alpha") as f32);
            let call = match case.text("fn") {
                "nts_Div" => Call::Div(case.int("leadingDim")),
                "nts_DivDim" => Call::DivDim(case.int("n")),
                "nts_DivAuto" => {
                    assert_eq!(
                        unsafe { nts_GetDivDimIndex(&a.descriptor(), &b.descriptor()) },
                        case.int::<i32>("index")
                    );
                    Call::DivAuto(case.int("leadingDim"))
                }
                _ => {
                    Call::DivMe(case.int("leadingDim")).run([&a, &b, &a], alpha);
                    case.check("a_out", &a.values());
                    continue;
                }
            };
            let c = tensor(case, "c");
            call.run([&a, &b, &c], alpha);
            case.check("c_out", &c.values());
        }
    });
}

#[test]
fn cyclic_division_matches_the_model() {
    let period = || prop_oneof![Just(i64::MAX), 1..9i64, 1..50i64];
    each_backend(|_| {
        let inputs = (shapes(), 0..4usize, [period(), period()], layouts(), alphas());
        proptest!(seeded(500), |((shape, axis, periods, layouts, alpha) in inputs)| {
            let axis = axis % shape.len();
            let (len, inner) = (shape[axis] as usize, count(&shape[axis + 1..]));
            let periods = periods.map(|period| period.min(shape[axis]));
            let [a, b] = [0, 1].map(|input| {
                let mut shape = shape.clone();
                shape[axis] = periods[input];
                random(input as u64, &shape, layouts[input])
            });
            let source = |position: usize, period: usize| {
                let (p, i, q) = (position / inner / len, position / inner % len, position % inner);
                (p * period + i % period) * inner + q
            };
            let [a_period, b_period] = periods.map(|period| period as usize);
            let c = output(&shape, layouts[2], alpha);
            let meet = |at| (source(at, a_period), source(at, b_period));
            check(Call::Div(axis as i32), [&a, &b, &c], alpha, meet);

            let (a, from_end) = (random(0, &shape, layouts[2]), axis as i32 - shape.len() as i32);
            check(Call::DivMe(from_end), [&a, &b, &a], alpha, |at| (at, source(at, b_period)));
        });
    });
}

#[test]
fn division_by_a_vector_matches_the_model() {
    each_backend(|_| {
        let inputs = (shapes(), -9..9i32, any::<[bool; 2]>(), layouts(), alphas());
        proptest!(seeded(500), |((shape, n, [fold_b, reshape_c], layouts, alpha) in inputs)| {
            let axis = n.rem_euclid(shape.len() as i32) as usize;
            let (len, inner) = (shape[axis], count(&shape[axis + 1..]));
            let b_shape = if fold_b && len % 2 == 0 { vec![2, 1, len / 2] } else { vec![len] };
            let mut c_shape = shape.clone();
            c_shape.rotate_left(reshape_c.into());
            let (a, b) = (random(0, &shape, layouts[0]), random(1, &b_shape, layouts[1]));
            let c = output(&c_shape, layouts[2], alpha);
            check(Call::DivDim(n), [&a, &b, &c], alpha, |at| (at, at / inner % len as usize));
        });
    });
}

#[test]
fn the_dispatch_index_follows_the_shapes() {
    let table: [(&[i64], &[i64], i32); 13] = [
        (&[3, 5], &[5], 1),
        (&[3, 5], &[3], 0),
        (&[3, 5], &[1, 5], 1),
        (&[3, 5], &[3, 1], 0),
        (&[5, 5], &[1, 5], 1),
        (&[5, 5], &[5, 1], 0),
        (&[5, 5, 2], &[5], 1),
        (&[4, 6], &[2, 6], -1),
        (&[4, 6], &[7], -1),
        (&[4, 6], &[1, 1], -1),
        (&[4, 6], &[], -1),
        (&[1, 6], &[1, 6], -1),
        (&[6], &[1, 6], -1),
    ];
    for (a, b, index) in table {
        let (a, b) = (Geometry::row_major(a), Geometry::row_major(b));
        let [a, b] = [&a, &b].map(|geometry| geometry.describe(std::ptr::null_mut()));
        assert_eq!(unsafe { nts_GetDivDimIndex(&a, &b) }, index);
        assert_accepted();
    }
    assert_eq!(unsafe { nts_GetDivDimIndex(std::ptr::null(), std::ptr::null()) }, -1);
    assert_refused(LK_INVALID_ARGUMENT, "`a` is NULL");
}

#[test]
fn automatic_division_takes_scalars_rows_and_columns() {
    let auto = |a: &[f32; 4], b_shape: &[i64], b: &[f32]| {
        let c = Strided::unwritten(&[2, 2], Arrangement::ROW_MAJOR);
        // Only equal shapes look at `leadingDim`.
        Call::DivAuto(99).run([&Strided::dense(&[2, 2], a), &Strided::dense(b_shape, b), &c], 0.0);
        c.values()
    };
    each_backend(|_| {
        assert_eq!(auto(&[2.0, 4.0, 6.0, 8.0], &[1, 2], &[1.0, 2.0]), [2.0, 2.0, 6.0, 4.0]);
        assert_eq!(auto(&[2.0, 4.0, 6.0, 8.0], &[2, 1], &[1.0, 2.0]), [2.0, 4.0, 3.0, 4.0]);
        // A scalar divides; it is not inverted first.
        assert_eq!(auto(&[41.0; 4], &[], &[41.0]), [1.0; 4]);
        assert_eq!(auto(&[1e-39; 4], &[], &[1e-39]), [1.0; 4]);
        let by_zero = auto(&[1.0, -1.0, 0.0, f32::INFINITY], &[], &[-0.0]);
        assert_eq!(format!("{by_zero:?}"), "[-inf, inf, NaN, -inf]");
    });
}

#[test]
fn overlapping_views_read_the_inputs_first() {
    let view = |shape: [i64; 2], strides: [i64; 2], offset| Geometry {
        shape: shape.into(),
        strides: strides.into(),
        offset,
    };
    let matrix = |strides, offset| view([9, 40], strides, offset);
    let by_own_first_row = [matrix([40, 1], 0), view([1, 40], [40, 1], 0), matrix([40, 1], 0)];
    let shifted = [matrix([40, 1], 0), matrix([40, 1], 2), matrix([40, 1], 1)];
    let reversed = [matrix([-40, -1], 359), matrix([1, 9], 0), matrix([40, 1], 0)];
    let interleaved = [matrix([120, 3], 0), matrix([120, 3], 1), matrix([120, 3], 2)];
    each_backend(|_| {
        for views in [&by_own_first_row, &shifted, &reversed, &interleaved] {
            let mut want = floats(4, 1080);
            let buffer = Guarded::new(&want, Placement::End);
            let (a, b) = (views[0].read(&want), views[1].read(&want));
            for (position, place) in views[2].places().into_iter().enumerate() {
                want[place] = a[position] / b[position % b.len()];
            }
            assert_eq!(
                Call::Div(0).status(views.each_ref().map(|view| view.describe(buffer.ptr())), 0.0),
                LK_OK
            );
            assert_eq!(bits(&buffer), bits(&want));
        }
    });
}

#[test]
fn tensors_without_axes_or_elements_are_valid() {
    let [a, b, c] = [6.0, 3.0, 1.0].map(|value| Strided::dense(&[], &[value]));
    Call::Div(-1).run([&a, &b, &c], 0.5);
    assert_eq!(c.values(), [2.5]);
    let (empty, row) = (Strided::dense(&[0, 3], &[]), Strided::dense(&[3], &[1.0; 3]));
    Call::Div(0).run([&empty; 3], 0.0);
    Call::DivDim(1).run([&empty, &row, &empty], 0.0);
}

#[test]
fn refusals_name_the_argument_and_write_nothing() {
    let tensors = [7.0, 2.0, 7.0].map(|value| Strided::dense(&[2, 3], &[value; 6]));
    let good = tensors.each_ref().map(Strided::descriptor);
    let refuses = |call: Call, descriptors, status, words: &str| {
        assert_eq!(call.status(descriptors, 0.0), status, "{call:?}: {words}");
        assert_refused(status, words);
        assert_eq!([tensors[0].values(), tensors[2].values()], [[7.0; 6]; 2]);
    };
    for (index, name) in ["a", "b", "c"].into_iter().enumerate() {
        for (bad, status, words) in faulty(good[index]) {
            let mut descriptors = good;
            descriptors[index] = bad;
            for call in [Call::Div(0), Call::DivDim(0), Call::DivAuto(0)] {
                refuses(call, descriptors, status, &format!("`{name}{words}"));
            }
        }
    }
    let table: [(Call, [&[i64]; 3], &str); 14] = [
        (Call::Div(2), [&[2, 3]; 3], "`leadingDim` is 2; it must lie in -2 to 1"),
        (Call::DivMe(-3), [&[2, 3]; 3], "`leadingDim` is -3"),
        (Call::DivAuto(2), [&[2, 3]; 3], "`leadingDim` is 2"),
        (Call::Div(0), [&[2, 3], &[2, 1], &[2, 3]], "`b->shape` is [2, 1]"),
        (Call::Div(0), [&[2, 3], &[0, 3], &[2, 3]], "`b->shape` is [0, 3]"),
        (Call::Div(0), [&[2, 3], &[1, 3], &[1, 3]], "`a->shape` is [2, 3]"),
        (Call::Div(0), [&[2, 3], &[3], &[2, 3]], "`b->shape` is [3]"),
        (Call::DivMe(0), [&[1, 3], &[2, 3], &[2, 3]], "must equal `a->shape`, [1, 3]"),
        (Call::DivDim(0), [&[], &[], &[]], "`a->ndim` is 0"),
        (Call::DivDim(0), [&[2, 3], &[3], &[2, 3]], "`b->shape` is [3]; it must have 2 elements"),
        (Call::DivDim(0), [&[2, 3], &[2], &[6]], "`c->shape` is [6]"),
        (Call::DivDim(0), [&[2, 3], &[2], &[2, 2]], "`c->shape` is [2, 2]"),
        (Call::DivAuto(0), [&[2, 3], &[3], &[3, 2]], "`c->shape` is [3, 2]"),
        (Call::DivAuto(0), [&[6, 1], &[3, 1], &[6, 1]], "`b->shape` is [3, 1]"),
    ];
    for (call, shapes, words) in table {
        let geometries = shapes.map(Geometry::row_major);
        let descriptors =
            [0, 1, 2].map(|index| geometries[index].describe(tensors[index].buffer.ptr()));
        refuses(call, descriptors, LK_INVALID_ARGUMENT, words);
    }
}
