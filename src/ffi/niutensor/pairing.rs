//! The rules for shapes.

use std::ffi::c_int;

use crate::elementwise::Broadcast;
use crate::ffi::support::descriptor::{Descriptor, require_shape};
use crate::runtime::{Result, require};

/// An entry point's rule for shapes, with its integer argument.
#[derive(Clone, Copy)]
pub enum Pairing {
    Flat,
    Cyclic(c_int),
    Vector(c_int),
    Auto(c_int),
}

impl Pairing {
    /// Whether three tensors of one shape with this many axes simply pair up.
    #[inline(always)]
    pub fn suits_equal_shapes(self, rank: i64) -> bool {
        match self {
            Self::Flat => true,
            Self::Cyclic(axis) | Self::Auto(axis) => (-rank..rank).contains(&axis.into()),
            Self::Vector(_) => false,
        }
    }

    #[inline(always)]
    pub fn check(self, a: Descriptor, b: Descriptor, c: Descriptor) -> Result<Broadcast> {
        match self {
            Self::Flat => {
                for other in [b, c] {
                    require_shape!(
                        other.count == a.count,
                        other,
                        "have as many elements as `a->shape`, {a}"
                    );
                }
                Ok(Broadcast::Flat)
            }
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
                let (axis, ndim) = (axis_of_vector(a, b, n)?, a.shape.len());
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

/// Axis `n` of `a`, modulo the number of axes, if `b` has an element for each of its indices.
#[inline(always)]
pub fn axis_of_vector(a: Descriptor, b: Descriptor, n: c_int) -> Result<usize> {
    let ndim = a.shape.len();
    require!(ndim >= 1, "a->ndim", ndim, "be at least 1");
    let axis = n.rem_euclid(ndim as c_int) as usize;
    let len = a.shape[axis] as usize;
    require_shape!(b.count == len, b, "have {len} elements, like axis {axis} of `a`");
    Ok(axis)
}

/// Whether repeating `input` along `axis` can give `output`.
#[inline(always)]
fn repeats_to(input: &[i64], output: &[i64], axis: usize) -> bool {
    let fits = |(index, (&from, &to))| from == to || (index == axis && 1 <= from && from < to);
    input.len() == output.len() && input.iter().zip(output).enumerate().all(fits)
}

/// See `nts_GetDivDimIndex`.
pub fn vector_axis(a: Descriptor, b: Descriptor) -> Option<usize> {
    let extra_axes = a.shape.len().checked_sub(b.shape.len()).filter(|_| !b.has_shape_of(a))?;
    let mut long_axes = (extra_axes..).zip(b.shape).filter(|&(_, &extent)| extent != 1);
    let (Some((facing, len)), None) = (long_axes.next(), long_axes.next()) else { return None };
    if a.shape[facing] == *len {
        Some(facing)
    } else {
        a.shape.iter().rposition(|extent| extent == len)
    }
}
