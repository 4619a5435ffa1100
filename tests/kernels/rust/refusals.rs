//! No safe call leaves its slices, and a refusal is a value.

use lanekit::{Error, Gradient, Linear, Result};

use super::*;

#[track_caller]
fn assert_refused<T>(result: Result<T>, message: &str) {
    assert_eq!(result.err().map(|error| error.to_string()).as_deref(), Some(message));
}

#[test]
fn a_view_stays_within_its_slice() {
    let six = &[0.0f32; 6];
    assert_refused(
        TensorView::new(six, &[2, 4]),
        "`shape` is [2, 4]; it must have the slice's 6 elements",
    );
    assert_refused(TensorView::new(six, &[-2, -3]), "`shape[0]` is -2; it must be at least 0");
    assert!(TensorView::new(&six[..0], &[1 << 32, 1 << 32]).is_err());
    assert_refused(
        TensorView::strided(six, 0, &[2, 3], &[]),
        "`strides` is []; it must be 2, one for each axis",
    );
    assert_refused(
        TensorView::strided(six, 6, &[], &[]),
        "`offset` is 6; it must be below the slice's length, 6",
    );
    for (offset, strides) in [(1, [3, 1]), (2, [-3, 1]), (0, [i64::MAX, 1]), (5, [1, i64::MIN])] {
        assert!(TensorView::strided(six, offset, &[2, 3], &strides).is_err(), "{strides:?}");
    }
    assert!(TensorView::strided(six, 5, &[2, 3], &[-3, -1]).is_ok());
    assert!(TensorView::strided(six, usize::MAX, &[2, 0], &[i64::MAX, 1]).is_ok());
}

#[test]
fn the_axes_of_an_output_nest() {
    let memory = &mut [0.0f32; 100];
    for strides in [[0, 1], [2, 1], [20, 10]] {
        let message = format!("`strides` is {strides:?}; it must nest, so that no elements meet");
        assert_refused(TensorViewMut::strided(memory, 0, &[2, 3], &strides), &message);
    }
}

#[test]
fn a_refusal_has_the_argument_its_value_and_the_rule() {
    let (values, mut results) = ([0.0f32; 6], [7.0f32; 6]);
    let x = TensorView::new(&values, &[2, 3]).unwrap();
    let out = TensorViewMut::new(&mut results, &[3, 2]).unwrap();
    let error = lanekit::softmax(x, out, &[0]).unwrap_err();
    let Error::InvalidArgument(refusal) = &error else { panic!("{error}") };
    assert_eq!(refusal.argument(), "out.shape");
    assert_eq!(refusal.value().to_string(), "[3, 2]");
    assert_eq!(refusal.rule().to_string(), "equal `x.shape`, [2, 3]");
    let long = "y".repeat(100);
    assert_eq!(
        error.renamed(&[("x", "logits"), ("out", &long)]).to_string(),
        format!("`{long}.shape` is [3, 2]; it must equal `logits.shape`, [2, 3]")
    );
    assert_eq!(results, [7.0; 6]);
}

#[test]
fn each_operation_names_its_own_arguments() {
    let (values, mut results) = ([0.0f32; 6], [7.0f32; 6]);
    let (x, turned) =
        (TensorView::new(&values, &[2, 3]).unwrap(), TensorView::new(&values, &[3, 2]).unwrap());
    let (wide, out) = (
        TensorView::new(&[1.0f64], &[]).unwrap(),
        TensorViewMut::new(&mut results, &[2, 3]).unwrap(),
    );
    let layer = Linear::new(3, 2, &values, None, &Default::default()).unwrap();

    assert_refused(lanekit::softmax(x, out, &[2]), "`axis` is 2; it must lie in -2 to 1");
    assert_refused(
        lanekit::softmax(x, out, &[1, -1]),
        "`axis` is [1, -1]; it must name no axis twice",
    );
    assert_refused(
        lanekit::add(x, turned, out),
        "`b.shape` is [3, 2]; it must broadcast to `out.shape`, [2, 3]",
    );
    assert_refused(
        lanekit::add(x, wide, out),
        "`b.dtype` is f64; it must be f32, as `a.dtype` is f32",
    );
    assert_refused(
        lanekit::divide_backward(turned, turned, turned, Gradient::Write(out), Gradient::Skip),
        "`da.shape` is [2, 3]; it must equal `a.shape`, [3, 2]",
    );
    assert_refused(
        layer.forward(turned, out),
        "`x.shape` is [3, 2]; it must have the layer's 3 inputs on axis 1",
    );
    assert_refused(
        layer.forward(x, out),
        "`out.shape` is [2, 3]; it must equal `x.shape`, [2, 3], but with the layer's 2 outputs on axis 1",
    );
    assert_refused(
        Linear::new(3, 3, &values, None, &Default::default()),
        "`weights` is 6 floats long; it must have 9",
    );
    assert_refused(
        Linear::new(3, 2, &values, Some(&values), &Default::default()),
        "`bias` is 6 floats long; it must have 2",
    );
    assert_eq!(results, [7.0; 6]);
}
