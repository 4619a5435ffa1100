//! A warmed-up hot call on one thread allocates nothing, and its scratch does not grow with the
//! shape. [`crate::products`] checks the same of the matrix products of floats.

use std::ptr::null_mut;

use lanekit::ffi::simd::*;
use lanekit::internals::force_num_threads;

use crate::elementwise::{Backward, Call, Form};
use crate::mlnet::call::{self as routine, Data};
use crate::mlnet::routines::{Kind, ROUTINES};
use crate::simd::activation::{self, FUNCTIONS};
use crate::simd::channels::FORMATS;
use crate::simd::eltwise;
use crate::simd::normalize::Normalize;
use crate::simd::softmax::Softmax;
use crate::softmax::Function;
use crate::support::heap::*;
use crate::support::tensor::*;
use crate::support::*;

/// Hands `observe` a name and a call for each of Simd's functions without a context, on arrays of
/// `shape`.
fn each_layer(
    shape @ [outer, channels, spatial]: [usize; 3],
    mut observe: impl FnMut(String, &dyn Fn()),
) {
    let size = outer * channels * spatial;
    let [x, y] = [1.0, 2.0].map(|value| Guarded::new(&vec![value; size], Placement::End));
    let (x, y) = (x.ptr(), y.ptr());
    for (name, number, _) in FUNCTIONS {
        observe(name.into(), &|| activation::call(number, x, size, [x; 2], y));
    }
    for softmax in Softmax::ALL {
        observe(format!("{softmax:?}"), &|| softmax.call(x, shape, y));
    }
    for call in Normalize::all(shape) {
        observe(format!("{call:?}"), &|| call.call([x, x, x, x, null_mut(), y]));
    }
    for operation in 0..4 {
        observe(format!("eltwise {operation}"), &|| {
            eltwise::call(operation, &[x.cast_const(); 20], x, size, y)
        });
    }
    for format in FORMATS {
        observe(format!("channels in {format:?}"), &|| unsafe {
            SimdSynetPreluLayerForward(x, x, channels, spatial, y, format);
            SimdSynetAddBias(x, channels, spatial, y, format);
        });
    }
    observe("cosine".into(), &|| unsafe { SimdCosineDistance32f(x, x, size, y) });
    observe("conversions".into(), &|| unsafe {
        SimdFloat32ToBFloat16(x, size, y.cast());
        SimdFloat32ToFloat16(x, size, y.cast());
        SimdBFloat16ToFloat32(x.cast(), size, y);
        SimdFloat16ToFloat32(x.cast(), size, y);
    });
    for flags in [0, 4].map(SimdSynetCompatibilityType) {
        observe(format!("int8 with {flags:?}"), &|| unsafe {
            SimdSynetInnerProduct8i(outer, spatial, channels, x.cast(), x.cast(), y.cast(), flags);
        });
    }
}

#[test]
fn layer_calls() {
    each_backend(|_| {
        for shape in [[3, 40, 1], [2, 40, 19], [1, 20_000, 2]] {
            each_layer(shape, |_, call| assert_no_allocation_once_warm(call));
        }
    });
}

#[test]
fn scratch_of_layer_calls_stops_growing_on_large_shapes() {
    each_backend(|_| {
        for (shape, axis) in
            [([1, 1 << 19, 1], 1), ([1, 1 << 17, 5], 1), ([1, 5, 1 << 17], 2), ([1 << 16, 5, 2], 0)]
        {
            let mut doubled = shape;
            doubled[axis] *= 2;
            // The thread keeps its scratch, so a call that needs no more allocates nothing.
            on_a_new_thread(|| {
                each_layer(shape, |_, call| call());
                each_layer(doubled, |name, call| {
                    assert_eq!(peak_bytes(call), 0, "{name} of {doubled:?}")
                });
                assert_accepted();
            });
        }
    });
}

/// Hands `check` each set of five views of one buffer that share no element unless they are equal.
fn each_tensor_layout(mut check: impl FnMut(&[Geometry; 5], &Strided)) {
    each_backend(|_| {
        for shape in [[40, 10], [9, 300]] {
            for views in [apart(shape), in_place(shape), interleaved(shape)].concat() {
                check(&views, &Strided::zeros(Dtype::F64, room(&views)));
            }
        }
    });
}

#[test]
fn softmax_calls() {
    each_tensor_layout(|[first, dy, .., output], buffer| {
        for function in Function::ALL {
            // Where the sizes of the types differ, so do the places of the views.
            let apart = first.room() as i64 <= dy.offset;
            for &[from, to] in function.types().iter().filter(|[from, to]| apart || from == to) {
                let views = [(from, first), (from, dy), (to, output)];
                let tensors = views.map(|(dtype, view)| buffer.view_as(dtype, view));
                let tensors = function.select(tensors.each_ref());
                assert_no_allocation_once_warm(|| assert_ok(function.status(&tensors, 1)));
            }
        }
    });
}

#[test]
fn elementwise_calls() {
    each_tensor_layout(|views, buffer| {
        for dtype in Dtype::FLOATS {
            let [a, b, dc, da, db] = &views.each_ref().map(|view| buffer.view_as(dtype, view));
            let [row, row_gradient] = &[(); 2].map(|()| Strided::zeros(dtype, a.shape()[1]));
            assert_no_allocation_once_warm(|| {
                for call in Call::all(1) {
                    let b = if call.form == Form::Dim { row } else { b };
                    assert_ok(call.scaled(0.5).status([a, b, da]));
                }
                assert_ok(Backward::Div.status([a, b, dc], [Some(da), Some(db)]));
                assert_ok(Backward::DivDim(1).status([a, row, dc], [Some(da), Some(row_gradient)]));
            });
        }
    });
}

/// Asserts that no vector routine of ML.NET allocates, even in a thread's first call and with four
/// threads on offer. Handing work to another thread allocates, so they all stay on the caller's.
fn check_vector_routines(shape @ [rows, columns]: [usize; 2]) {
    each_backend(|isa| {
        force_num_threads(4.try_into().unwrap());
        let allocating = ROUTINES.iter().filter(|&it| {
            let call = match it.kind {
                Kind::Matrix => routine::Call::matrix(it, shape, Data::Random, Placement::End),
                _ => routine::Call::new(it, rows * columns, Data::Random, Placement::End),
            };
            on_a_new_thread(|| {
                let bytes = peak_bytes(|| _ = call.attempt());
                assert_accepted();
                bytes > 0
            })
        });
        let names = Vec::from_iter(allocating.map(|it| it.name));
        assert!(names.is_empty(), "{names:?} allocate at {shape:?} on {isa}");
    });
}

#[test]
fn vector_routines() {
    [[2, 7], [37, 100]].into_iter().for_each(check_vector_routines);
}

#[test]
fn vector_routines_on_large_arrays() {
    check_vector_routines([700, 1500]);
}
