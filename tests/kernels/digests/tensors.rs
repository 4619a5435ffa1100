//! The softmax family and the element-wise calls, for each type.

use crate::elementwise::{Backward, Call, Form, Operation};
use crate::softmax::{Function, Operands};
use crate::support::tensor::*;
use crate::support::*;

/// f32 softmaxes of dense rows into each kind of output.
pub fn softmaxes(placement: Placement) -> Vec<f32> {
    let mut results = Vec::new();
    for shape in [[3, 600], [37, 10], [21, 49], [2, 3]] {
        for layout in [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR, Arrangement::STEPPED] {
            for axis in [0, 1] {
                let x = floats_around(0.0, 30.0, 1, count(&shape));
                let x = [x.into_iter().map(f64::from).collect()];
                let operands = Operands::new(Function::Softmax, [Dtype::F32; 2], &shape, axis, &x);
                let layouts = [Arrangement::ROW_MAJOR, layout].map(|it| it.at(placement));
                results.extend(operands.run(layouts).floats());
            }
        }
    }
    results
}

/// f32 divisions in each form, with enough elements for two threads.
pub fn divisions(placement: Placement) -> Vec<f32> {
    let tensor = |seed, shape: &[i64]| {
        let values = floats(seed, count(shape));
        Strided::new(Dtype::F32, shape, Arrangement::ROW_MAJOR.at(placement), &values)
    };
    let calls: [(Form, i32, &[i64]); 5] = [
        (Form::Plain, 0, &[92, 45]),
        (Form::Plain, 1, &[92, 4]),
        (Form::Me, 0, &[2, 45]),
        (Form::Dim, 0, &[92]),
        (Form::Auto, 0, &[]),
    ];
    let results = calls.map(|(form, axis, divisor)| {
        let (a, c) = (tensor(1, &[92, 45]), tensor(3, &[92, 45]));
        Operation::Div.call(form, axis).scaled(0.3).run([&a, &tensor(2, divisor), &c]);
        [a.floats(), c.floats()].concat()
    });
    results.concat()
}

/// Rows, columns, and a copy on either side.
fn pairs(placement: Placement) -> [[Arrangement; 2]; 3] {
    [0, 1, 5].map(|pair| Arrangement::PAIRS[pair].map(|layout| layout.at(placement)))
}

fn rows(function: Function, types: [Dtype; 2], shapes: &[[i64; 2]], at: Placement) -> Vec<f32> {
    let results = shapes.iter().flat_map(|shape| {
        let operands = Operands::seeded(function, types, shape, 1);
        pairs(at).map(|layouts| operands.run(layouts).floats())
    });
    results.flatten().collect()
}

/// Each of `functions` from each type of input to `output`.
pub fn short_lanes(functions: &[Function], output: Dtype, placement: Placement) -> Vec<f32> {
    let mut results = Vec::new();
    for &function in functions {
        for &types in function.types().iter().filter(|types| types[1] == output) {
            let shapes = [[19, 10], [9, 70], [19, 49], [2, 3], [3, 600], [17, 300]];
            let count = if types[0] == output { shapes.len() } else { 2 };
            results.extend(rows(function, types, &shapes[..count], placement));
        }
    }
    results
}

/// Rows of several pieces.
pub fn long_lanes(placement: Placement) -> Vec<f32> {
    let both = |function| {
        [Dtype::F32, Dtype::F64].map(|it| rows(function, [it; 2], &[[1, 70_001]], placement))
    };
    Function::ALL.map(both).as_flattened().concat()
}

/// Every entry point, as one operation and with a scalar, and one of them with each tail.
pub fn arithmetic(dtype: Dtype, placement: Placement) -> Vec<f32> {
    let run = |call: Call, shape: &[i64], [from, to]: [Arrangement; 2]| {
        let [a, c] =
            &[(from, 1), (to, 3)].map(|(it, seed)| Strided::seeded(dtype, shape, it, seed));
        call.run([a, &Strided::seeded(dtype, &call.shape_of_b(shape), from, 2), c]).floats()
    };
    let calls = Call::all(1).flat_map(|call| [call, call.scaled(0.3)]);
    let all = calls.flat_map(|call| pairs(placement).map(|layouts| run(call, &[21, 19], layouts)));
    let division = Operation::Div.call(Form::Plain, 0).scaled(0.3);
    let tails = (1..=33).map(|len| run(division, &[len], pairs(placement)[0]));
    all.chain(tails).flatten().collect()
}

/// The gradients of a division in each form.
pub fn gradients(dtype: Dtype, shapes: &[&[i64]], placement: Placement) -> Vec<f32> {
    let mut results = Vec::new();
    for shape in shapes {
        for backward in Backward::ALL {
            for layouts in pairs(placement) {
                let [a, b, dc, da, db] = &backward.seeded(dtype, shape, layouts);
                assert_ok(backward.status([a, b, dc], [Some(da), Some(db)]));
                results.extend([da.floats(), db.floats()].concat());
            }
        }
    }
    results
}
