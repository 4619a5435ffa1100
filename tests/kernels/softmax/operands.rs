//! The inputs of a call, which can be laid out in any way.

use super::Function;
use crate::support::tensor::*;

#[derive(Clone)]
pub struct Operands {
    pub function: Function,
    /// Those of the inputs and of the output.
    pub types: [Dtype; 2],
    pub shape: Vec<i64>,
    pub axis: i64,
    /// The bits of each input, in row-major order.
    pub inputs: Vec<Vec<u64>>,
}

impl Function {
    /// Logits within `radius` of 0; or a y that sums to about 1 over `len` elements, and a dy
    /// whose terms do not cancel.
    pub fn seeded_values(self, count: usize, len: i64, radius: f64) -> Vec<Vec<f64>> {
        let values =
            |seed, map: &dyn Fn(f64) -> f64| spread(seed, count).into_iter().map(map).collect();
        let dy = || values(2, &|x| radius * (x + 0.5));
        // Not `ln`, whose last bit depends on the platform.
        let log = 0.7 * f64::from(len.max(1).ilog2());
        match self {
            Self::Softmax | Self::LogSoftmax => vec![values(1, &|x| radius * x)],
            Self::SoftmaxBackward => vec![values(1, &|x| (1.0 + x) / len as f64), dy()],
            Self::LogSoftmaxBackward => vec![values(1, &|x| 2.0 * x - log), dy()],
        }
    }
}

impl Operands {
    pub fn new(
        function: Function,
        types: [Dtype; 2],
        shape: &[i64],
        axis: i64,
        values: &[Vec<f64>],
    ) -> Self {
        let encode = |values: &Vec<f64>| values.iter().map(|&x| types[0].encode(x)).collect();
        let inputs = values.iter().map(encode).collect();
        Self { function, types, shape: shape.into(), axis, inputs }
    }

    /// Ordinary values. Negative logits of an unsigned type wrap around to the top of its range.
    pub fn seeded(function: Function, types: [Dtype; 2], shape: &[i64], axis: i64) -> Self {
        let values = function.seeded_values(count(shape), shape[axis as usize], 6.0);
        Self::new(function, types, shape, axis, &values)
    }

    /// A matrix with these rows of logits.
    pub fn rows(function: Function, types: [Dtype; 2], rows: &[Vec<f64>]) -> Self {
        let shape = [rows.len() as i64, rows[0].len() as i64];
        Self::new(function, types, &shape, 1, &[rows.concat()])
    }

    /// The inputs, of which the first has the first of `layouts`, and dy the second.
    pub fn tensors(&self, layouts: [Arrangement; 2]) -> Vec<Strided> {
        let tensor = |(bits, layout): (&Vec<u64>, _)| {
            Strided::from_bits(self.types[0], &self.shape, layout, bits)
        };
        self.inputs.iter().zip(layouts).map(tensor).collect()
    }

    /// The output of a call with these layouts of the inputs and of the output.
    #[track_caller]
    pub fn run(&self, layouts: [Arrangement; 2]) -> Strided {
        self.run_over(f64::NAN, layouts)
    }

    #[track_caller]
    fn run_over(&self, old: f64, [from, to]: [Arrangement; 2]) -> Strided {
        let inputs = self.tensors([from; 2]);
        let output = Strided::filled(self.types[1], &self.shape, to, old);
        self.function.run(&Vec::from_iter(inputs.iter().chain([&output])), self.axis);
        output
    }

    pub fn model(&self) -> Vec<Expected> {
        let inputs = self.tensors([Arrangement::ROW_MAJOR; 2]);
        self.function.model(&Vec::from_iter(&inputs), self.axis)
    }

    /// Asserts that the result is as `expected` in each pair of `layouts`.
    #[track_caller]
    pub fn expect(&self, expected: &[Expected], layouts: &[[Arrangement; 2]]) {
        let Self { function, types, shape, axis, .. } = self;
        // An element that is never written must not pass for a result.
        let old = if expected.iter().any(|it| it.value().is_nan()) { 77.0 } else { f64::NAN };
        for &layouts in layouts {
            let strides = layouts.map(|layout| layout.of(shape).strides);
            let what = format_args!("{function:?} of {types:?} {shape:?} by {strides:?} on {axis}");
            assert_matches(&self.run_over(old, layouts), expected, what);
        }
    }

    /// Asserts that the result is the model's in every pair of layouts.
    #[track_caller]
    pub fn check(&self) {
        self.expect(&self.model(), &Arrangement::PAIRS);
    }
}
