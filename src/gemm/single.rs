//! The product of one row and one column, such as a regression's for one example.
//!
//! It can take two nanoseconds, so everything travels in registers. The bits are those of the other
//! kernels, in the [order](super::Order::of_light) of a single column.

#![allow(unsafe_op_in_unsafe_fn, reason = "every access lies in the row or in the column")]

use std::array::from_fn;

use super::finish::Finish;
use super::{COLUMN_DEPTH, PANEL};
use crate::isa::{self, Isa, Vector, dispatch, jump, out_of_line};
use crate::view::{Matrix, Span};

/// `finish`(`a` `b`), where `b` has one column and at least one row.
#[inline(always)]
pub fn multiply(a: Span, b: Matrix, finish: Finish) {
    assert!(a.len() > 0 && a.len() == b.rows() && b.cols() == 1);
    let (len, step, a, b) = (a.len(), b.row_stride(), a.address(), b.address(0, 0).cast_const());
    let Finish { c, alpha, bias, offset, beta, addend } = finish;
    let bias = if bias.len() > 0 { bias.get(0) } else { offset };
    // Adding -0 changes no float.
    let (beta, addend) = if addend.rows() > 0 { (beta, addend.get(0, 0)) } else { (0.0, -0.0) };
    // SAFETY: both factors have `len` elements.
    let element = unsafe {
        if len > PANEL && step != 1 {
            out_of_line();
            dispatch!(|isa| isa.mul_add(
                beta,
                addend,
                isa.mul_add(alpha, dot(isa, a, b, step, len), bias)
            ))
        } else {
            jump!(|isa,
                   a: *const f32,
                   b: *const f32,
                   step: isize,
                   len: usize,
                   alpha: f32,
                   bias: f32,
                   beta: f32,
                   addend: f32|
             -> f32 {
                let sum =
                    if len <= PANEL { chain(isa, a, b, step, len) } else { dot(isa, a, b, 1, len) };
                isa.mul_add(beta, addend, isa.mul_add(alpha, sum, bias))
            })
        }
    };
    c.set(0, 0, element);
}

/// One chain of at most sixteen terms.
///
/// # Safety
/// `len` is at least 1. That many floats are readable at `a`, and as many from `b` on that lie `step`
/// apart.
#[inline(always)]
unsafe fn chain<I: Isa>(isa: I, a: *const f32, b: *const f32, step: isize, len: usize) -> f32 {
    let (mut sum, mut b) = (0.0, b.cast_mut());
    for k in 0..PANEL {
        sum = isa.mul_add(*a.add(k), *b, sum);
        if k + 1 == len {
            break;
        }
        b = isa::opaque(b.offset(step));
    }
    sum
}

/// Any number of terms. The blocks do not depend on each other, so the CPU works on several at once.
///
/// # Safety
/// As for [`chain`].
#[inline(always)]
unsafe fn dot<I: Isa>(isa: I, a: *const f32, b: *const f32, step: isize, len: usize) -> f32 {
    let (mut total, mut at) = (0.0, 0);
    while at < len {
        let (mut sum, end) = (I::F32x16::zero(isa), len.min(at + usize::from(COLUMN_DEPTH)));
        while end - at >= PANEL {
            sum = add_products(sum, a.add(at), b.offset(at as isize * step), step, PANEL);
            at = isa::opaque_index(at + PANEL);
        }
        if at < end {
            sum = add_products(sum, a.add(at), b.offset(at as isize * step), step, end - at);
        }
        (total, at) = (total + sum.sum(), end);
    }
    total
}

/// # Safety
/// As for [`chain`], with a `len` from 1 to 16.
#[inline(always)]
unsafe fn add_products<V: Vector>(
    sum: V,
    a: *const f32,
    b: *const f32,
    step: isize,
    len: usize,
) -> V {
    let (isa, zero) = (sum.isa(), sum.constant(0.0));
    let of_b = if step == 1 {
        V::load_masked(isa, b, len)
    } else {
        let lanes: [f32; PANEL] = from_fn(|lane| *b.offset(lane.min(len - 1) as isize * step));
        V::select(V::first(isa, len), V::read(isa, &lanes), zero)
    };
    V::load_masked(isa, a, len).mul_add(of_b, sum)
}
