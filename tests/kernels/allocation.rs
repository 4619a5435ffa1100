//! A warmed-up hot call on one thread allocates nothing, and its scratch does not grow with the
//! shape. [`crate::products`] checks the same of the matrix products of floats.

use std::ptr::null_mut;

use lanekit::ffi::simd::*;
use lanekit::internals::force_num_threads;

use crate::divide::Call;
use crate::mlnet::call::{self as routine, Data};
use crate::mlnet::routines::{Kind, ROUTINES};
use crate::simd::activation::{self, FUNCTIONS};
use crate::simd::channels::FORMATS;
use crate::simd::eltwise;
use crate::simd::normalize::Normalize;
use crate::simd::softmax::Softmax;
use crate::softmax::softmax;
use crate::support::heap::*;
use crate::support::tensor::{Arrangement, Strided};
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

#[test]
fn tensor_calls() {
    each_backend(|_| {
        let layouts = [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR, Arrangement::STEPPED];
        let [a, b, c] = &layouts.map(|layout| Strided::new(&[40, 40], layout, &floats(1, 1600)));
        let row = Strided::dense(&[40], &floats(2, 40));
        assert_no_allocation_once_warm(|| {
            for output in [a, b, c] {
                softmax(a.descriptor(), output.descriptor(), 1);
                Call::Div(0).run([a, b, output], 0.5);
                Call::DivDim(0).run([a, &row, output], 0.0);
            }
        });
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
