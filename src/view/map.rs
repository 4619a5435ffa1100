//! A function of one element, applied to a span.

use super::{Element, Read, Span, SpanMut, for_each_chunk};
use crate::isa::{Isa, Pair, Vector};

/// Four registers. Each step of an approximation waits for the one before, so it takes four
/// independent registers to keep the arithmetic units busy.
type Four<I> = Pair<Pair<<I as Isa>::F32>>;

/// `output[i] = function(input[i])`. `output` may be the very span of `input`.
#[inline(always)]
pub fn map<I: Isa, S: Element, T: Element>(
    isa: I,
    input: Span<Read, S>,
    output: SpanMut<T>,
    function: impl Fn(Four<I>) -> Four<I>,
) {
    for_each_chunk!(Four::<I>::LANES, output.len(), |chunk| {
        output.store(chunk, function(input.load(isa, chunk)));
    });
}

/// `dispatch_map!(input, output, |x| y)` runs [`map`] on the back end in use.
macro_rules! dispatch_map {
    ($input:expr, $output:expr, |$x:ident| $body:expr) => {
        $crate::isa::dispatch!(|isa| $crate::view::map(
            isa,
            $input,
            $output,
            #[inline(always)]
            |$x| $body
        ))
    };
}

pub(crate) use dispatch_map;
