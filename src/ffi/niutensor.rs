//! NiuTensor: element-wise division, c = a / b + alpha * c.
//!
//! All tensors are f32, with any strides. With an `alpha` of zero each result is one IEEE division,
//! bit for bit, and the old c has no effect, even a NaN. Otherwise the error is at most 2^-22 of
//! the sum of the two addends' magnitudes. Division by zero gives an infinity or NaN, and is no
//! error.

use std::ffi::c_int;

use super::lanekit::{LkStatus, LkTensor};
use super::support::contiguous::alike_and_contiguous;
use super::support::descriptor::{Descriptor, require_shape};
use super::support::{or_neutral, with_status};
use crate::elementwise::{self, Broadcast, Divide};
use crate::runtime::{Result, is_tracing, require, trace};
use crate::tensor::Layout;

/// Divides element by element, repeating the inputs along the axis `leadingDim`:
///
/// `c[p, i, q] = a[p, i mod A, q] / b[p, i mod B, q] + alpha * c[p, i, q]`
///
/// The three have the same extents on every other axis. On that one, A and B lie between 1 and c's
/// extent, or all three are 0. `leadingDim` lies in [-ndim, ndim), or is 0 or -1 if there is no
/// axis.
///
/// # Safety
/// The descriptors are true to `LkTensor`, and no other thread writes their elements meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_Div(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { divide("nts_Div", [a, b, c], "c", alpha, Pairing::Cyclic(leadingDim)) }
}

/// `nts_Div` with `a` as the output: `a = a / b + alpha * a`.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivMe(
    a: *const LkTensor,
    b: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { divide("nts_DivMe", [a, b, a], "a", alpha, Pairing::Cyclic(leadingDim)) }
}

/// Divides by a vector along axis `n` of `a`, which is taken modulo `a->ndim`:
///
/// `c[p, j, q] = a[p, j, q] / b[j] + alpha * c[p, j, q]`
///
/// `a` has at least one axis. `b` has any shape with `a->shape[n]` elements, read in row-major
/// order. `c` has a's `ndim` and number of elements, and pairs with `a` in row-major order.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivDim(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    n: c_int,
    alpha: f32,
) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { divide("nts_DivDim", [a, b, c], "c", alpha, Pairing::Vector(n)) }
}

/// The axis of `a` along which `b` is a vector for `nts_DivDim`, or -1. It reads no element.
///
/// There is one only if the shapes differ, `b` has no more axes than `a`, and exactly one extent of
/// `b` is not 1. With the last axes of both aligned, it is the axis that faces that extent, if it
/// is as long; and else the last axis of `a` that is. A refused descriptor gives -1.
///
/// # Safety
/// The descriptors and their shapes are readable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_GetDivDimIndex(a: *const LkTensor, b: *const LkTensor) -> c_int {
    or_neutral("nts_GetDivDimIndex", -1, || {
        // SAFETY: the caller vouches for the descriptors.
        let (a, b) = unsafe { (Descriptor::read("a", a)?, Descriptor::read("b", b)?) };
        Ok(vector_axis(a, b).map_or(-1, |axis| axis as c_int))
    })
}

/// Divides as the shapes suggest; `c` has the shape of `a`. The first rule that applies decides:
///
/// 1. If `b` has no axis, it is the one divisor.
/// 2. If `nts_GetDivDimIndex` finds an axis, `nts_DivDim` along it.
/// 3. If the shapes are equal, `nts_Div`. Only this rule uses `leadingDim`.
///
/// Any other shapes are refused.
///
/// # Safety
/// As for `nts_Div`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nts_DivAuto(
    a: *const LkTensor,
    b: *const LkTensor,
    c: *const LkTensor,
    alpha: f32,
    leadingDim: c_int,
) -> LkStatus {
    // SAFETY: the caller vouches for the descriptors.
    unsafe { divide("nts_DivAuto", [a, b, c], "c", alpha, Pairing::Auto(leadingDim)) }
}

