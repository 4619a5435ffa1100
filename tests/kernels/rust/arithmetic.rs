//! Arithmetic and the gradients of division, with numpy's broadcasting.

use lanekit::{Arithmetic, Gradient, divide_backward};

use super::*;
use crate::support::each_backend;
use crate::support::heap::{assert_no_allocation_once_warm, assert_small_scratch};

#[test]
fn any_broadcast_in_any_layout() {
    type Operation = fn(TensorView, TensorView, TensorViewMut) -> lanekit::Result<()>;
    type Model = fn([f64; 3]) -> f64;
    let table: [(Operation, Model); 6] = [
        (lanekit::divide, |[a, b, _]| a / b),
        (lanekit::multiply, |[a, b, _]| a * b),
        (lanekit::add, |[a, b, _]| a + b),
        (lanekit::subtract, |[a, b, _]| a - b),
        (
            |a, b, c| Arithmetic::Divide { out_scale: 0.3 }.apply(a, b, c),
            |[a, b, c]| a / b + 0.3 * c,
        ),
        (|a, b, c| Arithmetic::Add { b_scale: -0.3 }.apply(a, b, c), |[a, b, _]| a - 0.3 * b),
    ];
    each_backend(|_| {
        let rng = &mut Rng::with_seed(1);
        for (operation, model) in table.iter().cycle().take(900) {
            let shape = random_shape(rng);
            let parts = [part_of(rng, &shape), part_of(rng, &shape), shape.clone()];
            let [a, b, mut out] = parts.each_ref().map(|shape| Array::random(rng, shape));
            let mut expected = out.widened();
            for index in indices(&shape) {
                expected[out.place(&index)] = model([&a, &b, &out].map(|it| it.at(&index)));
            }
            operation(a.view(), b.view(), out.view_mut()).unwrap();
            out.assert_holds(&expected, parts);
        }
    });
}

#[test]
fn a_scale_has_the_precision_of_the_tensors() {
    let mut wide = [0.0f64];
    let out = TensorViewMut::new(&mut wide, &[]).unwrap();
    let one = TensorView::new(&[1.0f64], &[]).unwrap();
    Arithmetic::Add { b_scale: 0.1 }.apply(out.as_input(), one, out).unwrap();
    assert_eq!(wide, [0.1]);

    // In f32 this scale is 0, which drops its term.
    let mut narrow = [f32::NAN];
    let one = TensorView::new(&[1.0f32], &[]).unwrap();
    let out = TensorViewMut::new(&mut narrow, &[]).unwrap();
    Arithmetic::Divide { out_scale: 1e-60 }.apply(one, one, out).unwrap();
    assert_eq!(narrow, [1.0]);
}

#[test]
fn gradients_are_summed_over_any_axes() {
    fn target(mode: u8, array: &mut Array) -> Gradient<'_> {
        let view = array.view_mut();
        [Gradient::Skip, Gradient::Write(view), Gradient::AddTo(view)][usize::from(mode)]
    }
    each_backend(|_| {
        let rng = &mut Rng::with_seed(2);
        for _ in 0..600 {
            let shape = random_shape(rng);
            let (of_a, of_b, modes) =
                (part_of(rng, &shape), part_of(rng, &shape), [rng.u8(..3), rng.u8(..3)]);
            let [a, b, dc, mut da, mut db] =
                [&of_a, &of_b, &shape, &of_a, &of_b].map(|shape| Array::random(rng, shape));
            let expected = [0, 1].map(|side| {
                let gradient = [&da, &db][side];
                let mut sums = gradient.widened();
                if modes[side] == 1 {
                    indices(&gradient.shape).iter().for_each(|it| sums[gradient.place(it)] = 0.0);
                }
                for index in indices(&shape).iter().filter(|_| modes[side] > 0) {
                    let [a, b, dc] = [&a, &b, &dc].map(|it| it.at(index));
                    sums[gradient.place(index)] += [dc / b, -dc * a / (b * b)][side];
                }
                sums
            });
            let (to_a, to_b) = (target(modes[0], &mut da), target(modes[1], &mut db));
            divide_backward(a.view(), b.view(), dc.view(), to_a, to_b).unwrap();
            da.assert_holds(&expected[0], ("da", &of_a, &of_b, &shape, modes));
            db.assert_holds(&expected[1], ("db", &of_a, &of_b, &shape, modes));
        }
    });
}

/// Such sums are taken where they lie, one run after another.
#[test]
fn long_sums_between_two_remaining_axes() {
    let _settings = crate::support::lock_settings();
    let rng = &mut Rng::with_seed(5);
    for _ in 0..12 {
        let (whole, part) = ([3, 130, 17], [3, 1, 17]);
        let [dc, other, own] = [whole, whole, part].map(|shape| Array::random(rng, &shape));
        let [mut da, mut db] = [(); 2].map(|()| Array::random(rng, &part));
        let (mut of_a, mut of_b) = (da.widened(), db.widened());
        for index in indices(&whole) {
            let [dc, other, own] = [&dc, &other, &own].map(|it| it.at(&index));
            of_a[da.place(&index)] += dc / other;
            of_b[db.place(&index)] -= dc * other / (own * own);
        }
        let (to_a, to_b) = (Gradient::AddTo(da.view_mut()), Gradient::AddTo(db.view_mut()));
        divide_backward(own.view(), other.view(), dc.view(), to_a, Gradient::Skip).unwrap();
        divide_backward(other.view(), own.view(), dc.view(), Gradient::Skip, to_b).unwrap();
        da.assert_holds(&of_a, &dc.strides);
        db.assert_holds(&of_b, &dc.strides);
    }
}

#[test]
fn gradients_may_replace_their_inputs() {
    let (mut a, mut b) = ([2.0f32, 4.0, 6.0, 8.0], [1.0f32, 2.0]);
    let (da, db) =
        (TensorViewMut::new(&mut a, &[2, 2]).unwrap(), TensorViewMut::new(&mut b, &[2]).unwrap());
    let ones = TensorView::strided(&[1.0f32], 0, &[2, 2], &[0, 0]).unwrap();
    divide_backward(da.as_input(), db.as_input(), ones, Gradient::Write(da), Gradient::Write(db))
        .unwrap();
    assert_eq!((a, b), ([1.0, 0.5, 1.0, 0.5], [-8.0, -3.0]));
}

#[test]
fn large_sums_copy_nothing() {
    let shapes: [&[i64]; 3] = [&[40, 1, 200], &[100, 1], &[40, 100, 200]];
    let mut memory = [8000, 100, 800_000, 8000, 100].map(|len| vec![1.0f32; len]);
    let mut call = || {
        let [a, b, dc, da, db] = &mut memory;
        let [a, b, dc] =
            [(a, 0), (b, 1), (dc, 2)].map(|(it, n)| TensorView::new(it, shapes[n]).unwrap());
        let [da, db] = [(da, 0), (db, 1)].map(|(it, n)| TensorViewMut::new(it, shapes[n]).unwrap());
        divide_backward(a, b, dc, Gradient::Write(da), Gradient::Write(db)).unwrap();
    };
    let _settings = crate::support::lock_settings();
    assert_small_scratch("the gradients", &mut call);
    assert_no_allocation_once_warm(call);
}
