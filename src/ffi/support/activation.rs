//! Activations by number. Simd's numbers are the first of lanekit's own.

use super::arguments::slice;
use crate::dense::{Activation, Function};
use crate::ffi::linear::*;
use crate::runtime::{Result, require};

/// A known activation, without its parameters.
#[derive(Clone, Copy)]
pub struct Kind(LkActivation);

impl Kind {
    /// Checks `number`, for a caller who knows those up to `last`.
    pub fn new(name: &str, number: i32, last: i32) -> Result<Self> {
        require!((0..=last).contains(&number), name, number, "lie in 0 to {last}");
        Ok(Self(LkActivation(number)))
    }

    /// The usual parameters. Empty if there are none, or one for each output.
    pub fn defaults(self) -> &'static [f32] {
        match self.0 {
            LK_LEAKY_RELU => &[0.01],
            LK_CLAMP => &[0.0, 6.0],
            LK_ELU | LK_SWISH | LK_SIGMOID | LK_TANH => &[1.0],
            LK_HARD_SWISH => &[3.0, 1.0 / 6.0],
            LK_MISH => &[20.0],
            LK_HARD_SIGMOID => &[1.0 / 6.0, 0.5],
            LK_SOFTPLUS => &[1.0, 20.0],
            _ => &[],
        }
    }

    /// The activation with its parameters.
    ///
    /// # Safety
    /// `params` has as many floats as this activation takes for that many `outputs`.
    pub unsafe fn with_params<'a>(
        self,
        name: &str,
        params: *const f32,
        outputs: usize,
    ) -> Result<Activation<'a>> {
        let len = if self.0 == LK_PRELU { outputs } else { self.defaults().len() };
        // SAFETY: the caller vouches for that many.
        let p = unsafe { slice(name, params, len) }?;
        Ok(Activation::Each(match self.0 {
            LK_PRELU => return Ok(Activation::Prelu(p)),
            LK_RELU => Function::Relu,
            LK_LEAKY_RELU => Function::LeakyRelu { slope: p[0] },
            LK_CLAMP => Function::Clamp { lower: p[0], upper: p[1] },
            LK_ELU => Function::Elu { alpha: p[0] },
            LK_HARD_SWISH => Function::HardSwish { shift: p[0], scale: p[1] },
            LK_MISH => Function::Mish { threshold: p[0] },
            LK_HARD_SIGMOID => Function::HardSigmoid { scale: p[0], shift: p[1] },
            LK_SWISH => Function::Swish { slope: p[0] },
            LK_GELU => Function::Gelu,
            LK_SIGMOID => Function::Sigmoid { slope: p[0] },
            LK_TANH => Function::Tanh { slope: p[0] },
            LK_SOFTPLUS => Function::Softplus { beta: p[0], threshold: p[1] },
            _ => return Ok(Activation::Identity),
        }))
    }
}
