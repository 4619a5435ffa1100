//! A call of any routine, with its arguments by name.

use std::collections::BTreeMap;
use std::fmt;

use super::routines::{INDICES, Kind, OUTPUTS, Routine};
use crate::support::{Array, Placement, assert_accepted, bits, floats};

/// The values that a call starts with.
#[derive(Clone, Copy, Debug)]
pub enum Data {
    Random,
    /// Small and not 0. Their sums are exact in any order, so one missing term of many shows.
    Integers,
}

impl Data {
    fn values(self, seed: usize, len: usize) -> impl Iterator<Item = f32> {
        floats(seed as u64, len).into_iter().map(move |x| match self {
            Self::Random => x,
            Self::Integers => (4.0 * x).trunc() + x.signum(),
        })
    }

    fn scalars(self) -> [(&'static str, f64); 5] {
        let [factor, addend, threshold] = match self {
            Self::Random => [-0.7, 0.3, 0.4f32].map(f64::from),
            Self::Integers => [-3.0, 2.0, 5.0],
        };
        [
            ("a", factor),
            ("primalUpdate", factor),
            ("b", addend),
            ("mean", addend),
            ("threshold", threshold),
        ]
    }
}

pub struct Call {
    pub routine: &'static Routine,
    pub scalars: BTreeMap<&'static str, f64>,
    pub arrays: BTreeMap<&'static str, Array<f32>>,
    /// `idx` or `pos`.
    pub indices: Array<i32>,
}

/// `count` seeded indices below `limit`, in no order and with repeats. They reach both ends.
fn scattered(count: usize, limit: usize) -> Vec<i32> {
    let index = |x: f32| ((x * 0.55 + 0.5) * limit as f32).clamp(0.0, limit as f32 - 1.0) as i32;
    floats(count as u64, count).into_iter().map(index).collect()
}

impl Call {
    /// A call on `len` elements or indices, or on a few rows of `len` elements.
    pub fn new(routine: &'static Routine, len: usize, data: Data, placement: Placement) -> Self {
        let few = 1 + len % 7;
        match routine.kind {
            Kind::ElementWise | Kind::Reduction => {
                Self::filled(routine, &[("c", len)], |_| len, vec![], data, placement)
            }
            Kind::Sparse => {
                let (columns, stride, rows) = (few + 2, few + 2 + len % 3, 1 + len / 3);
                let slots = rows * columns;
                let room = if routine.takes("cfltRow") { rows * stride } else { slots };
                let c = if routine.takes("cidx") { room } else { len };
                let sizes = [("c", c), ("cidx", len), ("ccol", columns), ("cfltRow", stride)];
                let length = |name: &str| if name == "src" { len } else { room };
                Self::filled(routine, &sizes, length, scattered(len, slots), data, placement)
            }
            Kind::Matrix if routine.name == "MatMulTran" => {
                Self::matrix(routine, [len, few], data, placement)
            }
            Kind::Matrix => Self::matrix(routine, [few, len], data, placement),
        }
    }

    /// A product with `rows` results. `pos` has positions outside the row before `iposMin`.
    pub fn matrix(
        routine: &'static Routine,
        [rows, columns]: [usize; 2],
        data: Data,
        placement: Placement,
    ) -> Self {
        let (first, skipped, listed) = (29, rows % 3, columns.div_ceil(2));
        let mut pos = vec![i32::MAX; skipped];
        pos.extend(scattered(listed, columns).iter().map(|column| column + first as i32));
        let sizes = [
            ("crow", rows),
            ("ccol", columns),
            ("posMin", first),
            ("iposMin", skipped),
            ("iposLim", pos.len()),
        ];
        let length = |name: &str| match name {
            "mat" => rows * columns,
            "src" => columns,
            _ => rows,
        };
        Self::filled(routine, &sizes, length, pos, data, placement)
    }

    /// Over the 16 starts, each array takes each of them, at varying distances from the others.
    fn filled(
        routine: &'static Routine,
        sizes: &[(&'static str, usize)],
        length: impl Fn(&str) -> usize,
        indices: Vec<i32>,
        data: Data,
        placement: Placement,
    ) -> Self {
        let sizes = sizes.iter().map(|&(name, size)| (name, size as f64));
        let scalars = sizes.chain(data.scalars()).filter(|(name, _)| routine.takes(name)).collect();
        let arrays = routine.arrays().into_iter().enumerate().map(|(number, name)| {
            let placement = match placement {
                Placement::Start(shift) => Placement::Start((shift + number * (shift & !1)) % 16),
                Placement::End => Placement::End,
            };
            let len = length(name);
            (name, Array::new(data.values(4 * len + number, len), placement))
        });
        Self { routine, scalars, arrays: arrays.collect(), indices: Array::new(indices, placement) }
    }

    pub fn set(&mut self, name: &str, value: impl Into<f64>) {
        *self.scalars.get_mut(name).expect(name) = value.into();
    }

    pub fn array(&mut self, name: &str) -> &mut Array<f32> {
        self.arrays.get_mut(name).expect(name)
    }

    /// Changes each element of an array, given its place and its value.
    pub fn fill(&mut self, name: &str, value: impl Fn(usize, f32) -> f32) {
        self.array(name).edit(|all| (0..).zip(all).for_each(|(at, x)| *x = value(at, *x)));
    }

    /// Takes back what the routine has written.
    pub fn undo(&mut self) {
        for array in self.arrays.values_mut() {
            let before = array.before().to_vec();
            array.edit(|now| now.copy_from_slice(&before));
        }
    }

    pub fn pass_null(&mut self, name: &str) {
        if INDICES.contains(&name) {
            self.indices.pass_null()
        } else {
            self.array(name).pass_null()
        }
    }

    /// Calls the routine, which may refuse.
    pub fn attempt(&self) -> Option<f32> {
        (self.routine.invoke)(self)
    }

    /// Calls the routine, which must accept and leave its inputs alone.
    #[track_caller]
    pub fn run(&self) -> Option<f32> {
        let result = self.attempt();
        assert_accepted();
        for (name, array) in &self.arrays {
            assert!(OUTPUTS.contains(name) || array.is_untouched(), "{self} changed `{name}`");
        }
        assert!(self.indices.is_untouched(), "{self} changed its indices");
        result
    }

    /// [`Self::run`], and the bits of its result and of all its arrays.
    pub fn outcome(&self) -> Vec<u32> {
        let result = self.run().map(f32::to_bits);
        result.into_iter().chain(self.arrays.values().flat_map(|array| bits(array))).collect()
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?}", self.routine.name, self.scalars)
    }
}

/// A type that the routines take.
pub trait Argument {
    fn of(call: &Call, name: &str) -> Self;
}

macro_rules! arguments {
    (|$call:ident, $name:ident| $($type:ty => $value:expr,)*) => {
        $(impl Argument for $type {
            fn of($call: &Call, $name: &str) -> Self {
                $value
            }
        })*
    };
}

arguments! { |call, _name|
    f32 => call.scalars[_name] as f32,
    i32 => call.scalars[_name] as i32,
    *const f32 => call.arrays[_name].ptr(),
    *mut f32 => call.arrays[_name].ptr(),
    *const i32 => call.indices.ptr(),
}
