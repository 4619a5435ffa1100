//! The activations in `f64`, numbered as in `linear.h`. Simd's numbers are the first eleven.

use super::Type;

pub const IDENTITY: i32 = 0;
pub const RELU: i32 = 1;
pub const LEAKY_RELU: i32 = 2;
pub const CLAMP: i32 = 3;
pub const PRELU: i32 = 4;
pub const ELU: i32 = 5;
pub const HARD_SWISH: i32 = 6;
pub const MISH: i32 = 7;
pub const HARD_SIGMOID: i32 = 8;
pub const SWISH: i32 = 9;
pub const GELU: i32 = 10;
pub const SIGMOID: i32 = 11;
pub const TANH: i32 = 12;
pub const SOFTPLUS: i32 = 13;

/// An activation with its parameters.
#[derive(Clone, Debug)]
pub struct Activation {
    pub number: i32,
    pub params: Vec<f32>,
}

impl Activation {
    pub fn new(number: i32, params: &[f32]) -> Self {
        Self { number, params: params.to_vec() }
    }

    /// PReLU with slopes that differ between neighbours, and by which products are exact.
    pub fn exact_prelu(columns: usize) -> Self {
        let slopes = [0.25, -2.0, 0.5, 4.0, -0.125, 0.0, -1.0].into_iter().cycle();
        Self { number: PRELU, params: slopes.take(columns).collect() }
    }

    /// Every activation, with usual and with awkward parameters.
    pub fn all(columns: usize) -> Vec<Self> {
        let table: [(i32, &[f32]); 24] = [
            (IDENTITY, &[]),
            (RELU, &[]),
            (LEAKY_RELU, &[0.1]),
            (LEAKY_RELU, &[-1.5]),
            (LEAKY_RELU, &[2.5]),
            (CLAMP, &[-1.0, 6.0]),
            (PRELU, &super::floats(9, columns)),
            (ELU, &[1.7]),
            (ELU, &[1e6]),
            (HARD_SWISH, &[3.0, 1.0 / 6.0]),
            (MISH, &[1.0]),
            (MISH, &[100.0]),
            (HARD_SIGMOID, &[0.2, 0.5]),
            (SWISH, &[1.0]),
            (SWISH, &[-1.7]),
            (GELU, &[]),
            (SIGMOID, &[1.0]),
            (SIGMOID, &[-2.3]),
            (TANH, &[1.0]),
            (TANH, &[-0.3]),
            (SOFTPLUS, &[1.0, 20.0]),
            (SOFTPLUS, &[3.0, 1.0]),
            (SOFTPLUS, &[0.01, 1e3]),
            (SOFTPLUS, &[5.0, 100.0]),
        ];
        table.map(|(number, params)| Self::new(number, params)).into()
    }

    /// The parameters, or `None` where C gets NULL.
    pub fn params(&self) -> Option<&[f32]> {
        Some(&self.params[..]).filter(|params| !params.is_empty())
    }

    /// The formulas of the headers, for an output in `column`.
    pub fn of(&self, x: f64, column: usize) -> f64 {
        let p = |index: usize| f64::from(self.params[index]);
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        match self.number {
            _ if x.is_nan() => x,
            IDENTITY => x,
            RELU | LEAKY_RELU | PRELU | ELU if x > 0.0 => x,
            RELU => 0.0,
            LEAKY_RELU => p(0) * x,
            CLAMP => x.max(p(0)).min(p(1)),
            PRELU => p(column) * x,
            ELU => p(0) * x.exp_m1(),
            HARD_SWISH => (x.min(p(0)) + p(0)).max(0.0) * p(1) * x,
            MISH if x > p(0) => x,
            MISH => x * softplus(x).tanh(),
            HARD_SIGMOID => (x * p(0) + p(1)).clamp(0.0, 1.0),
            SWISH => x / (1.0 + (-p(0) * x).exp()),
            GELU => x * (1.0 + libm::erf(x / 2f64.sqrt())) / 2.0,
            SIGMOID => 1.0 / (1.0 + (-p(0) * x).exp()),
            TANH => (p(0) * x).tanh(),
            SOFTPLUS if x > p(1) => x,
            SOFTPLUS => softplus(p(0) * x) / p(0),
            number => panic!("no activation {number}"),
        }
    }

    /// Whether `got` is this function of `x` within the headers' bound, stored as `element`. Up to
    /// PReLU a result is one operation, and so it must be correctly rounded.
    pub fn accepts(&self, element: Type, x: f32, column: usize, got: f32) -> bool {
        let want = self.of(x.into(), column);
        let bound = if self.number <= PRELU { 0.0 } else { 2e-6 + 4e-6 * want.abs() };
        element.accepts(got, want, bound)
    }
}

/// Fine steps from -20 to 20, a float of each sign and exponent, and NaN.
pub fn whole_range() -> Vec<f32> {
    let steps = (-1280..=1280).map(|step| step as f32 / 64.0);
    let scales = (-126..127).flat_map(|exponent| [1.3, -1.3].map(|x| x * 2f32.powi(exponent)));
    steps.chain(scales).chain([f32::NAN]).collect()
}
