//! The entry points that compute c from a and b.

use lanekit::ffi::lanekit::*;
use lanekit::ffi::niutensor::*;

use crate::support::assert_ok;
use crate::support::tensor::{Strided, assert_matches, writing_only};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Div,
    Multiply,
    Sum,
    Sub,
}

/// The end of an entry point's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// It takes no c, for which the tests pass a.
    Me,
    Dim,
    /// Only a division has it.
    Auto,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub operation: Operation,
    pub form: Form,
    /// `leadingDim` or `n`, if it takes one.
    pub axis: i32,
    /// `alpha` or `beta`.
    pub scalar: f32,
}

impl Operation {
    pub const ALL: [Self; 4] = [Self::Div, Self::Multiply, Self::Sum, Self::Sub];

    /// Whether its inputs repeat along `leadingDim`, and its scalar scales the old output.
    pub fn is_cyclic(self) -> bool {
        matches!(self, Self::Div | Self::Multiply)
    }

    /// With the scalar that makes it one IEEE operation.
    pub fn call(self, form: Form, axis: i32) -> Call {
        Call { operation: self, form, axis, scalar: if self.is_cyclic() { 0.0 } else { 1.0 } }
    }
}

impl Call {
    /// Every entry point, on `axis`.
    pub fn all(axis: i32) -> impl Iterator<Item = Self> {
        let forms =
            move |it: Operation| [Form::Plain, Form::Me, Form::Dim].map(|form| it.call(form, axis));
        Operation::ALL.into_iter().flat_map(forms).chain([Operation::Div.call(Form::Auto, axis)])
    }

    pub fn scaled(self, scalar: f32) -> Self {
        Self { scalar, ..self }
    }

    pub fn name(self) -> String {
        format!("nts_{:?}{:?}", self.operation, self.form).replace("Plain", "")
    }

    /// The tensors to pass: in a `Me` form, a is also the output.
    pub fn select<T: Copy>(self, [a, b, c]: [T; 3]) -> [T; 3] {
        [a, b, if self.form == Form::Me { a } else { c }]
    }

    /// The shape of a b that has an element for each that a call on `shape` can use.
    pub fn shape_of_b(self, shape: &[i64]) -> Vec<i64> {
        if self.form == Form::Dim { vec![shape[self.axis as usize]] } else { shape.into() }
    }

    /// The bare call.
    pub fn call(self, [a, b, c]: [*const LkTensor; 3]) -> LkStatus {
        use Form::*;
        use Operation::*;
        let Self { axis, scalar, .. } = self;
        unsafe {
            match (self.operation, self.form) {
                (Div, Plain) => nts_Div(a, b, c, scalar, axis),
                (Div, Me) => nts_DivMe(a, b, scalar, axis),
                (Div, Dim) => nts_DivDim(a, b, c, axis, scalar),
                (Div, Auto) => nts_DivAuto(a, b, c, scalar, axis),
                (Multiply, Plain) => nts_Multiply(a, b, c, scalar, axis),
                (Multiply, Me) => nts_MultiplyMe(a, b, scalar, axis),
                (Multiply, Dim) => nts_MultiplyDim(a, b, c, axis, scalar),
                (Sum, Plain) => nts_Sum(a, b, c, scalar),
                (Sum, Me) => nts_SumMe(a, b, scalar),
                (Sum, Dim) => nts_SumDim(a, b, c, axis, scalar),
                (Sub, Plain) => nts_Sub(a, b, c, scalar),
                (Sub, Me) => nts_SubMe(a, b, scalar),
                (Sub, Dim) => nts_SubDim(a, b, c, axis, scalar),
                (_, Auto) => panic!("there is no {}", self.name()),
            }
        }
    }

    /// Calls it without allocating.
    pub fn status(self, tensors: [&Strided; 3]) -> LkStatus {
        self.call(tensors.map(Strided::descriptor).each_ref().map(std::ptr::from_ref))
    }

    /// Asserts that the call succeeds, and writes only the elements of the output that it returns.
    #[track_caller]
    pub fn run(self, tensors: [&Strided; 3]) -> &Strided {
        let output = self.select(tensors)[2];
        assert_ok(writing_only(&[output], &tensors, || self.status(tensors)));
        output
    }

    /// [`Self::run`], and the result must be the model's for the tensors as they were before.
    #[track_caller]
    pub fn check(self, tensors: [&Strided; 3]) {
        let expected = self.model(self.select(tensors));
        assert_matches(self.run(tensors), &expected, format_args!("{self:?} of {tensors:?}"));
    }
}
