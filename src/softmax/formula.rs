//! Softmax, log-softmax and their gradients, in the one form that all the kernels compute:
//!
//! 1. Each element gives a *term*.
//! 2. The sum of a row's terms gives the row's *summary*.
//! 3. Each element and the summary give a *result*.
//!
//! | Formula | Term | Summary of the sum S | Result |
//! |---|---|---|---|
//! | [`Softmax`] | exp(d) | 1 / S | exp(d) / S |
//! | [`LogSoftmax`] | exp(d) | ln S | d - ln S |
//! | [`SoftmaxGradient`] | y dy | S | y (dy - S) |
//! | [`LogSoftmaxGradient`] | dy | S | dy - exp(y) S |
//!
//! Here d is the input minus its row's maximum, y is the forward result, and dy is the gradient of
//! y.

use crate::isa::Vector;
use crate::math::Exponential;
use crate::view::{Chunk, Read, Span, SpanMut, Working};

/// Equally long spans of the two inputs and the output.
pub type Spans<'a, W> = ([Span<'a, Read, W>; 2], SpanMut<'a, W>);

/// A function of a row. Its two operands are y and dy for a gradient; for a forward formula, both
/// are d.
pub trait Formula {
    /// Whether this is a forward formula, which has one input and subtracts the row's maximum from
    /// it.
    const FORWARD: bool;
    /// An input whose term is 0. It fills the lanes past the end of a row.
    const FILL: f32 = if Self::FORWARD { f32::NEG_INFINITY } else { 0.0 };
    /// Whether a result is its term times the summary. The kernels then keep the terms in the
    /// output, and need not compute them twice.
    const KEEPS_TERMS: bool = false;
    /// Whether the results take more arithmetic than the terms. The kernels prefetch during the
    /// slower of the two passes.
    const SLOW_RESULTS: bool = false;

    fn term<W: Exponential, V: Vector<W>>(operands: [V; 2]) -> V;

    #[inline(always)]
    fn summary<W: Exponential, V: Vector<W>>(sum: V) -> V {
        sum
    }

    #[inline(always)]
    fn result<W: Exponential, V: Vector<W>>(operands: [V; 2], summary: V) -> V {
        Self::term(operands) * summary
    }

    /// The results of a chunk. If the formula keeps its terms, they are read from the output.
    #[inline(always)]
    fn result_at<W: Exponential, V: Vector<W>>(
        (inputs, output): Spans<W>,
        max: V,
        summary: V,
        chunk: Chunk,
    ) -> V {
        if Self::KEEPS_TERMS {
            return output.load::<V>(max.isa(), chunk) * summary;
        }
        Self::result(Self::operands(inputs, max, chunk, 0.0), summary)
    }

    /// The operands of a chunk. In the lanes past its end, the inputs count as `fill`.
    #[inline(always)]
    fn operands<W: Working, V: Vector<W>>(
        [first, second]: [Span<Read, W>; 2],
        max: V,
        chunk: Chunk,
        fill: f32,
    ) -> [V; 2] {
        let first: V = first.load_or(max.isa(), chunk, fill);
        if Self::FORWARD {
            [first - max; 2]
        } else {
            [first, second.load_or(max.isa(), chunk, fill)]
        }
    }
}

/// exp(d) divided by the sum of exp(d).
pub enum Softmax {}

impl Formula for Softmax {
    const FORWARD: bool = true;
    const KEEPS_TERMS: bool = true;

    #[inline(always)]
    fn term<W: Exponential, V: Vector<W>>([d, _]: [V; 2]) -> V {
        W::exp_nonpositive(d)
    }

    #[inline(always)]
    fn summary<W: Exponential, V: Vector<W>>(sum: V) -> V {
        sum.constant(1.0.into()) / sum
    }
}

/// d minus the logarithm of the sum of exp(d).
pub enum LogSoftmax {}

impl Formula for LogSoftmax {
    const FORWARD: bool = true;

    #[inline(always)]
    fn term<W: Exponential, V: Vector<W>>(operands: [V; 2]) -> V {
        Softmax::term(operands)
    }

    #[inline(always)]
    fn summary<W: Exponential, V: Vector<W>>(sum: V) -> V {
        W::log(sum)
    }

    #[inline(always)]
    fn result<W: Exponential, V: Vector<W>>([d, _]: [V; 2], log_sum: V) -> V {
        d - log_sum
    }
}

/// y (dy - the sum of y dy).
pub enum SoftmaxGradient {}

impl Formula for SoftmaxGradient {
    const FORWARD: bool = false;

    #[inline(always)]
    fn term<W: Exponential, V: Vector<W>>([y, dy]: [V; 2]) -> V {
        y * dy
    }

    #[inline(always)]
    fn result<W: Exponential, V: Vector<W>>([y, dy]: [V; 2], sum: V) -> V {
        y * (dy - sum)
    }
}

/// dy - exp(y) times the sum of dy.
pub enum LogSoftmaxGradient {}

impl Formula for LogSoftmaxGradient {
    const FORWARD: bool = false;
    const SLOW_RESULTS: bool = true;

    #[inline(always)]
    fn term<W: Exponential, V: Vector<W>>([_, dy]: [V; 2]) -> V {
        dy
    }

    #[inline(always)]
    fn result<W: Exponential, V: Vector<W>>([y, dy]: [V; 2], sum: V) -> V {
        W::exp(y).mul_add(V::zero(sum.isa()) - sum, dy)
    }
}
