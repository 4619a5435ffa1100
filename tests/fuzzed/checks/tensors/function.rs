//! The functions that take tensors.

use lanekit::ffi::hpt::*;
use lanekit::ffi::lanekit::LkTensor;
use lanekit::ffi::niutensor::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    Softmax,
    LogSoftmax,
    SoftmaxBackward,
    LogSoftmaxBackward,
    Div,
    Multiply,
    Sum,
    Sub,
    DivBackward,
    VectorAxis,
}

/// Which elements meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Rows,
    Equal,
    Flat,
    Cyclic,
    Vector,
    Auto,
}

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// The inputs, and then the outputs. A name comes twice where an input is the output.
    pub tensors: &'static [&'static str],
    pub formula: Formula,
    pub pairing: Pairing,
    /// Takes the descriptors, the axis and the scalar. Returns a status or an axis.
    pub call: unsafe fn(&[*const LkTensor], i64, f32) -> i32,
}

impl Function {
    pub fn inputs(&self) -> usize {
        match self.formula {
            Formula::Softmax | Formula::LogSoftmax => 1,
            Formula::DivBackward => 3,
            _ => 2,
        }
    }
}

macro_rules! functions {
    (|$t:ident, $axis:ident, $scalar:ident| $(
        $formula:ident $pairing:ident [$($tensor:tt)*] $name:ident $arguments:tt $(.$field:tt)?
    )*) => {
        #[allow(unused_variables)]
        pub const FUNCTIONS: &[Function] = &[$(Function {
            name: stringify!($name),
            tensors: &[$(stringify!($tensor)),*],
            formula: Formula::$formula,
            pairing: Pairing::$pairing,
            call: |$t, $axis, $scalar| unsafe { $name $arguments $(.$field)? },
        }),*];
    };
}

functions! {
    |t, axis, scalar|
    Softmax Rows [in out] hpt_softmax(t[0], t[1], axis).0
    LogSoftmax Rows [in out] hpt_log_softmax(t[0], t[1], axis).0
    SoftmaxBackward Rows [y dy dx] hpt_softmax_backward(t[0], t[1], t[2], axis).0
    LogSoftmaxBackward Rows [y dy dx] hpt_log_softmax_backward(t[0], t[1], t[2], axis).0
    Div Cyclic [a b c] nts_Div(t[0], t[1], t[2], scalar, axis as _).0
    Div Cyclic [a b a] nts_DivMe(t[0], t[1], scalar, axis as _).0
    Div Vector [a b c] nts_DivDim(t[0], t[1], t[2], axis as _, scalar).0
    Div Auto [a b c] nts_DivAuto(t[0], t[1], t[2], scalar, axis as _).0
    Multiply Cyclic [a b c] nts_Multiply(t[0], t[1], t[2], scalar, axis as _).0
    Multiply Cyclic [a b a] nts_MultiplyMe(t[0], t[1], scalar, axis as _).0
    Multiply Vector [a b c] nts_MultiplyDim(t[0], t[1], t[2], axis as _, scalar).0
    Sum Flat [a b c] nts_Sum(t[0], t[1], t[2], scalar).0
    Sum Flat [a b a] nts_SumMe(t[0], t[1], scalar).0
    Sum Vector [a b c] nts_SumDim(t[0], t[1], t[2], axis as _, scalar).0
    Sub Flat [a b c] nts_Sub(t[0], t[1], t[2], scalar).0
    Sub Flat [a b a] nts_SubMe(t[0], t[1], scalar).0
    Sub Vector [a b c] nts_SubDim(t[0], t[1], t[2], axis as _, scalar).0
    DivBackward Equal [a b dc da db] nts_DivBackward(t[0], t[1], t[2], t[3], t[4]).0
    DivBackward Vector [a b dc da db] nts_DivDimBackward(t[0], t[1], t[2], t[3], t[4], axis as _).0
    VectorAxis Auto [a b] nts_GetDivDimIndex(t[0], t[1])
}
