//! A layer along any axis.

use lanekit::{Activation, Linear, LinearOptions, WeightLayout};

use super::*;
use crate::support::heap::assert_no_allocation_once_warm;
use crate::support::{assert_same_bits, assert_same_when_shared, each_backend};

#[test]
fn any_axis_in_any_layout() {
    each_backend(|_| {
        let rng = &mut Rng::with_seed(4);
        for _ in 0..300 {
            let mut shape = random_shape(rng);
            let (axis, inputs, outputs) =
                (rng.usize(..=shape.len()), rng.usize(1..20), rng.usize(1..20));
            let mut random = |len| Vec::from_iter((0..len).map(|_| rng.f32() - 0.5));
            let [weights, bias, slopes] = [inputs * outputs, outputs, outputs].map(&mut random);
            let options = LinearOptions {
                layout: WeightLayout::InputsByOutputs,
                activation: Activation::Prelu(&slopes),
                ..Default::default()
            };
            let layer = Linear::new(inputs, outputs, &weights, Some(&bias), &options).unwrap();

            shape.insert(axis, inputs as i64);
            let x = Array::random(rng, &shape);
            shape[axis] = outputs as i64;
            let (mut out, part) = (Array::random(rng, &shape), part_of(rng, &shape));
            let residual = rng.bool().then(|| Array::random(rng, &part));
            let mut expected = out.widened();
            for index in indices(&shape) {
                let (output, mut input) = (index[axis] as usize, index.clone());
                let products = (0..inputs).map(|k| {
                    input[axis] = k as i64;
                    x.at(&input) * f64::from(weights[k * outputs + output])
                });
                let sum = products.sum::<f64>() + f64::from(bias[output]);
                expected[out.place(&index)] = sum.max(0.0)
                    + sum.min(0.0) * f64::from(slopes[output])
                    + residual.as_ref().map_or(0.0, |it| it.at(&index));
            }
            let residual_view = residual.as_ref().map(Array::view);
            layer.forward_along(x.view(), axis as i64, residual_view, out.view_mut()).unwrap();
            out.assert_holds(&expected, (&shape, axis, &part));
        }
    });
}

#[test]
fn rows_with_gaps_are_not_copied_and_x_may_be_the_output() {
    let _settings = crate::support::lock_settings();
    let layer = Linear::new(2, 2, &[0.0, 1.0, 1.0, 0.0], None, &Default::default()).unwrap();
    let (x, mut y) = ([1.0f32, 2.0, 9.0, 3.0, 4.0], [0.0f32; 4]);
    let rows = TensorView::strided(&x, 0, &[2, 1, 2], &[3, 0, 1]).unwrap();
    let out = TensorViewMut::new(&mut y, &[2, 1, 2]).unwrap();
    assert_no_allocation_once_warm(|| layer.forward(rows, out).unwrap());
    layer.forward_along(out.as_input(), -1, Some(out.as_input()), out).unwrap();
    assert_eq!(y, [3.0, 3.0, 7.0, 7.0]);
}

#[test]
fn a_column_major_output_has_the_bits_of_a_row_major_one() {
    let rng = &mut Rng::with_seed(7);
    for [rows, outputs, inputs] in
        [[33, 2, 1], [45, 7, 3], [3000, 50, 9], [70, 700, 2], [99, 40, 300]]
    {
        let mut random = |len| Vec::from_iter((0..len).map(|_| rng.f32() - 0.5));
        let [weights, bias, x] = [inputs * outputs, outputs, rows * inputs].map(&mut random);
        let [x_shape, y_shape] = [inputs, outputs].map(|cols| [rows as i64, cols as i64]);
        let by_columns = [1, rows as i64];
        each_backend(|_| {
            for (bias, x_strides) in [(Some(&bias[..]), by_columns), (None, [inputs as i64, 1])] {
                let layer =
                    Linear::new(inputs, outputs, &weights, bias, &Default::default()).unwrap();
                let run = |strides: [i64; 2]| {
                    let mut y = vec![0.0f32; rows * outputs];
                    let x = TensorView::strided(&x, 0, &x_shape, &x_strides).unwrap();
                    layer
                        .forward(x, TensorViewMut::strided(&mut y, 0, &y_shape, &strides).unwrap())
                        .unwrap();
                    y
                };
                let by_rows = run([outputs as i64, 1]);
                let want = Vec::from_iter(
                    (0..by_rows.len()).map(|at| by_rows[at % rows * outputs + at / rows]),
                );
                let what = format_args!("{rows} rows, {outputs} outputs, {inputs} inputs");
                assert_same_bits(&run(by_columns), &want, what);
                assert_same_when_shared(what, || run(by_columns));
            }
        });
    }
}

/// With few outputs a column-major x is read where it lies, and with more it is copied band by band.
#[test]
fn a_column_major_input_gives_the_bits_of_a_row_major_one() {
    let rng = &mut Rng::with_seed(6);
    let depths = [1, 2, 5, 16, 17, 31, 100, 400, 1030, 2100];
    for (outputs, inputs) in
        [1, 2, 4, 8, 9, 16, 20].into_iter().flat_map(|n| depths.map(|k| (n, k)))
    {
        let rows = match (inputs, outputs) {
            (..100, _) => 2100,
            (400, ..=2) => 410,
            (1030, ..=2) => 37,
            _ => 70,
        };
        let mut random = |len| Vec::from_iter((0..len).map(|_| rng.f32() - 0.5));
        let [weights, bias, x] = [inputs * outputs, outputs, rows * inputs].map(&mut random);
        let by_columns = Vec::from_iter((0..x.len()).map(|at| x[at % rows * inputs + at / rows]));
        let [x_shape, y_shape] = [inputs, outputs].map(|cols| [rows as i64, cols as i64]);
        let strides = [1, rows as i64];
        let activation =
            if rng.bool() { Activation::Prelu(&bias) } else { LinearOptions::default().activation };
        each_backend(|_| {
            let options = LinearOptions { activation, ..Default::default() };
            let layer = Linear::new(inputs, outputs, &weights, Some(&bias), &options).unwrap();
            let views = [
                TensorView::strided(&by_columns, 0, &x_shape, &strides),
                TensorView::new(&x, &x_shape),
            ];
            let [got, want] = views.map(|x| {
                let (x, mut y) = (x.unwrap(), vec![0.0f32; rows * outputs]);
                let out = TensorViewMut::new(&mut y, &y_shape).unwrap();
                assert_no_allocation_once_warm(|| layer.forward(x, out).unwrap());
                y
            });
            assert_same_bits(&got, &want, format_args!("{inputs} inputs, {outputs} outputs"));
        });
    }
}
