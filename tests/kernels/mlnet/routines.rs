//! The routines, with the names of their arguments in order.

use lanekit::ffi::mlnet;

use super::call::{Argument, Call};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ElementWise,
    Reduction,
    Sparse,
    Matrix,
}

pub struct Routine {
    pub name: &'static str,
    pub kind: Kind,
    pub arguments: &'static [&'static str],
    pub invoke: fn(&Call) -> Option<f32>,
}

/// What a routine returns.
trait Returned {
    fn float(self) -> Option<f32>;
}

impl Returned for () {
    fn float(self) -> Option<f32> {
        None
    }
}

impl Returned for f32 {
    fn float(self) -> Option<f32> {
        Some(self)
    }
}

macro_rules! routines {
    ($($kind:ident { $($name:ident($($argument:ident),*);)* })*) => {
        [$($(Routine {
            name: stringify!($name),
            kind: Kind::$kind,
            arguments: &[$(stringify!($argument)),*],
            invoke: |call| {
                unsafe { mlnet::$name($(Argument::of(call, stringify!($argument))),*) }.float()
            },
        },)*)*]
    };
}

pub static ROUTINES: [Routine; 27] = routines! {
    ElementWise {
        AddScalarU(a, dst, c);
        Scale(a, dst, c);
        ScaleSrcU(a, src, dst, c);
        ScaleAddU(a, b, dst, c);
        AddScaleU(a, src, dst, c);
        AddScaleCopyU(a, src, base, dst, c);
        AddU(src, dst, c);
        MulElementWiseU(x, y, dst, c);
        SdcaL1UpdateU(primalUpdate, src, threshold, v, w, c);
    }
    Reduction {
        Sum(src, c);
        SumSqU(src, c);
        SumSqDiffU(mean, src, c);
        SumAbsU(src, c);
        SumAbsDiffU(mean, src, c);
        MaxAbsU(src, c);
        MaxAbsDiffU(mean, src, c);
        DotU(x, y, c);
        Dist2(x, y, c);
    }
    Sparse {
        AddScaleSU(a, src, idx, dst, c);
        AddSU(src, idx, dst, c);
        DotSU(dense, src, idx, c);
        SdcaL1UpdateSU(primalUpdate, src, idx, threshold, v, w, c);
        ZeroItemsU(dst, c, idx, cidx);
        ZeroMatrixItemsCore(dst, c, ccol, cfltRow, idx, cidx);
    }
    Matrix {
        MatMul(mat, src, dst, crow, ccol);
        MatMulTran(mat, src, dst, crow, ccol);
        MatMulP(mat, pos, src, posMin, iposMin, iposLim, dst, crow, ccol);
    }
};

pub const INPUTS: [&str; 6] = ["src", "base", "x", "y", "dense", "mat"];
pub const OUTPUTS: [&str; 3] = ["dst", "v", "w"];
pub const INDICES: [&str; 2] = ["idx", "pos"];

pub fn named(name: &str) -> &'static Routine {
    ROUTINES.iter().find(|routine| routine.name == name).expect(name)
}

pub fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Routine> {
    ROUTINES.iter().filter(move |routine| routine.kind == kind)
}

impl Routine {
    pub fn takes(&self, argument: &str) -> bool {
        self.arguments.contains(&argument)
    }

    /// Those of its arguments that are among `names`.
    pub fn among(&self, names: &[&str]) -> Vec<&'static str> {
        self.arguments.iter().copied().filter(|argument| names.contains(argument)).collect()
    }

    /// Its arrays of floats.
    pub fn arrays(&self) -> Vec<&'static str> {
        self.among(&[&INPUTS[..], &OUTPUTS].concat())
    }
}
