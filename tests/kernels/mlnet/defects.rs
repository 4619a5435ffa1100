//! The right values where ML.NET's own routines go wrong.

use lanekit::ffi::mlnet::{AddSU, AddScaleSU, MaxAbsDiffU, MaxAbsU, SdcaL1UpdateSU, Sum};

use crate::support::{Guarded, assert_accepted, assert_same_anywhere, each_backend, floats};

#[test]
fn a_sum_does_not_depend_on_the_address() {
    each_backend(|_| {
        assert_same_anywhere(|placement| {
            let src = Guarded::new(&floats(1, 1001), placement);
            unsafe { Sum(src.ptr(), 1001) }
        });
    });
}

#[test]
fn a_maximum_remembers_a_nan() {
    let src = [9.0, 0.0, 0.0, 0.0, f32::NAN, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    each_backend(|_| {
        assert!(unsafe { MaxAbsU(src.as_ptr(), 12) }.is_nan());
        assert!(unsafe { MaxAbsDiffU(0.5, src.as_ptr(), 12) }.is_nan());
        assert_accepted();
    });
}

#[test]
fn a_repeated_index_loses_no_update() {
    let (ones, zeros) = ([1.0; 4], [0; 4]);
    each_backend(|_| {
        let (src, idx, [mut plain, mut scaled, mut v, mut w]) =
            (ones.as_ptr(), zeros.as_ptr(), [0.0; 4]);
        unsafe {
            AddSU(src, idx, &mut plain, 4);
            AddScaleSU(2.0, src, idx, &mut scaled, 4);
            SdcaL1UpdateSU(1.0, src, idx, 1.5, &mut v, &mut w, 4);
        }
        assert_eq!([plain, scaled, v, w], [4.0, 8.0, 4.0, 2.5]);
    });
}
