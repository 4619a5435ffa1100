//! The four functions, in the one form that the kernels take: a term for each element, a summary of
//! the lane's sum of terms, and a result for each element.

use super::stage::Row;
use crate::isa::Vector;
use crate::math::Exponential;
use crate::view::{Chunk, Read, Span, Working};

/// A function of a lane. Its operands are x less the lane's maximum, twice, or else y and dy.
pub trait Formula {
    /// Whether there is one input, which is taken relative to its maximum.
    const FORWARD: bool;
    /// An input whose term is 0.
    const FILL: f32 = if Self::FORWARD { f32::NEG_INFINITY } else { 0.0 };
    /// Whether a result is its term times the summary, so that the output can hold the term
    /// meanwhile.
    const KEEPS_TERMS: bool = false;
    /// Whether the results, rather than the terms, take long enough to hide prefetches behind.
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

    /// [`Self::result`] at a chunk, from the terms in the output if they were kept.
    #[inline(always)]
    fn result_at<W: Exponential, V: Vector<W>>(
        (inputs, output): Row<W>,
        max: V,
        summary: V,
        chunk: Chunk,
    ) -> V {
        if Self::KEEPS_TERMS {
            return output.load::<V>(max.isa(), chunk) * summary;
        }
        Self::result(Self::operands(inputs, max, chunk, 0.0), summary)
    }

    /// The operands at a chunk. Past its end they are those of inputs that hold `fill`.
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

/// exp(d) / S.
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

/// d - ln S.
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
