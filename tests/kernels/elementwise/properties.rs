//! Random shapes, layouts, axes, types and special values against the model.

use proptest::prelude::*;
use proptest::sample::select;

use super::{Backward, Call, Form, Operation, divisors};
use crate::support::tensor::*;
use crate::support::*;

const SPECIAL: [f64; 5] = [f64::NEG_INFINITY, f64::INFINITY, f64::NAN, 0.0, -0.0];

/// All of a random call but its entry point and shapes.
#[derive(Debug)]
struct Setting {
    dtype: Dtype,
    scalar: f32,
    layouts: [Arrangement; 3],
    specials: Specials,
}

fn dtypes() -> impl Strategy<Value = Dtype> {
    prop_oneof![1 => Just(Dtype::F32), 3 => select(&Dtype::FLOATS)]
}

fn settings() -> impl Strategy<Value = Setting> {
    let scalars = select(&[0.0, -0.0, 1.0, -1.0, 0.1, -3.0][..]);
    (dtypes(), scalars, layouts(2), specials())
        .prop_map(|(dtype, scalar, layouts, specials)| Setting { dtype, scalar, layouts, specials })
}

impl Setting {
    /// Checks `call` on tensors of `shapes`, and then in place with a in the layout of c.
    fn check(&self, call: Call, shapes: [&[i64]; 3]) {
        let mut values = [0, 1, 2].map(|at| spread(at as u64 + 1, count(shapes[at])));
        self.specials.put(&mut values, &SPECIAL);
        let [a, b, c] =
            [0, 1, 2].map(|at| Strided::new(self.dtype, shapes[at], self.layouts[at], &values[at]));
        let call = call.scaled(self.scalar);
        call.check([&a, &b, &c]);
        if shapes[0] == shapes[2] || !call.operation.is_cyclic() {
            let a = a.arranged(self.layouts[2]);
            let form = if call.form == Form::Plain { Form::Me } else { call.form };
            Call { form, ..call }.check([&a, &b, &a]);
        }
    }
}

/// Another shape with as many elements.
fn reshaped(shape: &[i64], way: u8) -> Vec<i64> {
    let len = count(shape) as i64;
    match way % 6 {
        0 => vec![len],
        1 => shape.iter().rev().copied().collect(),
        2 => (2..8)
            .rev()
            .find(|factor| len % factor == 0)
            .map_or(vec![1, len], |it| vec![it, 1, len / it]),
        _ => shape.into(),
    }
}

#[test]
fn inputs_repeat_along_the_leading_axis() {
    let period = || prop_oneof![2 => Just(i64::MAX), 2 => 1..9i64, 1 => 1..50i64];
    let inputs =
        (select(&Operation::ALL[..2]), shapes(), -60..60i32, [period(), period()], settings());
    each_backend(|_| {
        proptest!(seeded(400), |((operation, shape, turn, periods, setting) in &inputs)| {
            let ndim = shape.len() as i32;
            let axis = turn.rem_euclid(ndim);
            let [a, b] = periods.map(|period| {
                let mut shape = shape.clone();
                shape[axis as usize] = period.min(shape[axis as usize]);
                shape
            });
            let call = operation.call(Form::Plain, if turn < 0 { axis - ndim } else { axis });
            setting.check(call, [&a, &b, &shape]);
        });
    });
}

#[test]
fn sums_pair_elements_in_row_major_order() {
    let inputs = (select(&Operation::ALL[2..]), shapes(), any::<[u8; 2]>(), settings());
    each_backend(|_| {
        proptest!(seeded(250), |((operation, shape, ways, setting) in &inputs)| {
            let [b, c] = ways.map(|way| reshaped(&shape, way));
            setting.check(operation.call(Form::Plain, 0), [&shape, &b, &c]);
        });
    });
}

#[test]
fn a_vector_lies_along_any_axis() {
    let axes = prop_oneof![9 => -9..9, 1 => select(&[i32::MIN, i32::MAX])];
    let inputs = (select(&Operation::ALL), shapes(), axes, any::<(u8, bool)>(), settings());
    each_backend(|_| {
        proptest!(seeded(400), |((operation, shape, n, (way, rotate), setting) in &inputs)| {
            let b = reshaped(&Backward::DivDim(n).shape_of_b(&shape), way);
            let mut c = shape.clone();
            c.rotate_left(rotate.into());
            setting.check(operation.call(Form::Dim, n), [&shape, &b, &c]);
        });
    });
}

#[test]
fn automatic_division_takes_a_scalar_a_vector_or_an_equal() {
    let inputs = (shapes(), 0..8usize, settings());
    each_backend(|_| {
        proptest!(seeded(100), |((shape, axis, setting) in &inputs)| {
            let b = match shape.get(axis) {
                Some(&len) if len > 1 => [vec![len], vec![1; shape.len() - 1 - axis]].concat(),
                _ if axis % 2 == 0 => vec![],
                _ => shape.clone(),
            };
            setting.check(Operation::Div.call(Form::Auto, 0), [&shape, &b, &shape]);
        });
    });
}

#[test]
fn gradients_match_the_model() {
    let forms = prop_oneof![1 => Just(Backward::Div), 2 => (-9..9).prop_map(Backward::DivDim)];
    let wanted = select(&[[true, true], [true, true], [true, false], [false, true]][..]);
    let inputs = (forms, dtypes(), shapes(), any::<u8>(), layouts::<5>(3), wanted, specials());
    each_backend(|_| {
        proptest!(seeded(400), |(case in &inputs)| {
            let (backward, dtype, shape, way, layouts, wanted, specials) = case;
            let way = if backward == Backward::Div { 3 } else { way };
            let of_b = reshaped(&backward.shape_of_b(&shape), way);
            let shapes = [&shape, &of_b, &shape, &shape, &of_b];
            let mut values = [0, 1, 2, 3, 4].map(|at| spread(at as u64 + 1, count(shapes[at])));
            values[1] = divisors(count(&of_b));
            specials.put(&mut values, &SPECIAL);
            let [a, b, dc, da, db] =
                [0, 1, 2, 3, 4].map(|at| Strided::new(dtype, shapes[at], layouts[at], &values[at]));
            backward.check([&a, &b, &dc], [wanted[0].then_some(&da), wanted[1].then_some(&db)]);
        });
    });
}
