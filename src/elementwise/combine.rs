//! One operation across any number of arrays, in a single pass.

use crate::isa::{Isa, Pair, Vector, dispatch};
use crate::view::{Span, SpanMut, for_each_chunk};

/// How the arrays' elements become one, from the first array to the last.
#[derive(Clone, Copy)]
pub enum Combination<'a> {
    Product,
    /// The sum, with a weight for each array.
    WeightedSum(Span<'a>),
    Max,
    Min,
}

impl Combination<'_> {
    /// Combines `input(0)` to `input(count - 1)`, each of which may be the very span of `output`.
    pub fn apply<'a>(self, count: usize, input: impl Fn(usize) -> Span<'a>, output: SpanMut) {
        dispatch!(|isa| self.run(isa, count, input, output));
    }

    #[inline(always)]
    fn run<'a, I: Isa>(
        self,
        isa: I,
        count: usize,
        input: impl Fn(usize) -> Span<'a>,
        output: SpanMut,
    ) {
        for_each_chunk!(Pair::<I::F32x16>::LANES, output.len(), |chunk| {
            let mut result: Pair<I::F32x16> = input(0).load(isa, chunk);
            if let Self::WeightedSum(weights) = self {
                result = result * result.constant(weights.get(0));
            }
            for index in 1..count {
                let x = input(index).load(isa, chunk);
                result = match self {
                    Self::Product => result * x,
                    Self::WeightedSum(weights) => {
                        result.constant(weights.get(index)).mul_add(x, result)
                    }
                    Self::Max => result.max(x),
                    Self::Min => result.min(x),
                };
            }
            output.store(chunk, result);
        });
    }
}
