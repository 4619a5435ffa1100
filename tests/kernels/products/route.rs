//! The ways to one product through the C ABI.

use std::ptr::{null, null_mut};

use lanekit::ffi::linear::lk_linear_bytes;
use lanekit::ffi::simd::*;

use super::Operands;
use crate::linear::call::Linear;
use crate::simd::context::{Context, Setup};
use crate::support::Type::{Bf16, F32};
use crate::support::activation::{Activation, GELU, IDENTITY};
use crate::support::*;

/// An entry point, with the arguments that choose its kernel. Transposed weights are N x K.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// C starts as the bias, and `beta` is 1 if there is one.
    Gemm {
        transposed: bool,
    },
    /// One call for each row.
    LayerForward,
    Context(Setup),
    Linear {
        transposed: bool,
        storage: Type,
    },
}

impl Route {
    /// Every entry point in both layouts, with 16b in each combination of `types`.
    fn with_types(types: &[[Type; 3]]) -> Vec<Self> {
        let mut routes = vec![Self::LayerForward];
        for transposed in [false, true] {
            routes.push(Self::Gemm { transposed });
            routes.extend([F32, Bf16].map(|storage| Self::Linear { transposed, storage }));
            routes.push(Self::Context(Setup { transposed, ..Setup::V6 }));
            for constant in [true, false] {
                let kinds = types.iter().copied().map(Some).chain([None]);
                let setup = |types| Setup { types, transposed, constant, ..Setup::V7 };
                routes.extend(kinds.map(setup).map(Self::Context));
            }
        }
        routes
    }

    /// The routes that between them reach every kernel.
    pub fn main() -> Vec<Self> {
        Self::with_types(&[[F32; 3], [Bf16; 3]])
    }

    /// One route for each way to read B and to write C, for shapes too large for [`Self::main`].
    pub fn few() -> Vec<Self> {
        let narrow = Setup { types: Some([Bf16; 3]), ..Setup::V7 };
        vec![
            Self::Gemm { transposed: false },
            Self::Linear { transposed: false, storage: F32 },
            Self::Context(narrow),
            Self::Context(Setup { constant: false, transposed: true, ..narrow }),
        ]
    }

    /// Also 16b in all eight combinations of types, through both versions.
    pub fn all() -> Vec<Self> {
        let types = (0..8).map(|bits: usize| [4, 2, 1].map(|bit| [F32, Bf16][bits / bit % 2]));
        let routes = Self::with_types(&Vec::from_iter(types));
        let v6 = routes.iter().filter_map(|&route| match route {
            Self::Context(setup) if setup.types.is_some() => {
                Some(Self::Context(Setup { v7: false, ..setup }))
            }
            _ => None,
        });
        routes.iter().copied().chain(v6).collect()
    }

    pub fn has(self, activation: &Activation) -> bool {
        match self {
            Self::Linear { .. } => true,
            Self::Context(setup) if setup.v7 || setup.types.is_none() => activation.number <= GELU,
            _ => activation.number == IDENTITY,
        }
    }

    pub fn has_constant_weights(self) -> bool {
        matches!(self, Self::Linear { .. } | Self::Context(Setup { constant: true, .. }))
    }

    /// The types of the arrays A, B and C.
    pub fn elements(self) -> [Type; 3] {
        if let Self::Context(setup) = self { setup.elements() } else { [F32; 3] }
    }

    /// What A and the weights are rounded to.
    pub fn precision(self) -> [Type; 2] {
        match self {
            Self::Context(Setup { types: Some(_), .. }) => [Bf16; 2],
            Self::Linear { storage, .. } => [F32, storage],
            _ => [F32; 2],
        }
    }

    fn is_transposed(self) -> bool {
        match self {
            Self::Gemm { transposed } | Self::Linear { transposed, .. } => transposed,
            Self::Context(setup) => setup.transposed,
            Self::LayerForward => true,
        }
    }

    /// Makes the route's handle, if it has one.
    pub fn prepare(self, operands: &Operands) -> Product {
        assert!(self.has(&operands.activation));
        let Operands { sizes, bias, activation, .. } = operands;
        let weights = || operands.stored_weights(self.is_transposed());
        let handle = match self {
            Self::Context(setup) => {
                let context = Context::new(setup, *sizes, activation.number);
                Handle::Context(context.with(&weights(), bias.as_deref(), activation.params()))
            }
            Self::Linear { transposed, storage } => {
                Handle::Linear(Linear::new(transposed, storage, operands))
            }
            _ => Handle::None,
        };
        Product { route: self, handle }
    }

    pub fn run(self, operands: &Operands, placement: Placement) -> Vec<f32> {
        self.prepare(operands).run(operands, placement)
    }
}

enum Handle {
    None,
    Context(Context),
    Linear(Linear),
}

/// A route that is ready for calls.
pub struct Product {
    route: Route,
    handle: Handle,
}

impl Product {
    /// The memory that the handle says it holds.
    pub fn reported_bytes(&self) -> usize {
        match &self.handle {
            Handle::None => 0,
            Handle::Context(context) => context.internal_bytes(),
            Handle::Linear(layer) => unsafe { lk_linear_bytes(layer.ptr()) },
        }
    }

    pub fn run(&self, operands: &Operands, placement: Placement) -> Vec<f32> {
        self.run_within(operands, placement, |call| call())
    }

    /// Lays out the arrays, hands `observe` the bare call, and returns C.
    pub fn run_within(
        &self,
        operands: &Operands,
        placement: Placement,
        observe: impl FnOnce(&dyn Fn()),
    ) -> Vec<f32> {
        let (route, [m, n, k]) = (self.route, operands.sizes);
        let [type_a, type_b, type_c] = route.elements();
        let a = Stored::new(type_a, &operands.a, placement);
        let b = (!route.has_constant_weights()).then(|| {
            Stored::new(type_b, &operands.stored_weights(route.is_transposed()), placement)
        });
        let bias = Optional::new(operands.bias.as_deref(), placement);
        let (beta, result) = match (route, &operands.bias) {
            (Route::Gemm { .. }, Some(bias)) => (1.0, Stored::new(F32, &bias.repeat(m), placement)),
            _ => (0.0, Stored::unwritten(type_c, m * n, placement)),
        };
        let (a, b, c) = (a.ptr(), b.as_ref().map_or(null_mut(), Stored::ptr), result.ptr());
        observe(&|| unsafe {
            match (&self.handle, route) {
                (Handle::Context(context), _) => context.call([a, b, null_mut(), c]),
                (Handle::Linear(layer), _) => assert_ok(layer.call(m, (a, 0), (null(), 0), (c, 0))),
                (_, Route::Gemm { transposed: false }) => {
                    SimdGemm32fNN(m, n, k, &1.0, a, k, b, n, &beta, c, n);
                }
                (_, Route::Gemm { transposed: true }) => {
                    SimdGemm32fNT(m, n, k, &1.0, a, k, b, k, &beta, c, n);
                }
                _ => (0..m).for_each(|row| {
                    let (src, dst) = (a.add(row * k), c.add(row * n));
                    SimdSynetInnerProductLayerForward(src, b, bias.ptr(), n, k, dst);
                }),
            }
        });
        assert_accepted();
        result.values()
    }
}
