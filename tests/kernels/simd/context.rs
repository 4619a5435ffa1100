//! A context of either inner product, through the calls of either version.

use std::ffi::c_void;

use lanekit::ffi::simd::*;

use crate::support::*;

/// The arguments of `Init` other than the sizes and the activation.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub v7: bool,
    /// The types of A, B and C in a 16b context. An FP32 context has none.
    pub types: Option<[Type; 3]>,
    pub transposed: bool,
    pub constant: bool,
    pub biased: bool,
}

pub fn data_type(element: Type) -> SimdTensorDataType {
    match element {
        Type::F32 => SimdTensorData32f,
        Type::Bf16 => SimdTensorData16b,
    }
}

impl Setup {
    pub const V6: Self =
        Self { v7: false, types: None, transposed: false, constant: true, biased: true };
    pub const V7: Self = Self { v7: true, ..Self::V6 };
    pub const V6_16B: Self = Self { types: Some([Type::F32; 3]), ..Self::V6 };
    pub const V7_16B: Self = Self { v7: true, ..Self::V6_16B };

    /// The types of A, B and C.
    pub fn elements(self) -> [Type; 3] {
        self.types.unwrap_or([Type::F32; 3])
    }

    /// What `Init` returns for M, N and K.
    pub fn init(self, [m, n, k]: [usize; 3], activation: i32) -> *mut c_void {
        let [trans, constant, bias] =
            [self.transposed, self.constant, self.biased].map(|flag| SimdBool(flag.into()));
        let function = SimdConvolutionActivationType(activation);
        match (self.types.map(|types| types.map(data_type)), self.v7) {
            (None, false) => {
                assert!(self.constant, "version 6 has no such argument");
                SimdSynetInnerProduct32fInit(m, k, n, trans, function)
            }
            (None, true) => {
                SimdSynetInnerProduct32fInitV7(m, n, k, trans, constant, bias, function)
            }
            (Some([a, b, c]), false) => {
                assert_eq!(activation, 0, "version 6 has no such argument");
                SimdSynetInnerProduct16bInit(m, n, k, a, b, c, trans, constant, bias)
            }
            (Some([a, b, c]), true) => {
                SimdSynetInnerProduct16bInitV7(m, n, k, a, b, c, trans, constant, bias, function)
            }
        }
    }
}

pub struct Context {
    pub ptr: *mut c_void,
    /// Decides which calls the methods make.
    pub setup: Setup,
    sizes: [usize; 3],
}

// Several threads may run one context.
unsafe impl Sync for Context {}

impl Context {
    pub fn new(setup: Setup, sizes: [usize; 3], activation: i32) -> Self {
        let ptr = setup.init(sizes, activation);
        assert!(!ptr.is_null(), "{}", last_error());
        Self { ptr, setup, sizes }
    }

    /// Calls `SetParams`. Only the FP32 one has `internal`.
    pub fn set_params(&self, [weights, bias, params]: [*mut f32; 3], internal: *mut SimdBool) {
        let context = self.ptr;
        unsafe {
            match (self.setup.types, self.setup.v7) {
                (None, _) => {
                    SimdSynetInnerProduct32fSetParams(context, weights, internal, bias, params);
                }
                (Some(_), false) => SimdSynetInnerProduct16bSetParams(context, weights, bias),
                (Some(_), true) => {
                    SimdSynetInnerProduct16bSetParamsV7(context, weights, bias, params);
                }
            }
        }
    }

    /// Sets the parameters, the weights only if they are constant. The arrays are unmapped
    /// afterwards, so a context that kept a pointer would fault.
    pub fn with(self, weights: &[f32], bias: Option<&[f32]>, params: Option<&[f32]>) -> Self {
        let arrays = [self.setup.constant.then_some(weights), bias, params]
            .map(|array| Optional::new(array, Placement::End));
        let mut internal = SimdBool(-1);
        self.set_params(arrays.each_ref().map(Optional::ptr), &mut internal);
        assert_accepted();
        if self.setup.types.is_none() {
            assert_eq!(internal, SimdBool(self.setup.constant.into()));
        }
        self
    }

    pub fn internal_bytes(&self) -> usize {
        match self.setup.types {
            None => 4 * unsafe { SimdSynetInnerProduct32fInternalBufferSize(self.ptr) },
            Some(_) => unsafe { SimdSynetInnerProduct16bInternalBufferSize(self.ptr) },
        }
    }

    pub fn external_bytes(&self) -> usize {
        match self.setup.types {
            None => 4 * unsafe { SimdSynetInnerProduct32fExternalBufferSize(self.ptr) },
            Some(_) => unsafe { SimdSynetInnerProduct16bExternalBufferSize(self.ptr) },
        }
    }

    /// Calls `Forward`. Version 6 of the FP32 one has no `b` and no `buf`.
    pub fn call(&self, [a, b, buf, c]: [*mut f32; 4]) {
        let context = self.ptr;
        unsafe {
            match (self.setup.types, self.setup.v7) {
                (None, false) => SimdSynetInnerProduct32fForward(context, a, c),
                (None, true) => SimdSynetInnerProduct32fForwardV7(context, a, b, buf, c),
                (Some(_), _) => SimdSynetInnerProduct16bForward(
                    context,
                    a.cast(),
                    b.cast(),
                    buf.cast(),
                    c.cast(),
                ),
            }
        }
    }

    /// C for `a`, and for `b` unless the weights are constant. `buf` is NULL.
    pub fn forward(&self, a: &[f32], b: &[f32]) -> Vec<f32> {
        let ([m, n, _], [type_a, type_b, type_c]) = (self.sizes, self.setup.elements());
        let (a, null) = (Stored::new(type_a, a, Placement::End), std::ptr::null_mut());
        let b = (!self.setup.constant).then(|| Stored::new(type_b, b, Placement::End));
        let c = Stored::unwritten(type_c, m * n, Placement::End);
        self.call([a.ptr(), b.as_ref().map_or(null, Stored::ptr), null, c.ptr()]);
        assert_accepted();
        c.values()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { SimdRelease(self.ptr) };
    }
}
