//! Recognises a binary for Simd 7 that has bound 6.2's FP32 inner product.
//!
//! Such a binary passes N and K in each other's place, `constB` as the activation, and B as `dst`.
//! Its `Init` looks like a valid call of 6.2, so only its later calls can give it away: it passes
//! NULL for an array that 7 ignores, or it asks for the size of `buf`, which 6.2 does not have.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{
    SimdConvolutionActivationIdentity, SimdConvolutionActivationRelu, SimdConvolutionActivationType,
};
use crate::runtime::{Error, Result, require};

/// Whether a context's caller uses the signatures of Simd 7 on the functions of 6.2. By default it
/// is known not to.
#[derive(Default)]
pub(super) struct Mismatch {
    possible: bool,
    detected: AtomicBool,
}

impl Mismatch {
    /// For a context from 6.2's `Init`, whose activation may be a `constB` of 0 or 1.
    pub fn after_init(activation: SimdConvolutionActivationType) -> Self {
        let possible =
            matches!(activation, SimdConvolutionActivationIdentity | SimdConvolutionActivationRelu);
        Self { possible, detected: AtomicBool::new(false) }
    }

    /// Notes a call that only Simd 7 has.
    pub fn note_simd_7_call(&self) {
        if self.possible {
            self.detected.store(true, Relaxed);
        }
    }

    /// Refuses a context whose caller has given itself away.
    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        require!(
            !self.detected.load(Relaxed),
            "context",
            "from Simd 6.2's Init, and has gone to Simd 7's ExternalBufferSize",
            "serve one version"
        );
        Ok(())
    }

    /// Adds the remedy to a refusal that a mismatch may have caused.
    #[cold]
    pub fn explain(&self, mut error: Error) -> Error {
        if let (Error::InvalidArgument(refusal), true) = (&mut error, self.possible) {
            refusal.advise("a binary for Simd 7 needs the library that `make simd7` builds");
        }
        error
    }
}