/// # Safety
/// As for `nts_Div`.
#[inline(always)]
unsafe fn divide(
    function: &str,
    tensors: [*const LkTensor; 3],
    output_name: &'static str,
    alpha: f32,
    pairing: Pairing,
) -> LkStatus {
    let operation = Divide { alpha };
    // SAFETY: the caller vouches for the descriptors.
    with_status(function, || unsafe {
        if let Pairing::Cyclic(axis) | Pairing::Auto(axis) = pairing
            && let Some((rank, a, b, c)) = alike_and_contiguous(tensors)
            && (-(rank as c_int)..rank as c_int).contains(&axis)
            && !is_tracing()
            && elementwise::try_contiguous(operation, a, b, c)
        {
            return Ok(());
        }
        apply(function, tensors, output_name, operation, pairing)
    })
}

/// # Safety
/// As for `nts_Div`.
#[inline(never)]
unsafe fn apply(
    function: &str,
    [a, b, c]: [*const LkTensor; 3],
    output_name: &'static str,
    operation: Divide,
    pairing: Pairing,
) -> Result<()> {
    // SAFETY: the caller vouches for the descriptors.
    let (a, b, c) = unsafe {
        (Descriptor::read("a", a)?, Descriptor::read("b", b)?, Descriptor::read(output_name, c)?)
    };
    let (mut in_a, mut in_b, mut in_c) = (Layout::default(), Layout::default(), Layout::default());
    let (first, second, output) = (a.input(&mut in_a)?, b.input(&mut in_b)?, c.output(&mut in_c)?);
    let broadcast = pairing.check(a, b, c)?;
    trace(
        function,
        move || format!("{a} / {b}"),
        || elementwise::apply(operation, first, second, output, broadcast),
    )
}

/// An entry point's rule for shapes, with its integer argument.
#[derive(Clone, Copy)]
enum Pairing {
    Cyclic(c_int),
    Vector(c_int),
    Auto(c_int),
}

impl Pairing {
    #[inline(always)]
    fn check(self, a: Descriptor, b: Descriptor, c: Descriptor) -> Result<Broadcast> {
        match self {
            Self::Cyclic(leading_dim) => {
                let axis = c.axis("leadingDim", leading_dim.into())?;
                for input in [a, b] {
                    require_shape!(
                        repeats_to(input.shape, c.shape, axis),
                        input,
                        "equal `{}->shape`, {c}, but may be shorter on axis {axis}, down to 1",
                        c.name
                    );
                }
                Ok(Broadcast::Cyclic(axis))
            }
            Self::Vector(n) => {
                let ndim = a.shape.len();
                require!(ndim >= 1, "a->ndim", ndim, "be at least 1");
                let axis = n.rem_euclid(ndim as c_int) as usize;
                let len = a.shape[axis] as usize;
                require_shape!(b.count == len, b, "have {len} elements, like axis {axis} of `a`");
                let pairs = c.shape.len() == ndim && c.count == a.count;
                require_shape!(pairs, c, "have as many axes and elements as `a->shape`, {a}");
                Ok(Broadcast::AlongAxis(axis))
            }
            Self::Auto(leading_dim) => {
                c.require_shape_of(a)?;
                if b.shape.is_empty() {
                    return Ok(Broadcast::Scalar);
                } else if let Some(axis) = vector_axis(a, b) {
                    return Ok(Broadcast::AlongAxis(axis));
                }
                let equal = b.has_shape_of(a);
                require_shape!(
                    equal,
                    b,
                    "be a scalar, equal `a->shape`, {a}, or lie along an axis"
                );
                c.axis("leadingDim", leading_dim.into()).map(Broadcast::Cyclic)
            }
        }
    }
}

/// Whether repeating `input` along `axis` can give `output`.
#[inline(always)]
fn repeats_to(input: &[i64], output: &[i64], axis: usize) -> bool {
    let fits = |(index, (&from, &to))| from == to || (index == axis && 1 <= from && from < to);
    input.len() == output.len() && input.iter().zip(output).enumerate().all(fits)
}

fn vector_axis(a: Descriptor, b: Descriptor) -> Option<usize> {
    let extra_axes = a.shape.len().checked_sub(b.shape.len()).filter(|_| !b.has_shape_of(a))?;
    let mut long_axes = (extra_axes..).zip(b.shape).filter(|&(_, &extent)| extent != 1);
    let (Some((facing, len)), None) = (long_axes.next(), long_axes.next()) else { return None };
    if a.shape[facing] == *len {
        Some(facing)
    } else {
        a.shape.iter().rposition(|extent| extent == len)
    }
}
