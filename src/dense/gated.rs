//! The gated activation of a transformer's feed-forward layers (Shazeer, 2020).

use super::activation::Activation;
use crate::isa::{Isa, Vector, dispatch_narrow};
use crate::runtime::{Error, Result};
use crate::tensor::{Needs, Operand, TensorView, TensorViewMut, for_rows};
use crate::view::{Span, SpanMut, blocks, for_each_chunk};

/// The elements whose activations wait on the stack for their products.
const PIECE: usize = 512;

/// `out` = `activation`(`gate`) × `up`, element by element. With Swish that is SwiGLU, and with GELU
/// it is GEGLU. A PReLU is refused.
///
/// The tensors have one shape. Each is f32, f16 or bf16, and the arithmetic is in f32. `out` may be
/// either input.
pub fn gated_activation(
    gate: TensorView,
    up: TensorView,
    activation: Activation,
    out: TensorViewMut,
) -> Result<()> {
    let (gate, up) = (Operand::input("gate", gate)?, Operand::input("up", up)?);
    let out = Operand::output("out", out)?;
    up.require_shape_of(gate)?;
    out.require_shape_of(gate)?;
    let function = match activation {
        Activation::Identity => None,
        Activation::Each(function) => Some(function),
        Activation::Prelu(_) => {
            return Err(Error::invalid("activation", "a PReLU", "be the same for every element"));
        }
    };
    for_rows(&[gate, up].map(|it| (it, it.row_len())), out, Needs::Elements, &|inputs, out| {
        let mut activated = [0.0; PIECE];
        for row in 0..out.rows() {
            for cols in blocks(0..out.cols(), PIECE) {
                let [mut gate, up] = [0, 1].map(|input| inputs[input].row(row).slice(cols.clone()));
                if let Some(function) = function {
                    let activated = SpanMut::from(&mut activated[..cols.len()]);
                    function.apply(gate, activated);
                    gate = activated.read_only();
                }
                let out = out.row(row).slice(cols);
                dispatch_narrow!(|isa| multiply(isa, gate, up, out));
            }
        }
    })
}

#[inline(always)]
fn multiply<I: Isa>(isa: I, a: Span, b: Span, out: SpanMut) {
    for_each_chunk!(I::F32::LANES, out.len(), |chunk| {
        out.store(chunk, a.load::<I::F32>(isa, chunk) * b.load(isa, chunk));
    });
}
