//! What a layer applies to its outputs.

use std::ops::Range;

use super::Function;
use crate::gemm::{Nonlinearity, PANEL, PanelRow};
use crate::isa::{Isa, Vector, dispatch};
use crate::runtime::AlignedBuffer;
use crate::view::{Chunk, Span, SpanMut};

/// A function of each output.
#[derive(Clone, Copy)]
pub enum Activation<'a> {
    Identity,
    /// The same function for every output.
    Each(Function),
    /// x if x > 0, else x times the output's own slope.
    Prelu(&'a [f32]),
}

impl Nonlinearity for Function {
    fn apply(&self, values: &mut [PanelRow], _: usize, _: Range<usize>) {
        let values = SpanMut::from(values.as_flattened_mut());
        Function::apply(*self, values.read_only(), values);
    }
}

/// The slopes of a PReLU.
pub(super) struct Slopes(pub AlignedBuffer);

impl Nonlinearity for Slopes {
    fn apply(&self, values: &mut [PanelRow], height: usize, cols: Range<usize>) {
        for (values, slopes) in values.chunks_mut(height).zip(self.0[cols].chunks(PANEL)) {
            dispatch!(|isa| prelu(isa, values, Span::from(slopes)));
        }
    }
}

#[inline(always)]
fn prelu<I: Isa>(isa: I, values: &mut [PanelRow], slopes: Span) {
    let slopes: I::F32x16 = slopes.load(isa, Chunk::at(0, slopes.len()));
    for row in values {
        I::F32x16::read(isa, row).leaky(slopes).write(row);
    }
}
