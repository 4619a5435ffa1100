//! A layer that frees itself.

use std::ptr::null_mut;

use lanekit::ffi::lanekit::LkStatus;
use lanekit::ffi::linear::*;

use crate::products::Operands;
use crate::support::*;

pub struct Linear(*mut LkLinear);

// Many threads may share a layer.
unsafe impl Sync for Linear {}

impl Linear {
    /// The arrays are unmapped afterwards, so a layer that kept a pointer would fault.
    pub fn new(transposed: bool, storage: Type, operands: &Operands) -> Self {
        let Operands { sizes: [_, n, k], bias, activation, .. } = operands;
        let weights = operands.stored_weights(transposed);
        let [weights, bias, params] = [Some(&weights[..]), bias.as_deref(), activation.params()]
            .map(|array| Optional::new(array, Placement::End));
        let options = LkLinearOptions {
            layout: if transposed { LK_OUTPUTS_BY_INPUTS } else { LK_INPUTS_BY_OUTPUTS },
            storage: if storage == Type::F32 { LK_STORE_F32 } else { LK_STORE_BF16 },
            activation: LkActivation(activation.number),
            params: params.ptr(),
            ..default_options(lk_linear_options_init)
        };
        Self::try_new([*k, *n], weights.ptr(), bias.ptr(), &options).unwrap()
    }

    /// Asserts on the way that a refusal stores no handle.
    pub fn try_new(
        [inputs, outputs]: [usize; 2],
        weights: *const f32,
        bias: *const f32,
        options: *const LkLinearOptions,
    ) -> Result<Self, LkStatus> {
        let mut layer = null_mut();
        let status = unsafe { lk_linear_new(inputs, outputs, weights, bias, options, &mut layer) };
        assert_eq!(layer.is_null(), status != lanekit::ffi::lanekit::LK_OK);
        if layer.is_null() { Err(status) } else { Ok(Self(layer)) }
    }

    pub fn ptr(&self) -> *const LkLinear {
        self.0
    }

    /// Each matrix is an address and a stride.
    pub fn call(
        &self,
        rows: usize,
        x: (*const f32, usize),
        residual: (*const f32, usize),
        y: (*mut f32, usize),
    ) -> LkStatus {
        unsafe { lk_linear_forward(self.0, rows, x.0, x.1, residual.0, residual.1, y.0, y.1) }
    }

    /// The result for dense arrays that lie apart.
    pub fn forward(&self, x: &[f32], residual: Option<&[f32]>, placement: Placement) -> Vec<f32> {
        let (inputs, outputs) = unsafe { (lk_linear_inputs(self.0), lk_linear_outputs(self.0)) };
        let (rows, x, residual) =
            (x.len() / inputs, Guarded::new(x, placement), Optional::new(residual, placement));
        let y = Stored::unwritten(Type::F32, rows * outputs, placement);
        assert_ok(self.call(rows, (x.ptr(), 0), (residual.ptr(), 0), (y.ptr(), 0)));
        y.values()
    }
}

impl Drop for Linear {
    fn drop(&mut self) {
        unsafe { lk_linear_free(self.0) };
    }
}
