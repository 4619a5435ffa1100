//! The output may overlap any input: the result is as if those were read first.

use super::{Attention, Shape};
use crate::support::heap::assert_no_allocation_once_warm;
use crate::support::tensor::*;
use crate::support::*;

/// Each input is the first columns of a square with this many rows. That is two bands of
/// queries, so the second reads its inputs after the first has written.
const SIDE: i64 = 270;

#[test]
fn with_each_input() {
    let shape = [1, SIDE, SIDE];
    let view =
        |strides: [i64; 2], offset| Geometry::new(&shape, &[0, strides[0], strides[1]], offset);
    let (dense, room) = (view([SIDE, 1], 0), [SIDE * SIDE + SIDE]);
    let outputs = [dense.clone(), view([SIDE, 1], SIDE), view([1, SIDE], 0)];
    let buffers =
        [1, 2, 3, 4].map(|it| Strided::seeded(Dtype::F32, &room, Arrangement::IMPLICIT, it));
    let call_on = |buffers: &[Strided; 4]| {
        let [q, k, v, mask] = buffers.each_ref().map(|buffer| buffer.view(&dense));
        Attention { mask: Some(mask), ..Attention::of([q, k, v].map(|it| it.slice(2, 0..2))) }
    };
    each_backend(|_| {
        let want = call_on(&buffers).run().floats();
        for input in 0..4 {
            for output in &outputs {
                let run = || {
                    let buffers = buffers.each_ref().map(Strided::copied);
                    let (call, out) =
                        (call_on(&buffers), buffers[input].view(output).slice(2, 0..2));
                    assert_ok(writing_only(&[&out], &call.tensors(&out), || call.status(&out)));
                    out.floats()
                };
                let what = format_args!("{output:?} over input {input}");
                assert_same_bits(&run(), &want, what);
                if input == 0 {
                    assert_same_when_shared(what, run);
                }
            }
        }
    });
}

#[test]
fn q_as_the_output_costs_no_copy() {
    each_backend(|_| {
        for queries in [1, 20] {
            let call =
                Attention::dense(Shape { heads: [2, 1], queries, keys: 300, sizes: [16; 2] });
            let want = call.run().floats();
            assert_same_when_shared(queries, || {
                let call = Attention { q: call.q.copied(), ..call.clone() };
                assert_ok(call.status(&call.q));
                assert_same_bits(&call.q.floats(), &want, queries);
                call.q.floats()
            });
            assert_no_allocation_once_warm(|| assert_ok(call.status(&call.q)));
        }
    });
}

#[test]
fn the_columns_of_one_projection_cost_no_copy() {
    // Each token has a row with two heads of each of q, k, v and the output.
    let buffer = Strided::seeded(Dtype::F32, &[9, 64], Arrangement::IMPLICIT, 1);
    let part = |index: i64| buffer.view(&Geometry::new(&[2, 9, 8], &[8, 64, 1], 16 * index));
    let (call, out) = (Attention::of([0, 1, 2].map(part)), part(3));
    each_backend(|_| {
        call.check_into(&out);
        assert_no_allocation_once_warm(|| assert_ok(call.status(&out)));
    });
}
