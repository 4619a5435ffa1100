//! The cosine distance.

use crate::ffi::support::arguments::{output, sizes, span};
use crate::ffi::support::or_neutral;
use crate::vector::cosine_distance;

/// `*distance` = 1 - a.b / (|a| |b|), not clamped, within 2e-6 for any finite elements. NaN if
/// either vector is zero or empty.
///
/// # Safety
/// - Reads `a`, `b`: `size` floats.
/// - Writes `distance`: one float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn SimdCosineDistance32f(
    a: *const f32,
    b: *const f32,
    size: usize,
    distance: *mut f32,
) {
    or_neutral("SimdCosineDistance32f", (), || {
        sizes([("size", size)])?;
        let value = cosine_distance(span("a", a, size)?, span("b", b, size)?);
        output("distance", distance)?.write(value);
        Ok(())
    });
}
