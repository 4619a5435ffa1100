//! Arithmetic and the gradients of division, with numpy's broadcasting.

use lanekit::internals::force_cache_bytes;
use lanekit::{Arithmetic, Gradient, divide_backward};

use super::*;
use crate::support::heap::{assert_no_allocation_once_warm, assert_small_scratch};
use crate::support::{TINY_CACHES, each_backend};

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

/// Checks both gradients, for inputs and layouts that are drawn for `shape`. A mode is an index into
/// skipping, writing and adding.
fn check_gradients(rng: &mut Rng, shape: &[i64], [of_a, of_b]: [&[i64]; 2], modes: [u8; 2]) {
    fn target(mode: u8, array: &mut Array) -> Gradient<'_> {
        let view = array.view_mut();
        [Gradient::Skip, Gradient::Write(view), Gradient::AddTo(view)][usize::from(mode)]
    }
    let [a, b, dc, mut da, mut db] =
        [of_a, of_b, shape, of_a, of_b].map(|it| Array::random(rng, it));
    let all = indices(shape);
    let expected = [0, 1].map(|side| {
        let gradient = [&da, &db][side];
        let mut sums = gradient.widened();
        if modes[side] == 1 {
            indices(&gradient.shape).iter().for_each(|it| sums[gradient.place(it)] = 0.0);
        }
        for index in all.iter().filter(|_| modes[side] > 0) {
            let [a, b, dc] = [&a, &b, &dc].map(|it| it.at(index));
            sums[gradient.place(index)] += [dc / b, -dc * a / (b * b)][side];
        }
        sums
    });
    let (to_a, to_b) = (target(modes[0], &mut da), target(modes[1], &mut db));
    divide_backward(a.view(), b.view(), dc.view(), to_a, to_b).unwrap();
    da.assert_holds(&expected[0], ("da", of_a, of_b, shape, modes));
    db.assert_holds(&expected[1], ("db", of_a, of_b, shape, modes));
}

#[test]
fn gradients_are_summed_over_any_axes() {
    each_backend(|_| {
        let rng = &mut Rng::with_seed(2);
        for _ in 0..600 {
            let shape = random_shape(rng);
            let (of_a, of_b) = (part_of(rng, &shape), part_of(rng, &shape));
            let modes = [rng.u8(..3), rng.u8(..3)];
            check_gradients(rng, &shape, [&of_a, &of_b], modes);
        }
    });
}

/// No extent is a power of two, so the last tile along each axis is a partial one.
const TILED: [&[i64]; 4] = [&[3, 130, 17, 5], &[37, 21, 45], &[2, 19, 1100], &[70, 3, 2, 75]];

#[test]
fn large_gradients_in_several_tiles() {
    each_backend(|_| {
        let rng = &mut Rng::with_seed(5);
        for shape in TILED.iter().cycle().take(80) {
            let of_a = if rng.bool() { shape.to_vec() } else { part_of(rng, shape) };
            let (of_b, modes) = (part_of(rng, shape), [rng.u8(1..3), rng.u8(1..3)]);
            check_gradients(rng, shape, [&of_a, &of_b], modes);
        }
    });
}

#[test]
fn large_quotients_in_several_tiles() {
    each_backend(|_| {
        let rng = &mut Rng::with_seed(7);
        for shape in TILED.iter().cycle().take(40) {
            let parts = [part_of(rng, shape), part_of(rng, shape), shape.to_vec()];
            let [a, b, mut out] = parts.each_ref().map(|shape| Array::random(rng, shape));
            let mut expected = out.widened();
            for index in indices(shape) {
                expected[out.place(&index)] = a.at(&index) / b.at(&index);
            }
            lanekit::divide(a.view(), b.view(), out.view_mut()).unwrap();
            out.assert_holds(&expected, parts);
        }
    });
}

/// The first 64 columns of these windows lie without gaps, but the other 36 do not.
#[test]
fn gradients_of_windows_that_overlap() {
    let (ones, shape) = (vec![1.0f32; 16 * 548], [16, 8, 100]);
    let windows = TensorView::strided(&ones, 0, &shape, &[548, 64, 1]).unwrap();
    let b = TensorView::strided(&ones, 0, &shape[1..], &[1, 8]).unwrap();
    each_backend(|_| {
        let mut sums = [0.0f32; 800];
        let db = TensorViewMut::strided(&mut sums, 0, &shape[1..], &[1, 8]).unwrap();
        divide_backward(windows, b, windows, Gradient::Skip, Gradient::Write(db)).unwrap();
        assert_eq!(sums, [-16.0; 800]);
    });
}

/// Stores past the caches need aligned rows, and two outputs need not be aligned alike.
#[test]
fn large_gradients_that_exceed_the_caches() {
    const LEN: usize = 20_000;
    let ones = vec![1.0f32; LEN];
    let ones = TensorView::new(&ones, &[LEN as i64]).unwrap();
    each_backend(|_| {
        force_cache_bytes(TINY_CACHES);
        let mut memory = vec![0.0f32; 2 * LEN + 1];
        let halves: [_; 2] = memory.split_at_mut(LEN + 1).into();
        let [da, db] = halves.map(|it| TensorViewMut::new(&mut it[..LEN], &[LEN as i64]).unwrap());
        divide_backward(ones, ones, ones, Gradient::Write(da), Gradient::Write(db)).unwrap();
        assert_eq!(memory, [vec![1.0; LEN], vec![0.0], vec![-1.0; LEN]].concat());
    });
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
