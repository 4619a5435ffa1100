//! A layer that frees itself.

use std::ptr::null_mut;

use lanekit::ffi::lanekit::LkStatus;
use lanekit::ffi::linear::*;

use crate::products::Operands;
use crate::support::*;

pub const STORAGES: [LkWeightStorage; 5] =
    [LK_STORE_F32, LK_STORE_BF16, LK_STORE_F16, LK_STORE_Q8_0, LK_STORE_Q4_0];

/// The default options, but for the storage.
pub fn options_for(storage: LkWeightStorage) -> LkLinearOptions {
    LkLinearOptions { storage, ..default_options(lk_linear_options_init) }
}

/// Hands `make` the bias of `operands`, and options with their activation.
fn with_parameters(
    storage: LkWeightStorage,
    Operands { bias, activation, .. }: &Operands,
    make: impl FnOnce(*const f32, LkLinearOptions) -> Result<Linear, LkStatus>,
) -> Linear {
    let [bias, params] =
        [bias.as_deref(), activation.params()].map(|array| Optional::new(array, Placement::End));
    let (activation, params) = (LkActivation(activation.number), params.ptr());
    let options = LkLinearOptions { activation, params, ..options_for(storage) };
    make(bias.ptr(), options).unwrap_or_else(|_| panic!("{}", last_error()))
}

pub struct Linear(*mut LkLinear);

// Many threads may share a layer.
unsafe impl Sync for Linear {}

impl Linear {
    pub fn new(transposed: bool, storage: Type, operands: &Operands) -> Self {
        let storage = if storage == Type::F32 { LK_STORE_F32 } else { LK_STORE_BF16 };
        Self::stored_as(storage, transposed, operands)
    }

    /// The arrays are unmapped afterwards, so a layer that kept a pointer would fault.
    pub fn stored_as(storage: LkWeightStorage, transposed: bool, operands: &Operands) -> Self {
        let [_, n, k] = operands.sizes;
        let weights = Guarded::new(&operands.stored_weights(transposed), Placement::End);
        let layout = if transposed { LK_OUTPUTS_BY_INPUTS } else { LK_INPUTS_BY_OUTPUTS };
        with_parameters(storage, operands, |bias, options| {
            Self::try_new([k, n], weights.ptr(), bias, &LkLinearOptions { layout, ..options })
        })
    }

    /// The layer of `operands`, but with `blocks` for its weights.
    pub fn from_blocks(storage: LkWeightStorage, blocks: &[u8], operands: &Operands) -> Self {
        let [_, n, k] = operands.sizes;
        let blocks = Guarded::new(blocks, Placement::End);
        with_parameters(storage, operands, |bias, options| {
            Self::try_from_blocks([k, n], &blocks, bias, &options)
        })
    }

    pub fn try_new(
        [inputs, outputs]: [usize; 2],
        weights: *const f32,
        bias: *const f32,
        options: *const LkLinearOptions,
    ) -> Result<Self, LkStatus> {
        Self::made(|layer| unsafe { lk_linear_new(inputs, outputs, weights, bias, options, layer) })
    }

    pub fn try_from_blocks(
        [inputs, outputs]: [usize; 2],
        blocks: &[u8],
        bias: *const f32,
        options: *const LkLinearOptions,
    ) -> Result<Self, LkStatus> {
        let (blocks, size) = (blocks.as_ptr().cast(), blocks.len());
        Self::made(|layer| unsafe {
            lk_linear_from_blocks(inputs, outputs, blocks, size, bias, options, layer)
        })
    }

    /// Asserts on the way that a refusal stores no handle.
    fn made(make: impl FnOnce(&mut *mut LkLinear) -> LkStatus) -> Result<Self, LkStatus> {
        let mut layer = null_mut();
        let status = make(&mut layer);
        assert_eq!(layer.is_null(), status != lanekit::ffi::lanekit::LK_OK);
        if layer.is_null() { Err(status) } else { Ok(Self(layer)) }
    }

    /// The weights, as they are written to an array at that placement.
    pub fn blocks(&self, placement: Placement) -> Vec<u8> {
        let size = unsafe { lk_linear_blocks_size(self.0) };
        let blocks = Guarded::new(&vec![0xA5u8; size], placement);
        assert_ok(unsafe { lk_linear_to_blocks(self.0, blocks.ptr().cast(), size) });
        blocks.to_vec()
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
