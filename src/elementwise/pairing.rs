//! The rules by which the shapes of two inputs and an output go together.

use super::broadcast::Broadcast;
use crate::runtime::{Result, require};
use crate::tensor::{Operand, count_elements};

/// A rule for the shapes of the inputs `a` and `b`, and of `out`.
#[derive(Clone, Copy)]
pub enum Pairing {
    /// Each input broadcasts to `out`, as in numpy.
    Broadcast,
    /// The three have equally many elements, which pair in row-major order.
    Flat,
    /// The three have one shape, but that an input may be shorter along this axis, and then repeats.
    Cyclic(i32),
    /// `b` is a vector along this axis of `a`, which is taken modulo the number of axes.
    Vector(i32),
    /// `b` is a scalar, or else a vector along its [`vector_axis`], or else [`Self::Cyclic`] with
    /// the shape of `a`.
    Auto(i32),
}

impl Pairing {
    /// Whether three tensors of one shape with this many axes simply pair up.
    #[inline(always)]
    pub(super) fn suits_equal_shapes(self, rank: usize) -> bool {
        match self {
            Self::Broadcast | Self::Flat => true,
            Self::Cyclic(axis) | Self::Auto(axis) => (-(rank as i32)..rank as i32).contains(&axis),
            Self::Vector(_) => false,
        }
    }

    /// The axis of `a` along which `b` is a vector, provided that it has that axis's length. `a` has
    /// the shape of `out`, and at most 32 axes.
    #[inline(always)]
    pub(super) fn axis_of_vector(self, a: &[i64], b: &[i64]) -> Option<usize> {
        match self {
            // Most axes are in range, and so need no division.
            Self::Vector(axis) if (axis as usize) < a.len() => Some(axis as usize),
            Self::Vector(axis) => axis.checked_rem_euclid(a.len() as i32).map(|axis| axis as usize),
            Self::Auto(_) => find_vector_axis(a, b),
            Self::Broadcast => only_long_axis(a, b).map(|(axis, _)| axis),
            Self::Flat | Self::Cyclic(_) => None,
        }
    }

    /// Whether `b` is one number for all the elements of `a`, which has the shape of `out`.
    #[inline(always)]
    pub(super) fn takes_as_scalar(self, a: &[i64], b: &[i64]) -> bool {
        match self {
            Self::Auto(_) => b.is_empty(),
            Self::Broadcast => b.len() <= a.len() && b.iter().all(|&extent| extent == 1),
            _ => false,
        }
    }

    /// Refuses shapes that break the rule, and says how the others spread over `out`.
    #[inline(always)]
    pub(super) fn check(self, a: Operand, b: Operand, out: Operand) -> Result<Broadcast> {
        match self {
            Self::Broadcast => {
                a.require_broadcast_to(out)?;
                b.require_broadcast_to(out)?;
                Ok(Broadcast::Stretched)
            }
            Self::Flat => match [b, out].into_iter().find(|other| other.count() != a.count()) {
                Some(other) => Err(other.shape_unlike("have as many elements as", a, "")),
                None => Ok(Broadcast::Flat),
            },
            Self::Cyclic(axis) => {
                let axis = out.axis(axis.into())?;
                match [a, b].into_iter().find(|it| !repeats_to(it.shape(), out.shape(), axis)) {
                    Some(input) => {
                        let rest = format_args!(", but may be shorter on axis {axis}, down to 1");
                        Err(input.shape_unlike("equal", out, rest))
                    }
                    None => Ok(Broadcast::Cyclic(axis)),
                }
            }
            Self::Vector(axis) => {
                let axis = require_vector(a, b, axis)?;
                if out.shape().len() != a.shape().len() || out.count() != a.count() {
                    return Err(out.shape_unlike("have as many axes and elements as", a, ""));
                }
                Ok(Broadcast::AlongAxis(axis))
            }
            Self::Auto(axis) => {
                out.require_shape_of(a)?;
                if b.shape().is_empty() {
                    Ok(Broadcast::Scalar)
                } else if let Some(axis) = find_vector_axis(a.shape(), b.shape()) {
                    Ok(Broadcast::AlongAxis(axis))
                } else if b.has_shape_of(a) {
                    out.axis(axis.into()).map(Broadcast::Cyclic)
                } else {
                    Err(b.shape_unlike("be a scalar, equal", a, ", or lie along an axis"))
                }
            }
        }
    }
}

/// Axis `index` of `a`, modulo the number of axes, if `b` has an element for each of its indices.
#[inline(always)]
pub(super) fn require_vector(a: Operand, b: Operand, index: i32) -> Result<usize> {
    let rank = a.shape().len();
    require!(rank >= 1, "a.ndim", rank, "be at least 1");
    let axis = index.rem_euclid(rank as i32) as usize;
    let len = a.shape()[axis] as usize;
    if b.count() != len {
        return Err(b.shape_unlike(
            format_args!("have {len} elements, like axis {axis} of"),
            a,
            "",
        ));
    }
    Ok(axis)
}

/// Whether repeating `input` along `axis` can give `output`.
#[inline(always)]
fn repeats_to(input: &[i64], output: &[i64], axis: usize) -> bool {
    let fits = |(index, (&from, &to))| from == to || (index == axis && 1 <= from && from < to);
    input.len() == output.len() && input.iter().zip(output).enumerate().all(fits)
}

/// The axis of `a` along which `b` is a vector, judged by the shapes alone.
///
/// There is one only if the shapes differ and `b` has exactly one extent that is not 1. It is the
/// axis that broadcasting aligns with that extent, if it is as long, and else the last axis of
/// `a` that is.
pub fn vector_axis(a: &[i64], b: &[i64]) -> Result<Option<usize>> {
    count_elements("a", a)?;
    count_elements("b", b)?;
    Ok(find_vector_axis(a, b))
}

fn find_vector_axis(a: &[i64], b: &[i64]) -> Option<usize> {
    let (aligned, len) = only_long_axis(a, b).filter(|_| !a.iter().eq(b))?;
    if a[aligned] == len { Some(aligned) } else { a.iter().rposition(|&extent| extent == len) }
}

/// If exactly one extent of `b` is not 1: the axis of `a` that broadcasting aligns with it,
/// and that extent.
#[inline(always)]
fn only_long_axis(a: &[i64], b: &[i64]) -> Option<(usize, i64)> {
    let first = a.len().checked_sub(b.len())?;
    let mut long_axes = (first..).zip(b.iter().copied()).filter(|&(_, extent)| extent != 1);
    long_axes.next().filter(|_| long_axes.next().is_none())
}
