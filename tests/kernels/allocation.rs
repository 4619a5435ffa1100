//! A warmed-up hot call on one thread allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use lanekit::ffi::simd::SimdGemm32fNN;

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

#[test]
fn warmed_up_calls_allocate_nothing() {
    each_backend(|_| {
        let (values, mut output) = (floats(1, 1600), vec![0.0; 1600]);
        let context = Context::new([40; 3], false, 10).with(&values, None, None);
        let layouts = [Arrangement::ROW_MAJOR, Arrangement::COLUMN_MAJOR, Arrangement::STEPPED];
        let [a, b, c] = &layouts.map(|layout| Strided::new(&[40, 40], layout, &values));
        let (x, row) = (values.as_ptr(), Strided::dense(&[40], &values[..40]));
        let mut allocations = || {
            let before = ALLOCATIONS.get();
            context.forward_into(&values, &mut output);
            unsafe { SimdGemm32fNN(40, 40, 40, &1.0, x, 40, x, 40, &0.0, output.as_mut_ptr(), 40) };
            for output in [a, b, c] {
                softmax(a.descriptor(), output.descriptor(), 1);
                Call::Div(0).run([a, b, output], 0.5);
                Call::DivDim(0).run([a, &row, output], 0.0);
            }
            ALLOCATIONS.get() - before
        };
        allocations();
        assert_eq!(allocations(), 0);
        assert_accepted();
    });
}
