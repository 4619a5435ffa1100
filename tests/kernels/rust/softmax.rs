//! Softmax and its kin over any set of axes.

use std::collections::HashMap;

use super::*;
use crate::support::each_backend;
use crate::support::heap::assert_no_allocation_once_warm;

#[test]
fn any_axes_in_any_layout() {
    each_backend(|_| {
        let rng = &mut Rng::with_seed(3);
        for function in (0..4).cycle().take(600) {
            let shape = random_shape(rng);
            let rank = shape.len() as i64;
            let mut axes = Vec::from_iter((0..rank).filter(|_| rng.bool()));
            rng.shuffle(&mut axes);
            let [x, dy, mut out] = [(); 3].map(|()| Array::random(rng, &shape));

            let row_of = |index: &[i64]| {
                Vec::from_iter(
                    (0..rank).filter(|it| !axes.contains(it)).map(|it| index[it as usize]),
                )
            };
            let mut sums = HashMap::<_, f64>::new();
            for index in indices(&shape) {
                let (x, dy) = (x.at(&index), dy.at(&index));
                *sums.entry(row_of(&index)).or_default() +=
                    [x.exp(), x.exp(), x * dy, dy][function];
            }
            let mut expected = out.widened();
            for index in indices(&shape) {
                let (x, dy, sum) = (x.at(&index), dy.at(&index), sums[&row_of(&index)]);
                expected[out.place(&index)] =
                    [x.exp() / sum, x - sum.ln(), x * (dy - sum), dy - x.exp() * sum][function];
            }

            let named =
                Vec::from_iter(axes.iter().map(|it| if rng.bool() { it - rank } else { *it }));
            match function {
                0 => lanekit::softmax(x.view(), out.view_mut(), &named),
                1 => lanekit::log_softmax(x.view(), out.view_mut(), &named),
                2 => lanekit::softmax_backward(x.view(), dy.view(), out.view_mut(), &named),
                _ => lanekit::log_softmax_backward(x.view(), dy.view(), out.view_mut(), &named),
            }
            .unwrap();
            out.assert_holds(&expected, (function, &shape, &named));
        }
    });
}

#[test]
fn integers_give_their_usual_type() {
    assert_eq!(lanekit::softmax_types(lanekit::Dtype::I64), [lanekit::Dtype::F64]);
    let (counts, mut out) = ([i64::MAX, i64::MAX, 0], [9.0f64; 3]);
    let x = TensorView::new(&counts, &[3]).unwrap();
    lanekit::softmax(x, TensorViewMut::new(&mut out, &[3]).unwrap(), &[0]).unwrap();
    assert_eq!(out, [0.5, 0.5, 0.0]);
}

#[test]
fn axes_that_one_stride_steps_through_are_not_copied() {
    let _settings = crate::support::lock_settings();
    let mut values = vec![1.0f32; 6 * 50 * 70];
    let x = TensorViewMut::strided(&mut values, 0, &[50, 6, 70], &[1, 3500, 50]).unwrap();
    assert_no_allocation_once_warm(|| lanekit::softmax(x.as_input(), x, &[0, 2]).unwrap());
    assert!(values.iter().all(|&value| value == 1.0 / 3500.0));
}
