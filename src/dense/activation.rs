//! What a layer applies to its outputs.

use std::ops::Range;

use super::function::Function;
use crate::gemm::Nonlinearity;
use crate::isa::{Isa, Vector, dispatch};
use crate::runtime::{AlignedBuffer, Result, require};
use crate::view::{Matrix, MatrixMut, Span, SpanMut, for_each_chunk};

/// What a layer applies to each of its outputs.
#[derive(Clone, Copy, Debug)]
pub enum Activation<'a> {
    /// Nothing.
    Identity,
    /// The same function for every output.
    Each(Function),
    /// x if x > 0, else x times the output's own slope.
    Prelu(&'a [f32]),
}

impl From<Function> for Activation<'_> {
    fn from(function: Function) -> Self {
        Self::Each(function)
    }
}

/// An activation without its parameters, for callers who name it by a number or a string, and give
/// the parameters as an array.
#[derive(Clone, Copy)]
pub struct ActivationKind {
    /// In lower case, such as "leaky_relu".
    #[cfg_attr(not(feature = "bindings"), allow(dead_code, reason = "C has only the numbers"))]
    pub name: &'static str,
    /// The usual parameters. `None` if there is one for each output, and no usual value.
    pub defaults: Option<&'static [f32]>,
    build: fn(&[f32]) -> Activation<'_>,
}

impl ActivationKind {
    /// All of them, in the order of their numbers.
    pub const ALL: [Self; 14] = {
        use Function::*;
        [
            Self::new("identity", &[], |_| Activation::Identity),
            Self::new("relu", &[], |_| Relu.into()),
            Self::new("leaky_relu", &[0.01], |p| LeakyRelu { slope: p[0] }.into()),
            Self::new("clamp", &[0.0, 6.0], |p| Clamp { lower: p[0], upper: p[1] }.into()),
            Self { name: "prelu", defaults: None, build: |slopes| Activation::Prelu(slopes) },
            Self::new("elu", &[1.0], |p| Elu { alpha: p[0] }.into()),
            Self::new("hard_swish", &[3.0, 1.0 / 6.0], |p| {
                HardSwish { shift: p[0], scale: p[1] }.into()
            }),
            Self::new("mish", &[20.0], |p| Mish { threshold: p[0] }.into()),
            Self::new("hard_sigmoid", &[1.0 / 6.0, 0.5], |p| {
                HardSigmoid { scale: p[0], shift: p[1] }.into()
            }),
            Self::new("swish", &[1.0], |p| Swish { slope: p[0] }.into()),
            Self::new("gelu", &[], |_| Gelu.into()),
            Self::new("sigmoid", &[1.0], |p| Sigmoid { slope: p[0] }.into()),
            Self::new("tanh", &[1.0], |p| Tanh { slope: p[0] }.into()),
            Self::new("softplus", &[1.0, 20.0], |p| {
                Softplus { beta: p[0], threshold: p[1] }.into()
            }),
        ]
    };

    const fn new(
        name: &'static str,
        defaults: &'static [f32],
        build: fn(&[f32]) -> Activation<'_>,
    ) -> Self {
        Self { name, defaults: Some(defaults), build }
    }

    /// The one with this `number`, for a caller who knows those up to `last`.
    pub(crate) fn numbered(argument: &str, number: i32, last: i32) -> Result<Self> {
        require!((0..=last).contains(&number), argument, number, "lie in 0 to {last}");
        Ok(Self::ALL[number as usize])
    }

    /// How many parameters it takes in a layer with that many `outputs`.
    pub fn param_count(self, outputs: usize) -> usize {
        self.defaults.map_or(outputs, <[f32]>::len)
    }

    /// The activation with its [`Self::param_count`] parameters.
    pub fn with_params(self, params: &[f32]) -> Activation<'_> {
        (self.build)(params)
    }
}

impl Nonlinearity for Function {
    fn apply(&self, values: &mut [f32], _: [usize; 2], _: Range<usize>) {
        let values = SpanMut::from(values);
        Function::apply(*self, values.read_only(), values);
    }
}

/// The slopes of a PReLU.
pub(super) struct Slopes(pub AlignedBuffer);

impl Nonlinearity for Slopes {
    fn apply(&self, values: &mut [f32], [height, width]: [usize; 2], cols: Range<usize>) {
        for (strip, slopes) in values.chunks_mut(height * width).zip(self.0[cols].chunks(width)) {
            let values = Matrix::dense(strip, height, width).col_block(0..slopes.len());
            dispatch!(|isa| prelu(isa, values, Span::from(slopes)));
        }
    }
}

#[inline(always)]
fn prelu<I: Isa>(isa: I, values: MatrixMut, slopes: Span) {
    for row in (0..values.rows()).map(|row| values.row(row)) {
        for_each_chunk!(I::F32::LANES, row.len(), |chunk| {
            row.store(chunk, row.load::<I::F32>(isa, chunk).leaky(slopes.load(isa, chunk)));
        });
    }
}
