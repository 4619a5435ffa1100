//! A warmed-up hot call on one thread allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use lanekit::ffi::simd::{SimdGemm32fNN, SimdGemm32fNT, SimdSynetInnerProductLayerForward};

use crate::divide::Call;
use crate::simd::inner_product::Context;
use crate::softmax::softmax;
use crate::support::tensor::{Arrangement, Strided};
use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Asserts that `calls` allocates nothing the second time.
#[track_caller]
pub fn assert_no_allocation_once_warm(mut calls: impl FnMut()) {
    calls();
    let before = ALLOCATIONS.get();
    calls();
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert_accepted();
}

#[test]
fn the_counter_sees_an_allocation() {
    let before = ALLOCATIONS.get();
    drop(std::hint::black_box(Box::new(1)));
    assert_eq!(ALLOCATIONS.get() - before, 1);
}

#[test]
fn dense_calls() {
    each_backend(|_| {
        let (values, mut output) = (floats(1, 1600), vec![0.0; 1600]);
        let context = Context::new([40; 3], false, 10).with(&values, None, None);
        assert_no_allocation_once_warm(|| {
            context.forward_into(&values, &mut output);
            let (x, y) = (values.as_ptr(), output.as_mut_ptr());
            for gemm in [SimdGemm32fNN, SimdGemm32fNT] {
                unsafe { gemm(40, 40, 40, &1.0, x, 40, x, 40, &0.0, y, 40) };
            }
            unsafe { SimdSynetInnerProductLayerForward(x, x, x, 40, 40, y) };
        });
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
