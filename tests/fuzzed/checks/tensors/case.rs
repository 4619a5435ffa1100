//! From bytes to a call. Most values of each byte make the usual choice, so that random bytes make
//! a call that is valid or nearly so.

use lanekit::ffi::lanekit::*;

use super::dtype::Dtype;
use super::function::{FUNCTIONS, Formula, Function, Pairing};
use super::memory::Memory;
use super::operand::{Defect, Operand, count};
use super::rules::output_types;

#[derive(Debug)]
pub struct Case {
    pub function: &'static Function,
    /// One for each of the function's `tensors`.
    pub operands: Vec<Operand>,
    pub axis: i64,
    pub scalar: f32,
}

impl Case {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut choices = Choices(bytes.iter());
        let function = &FUNCTIONS[choices.below(FUNCTIONS.len())];
        let (dtype, shape) = (choices.dtype(), choices.shape());
        let axes = shape.len().max(1);
        let axis = choices.unless_wild(|it| it.below(2 * axes) as i64 - axes as i64);
        let axis = if function.pairing == Pairing::Rows { axis } else { (axis as i32).into() };
        let scalar = choices.pick(&[0.0, 1.0, -1.0, 0.3, -7.0]);
        let mut case = Self { function, operands: vec![], axis, scalar };
        for name in function.tensors {
            let earlier = function.tensors.iter().zip(&case.operands).find(|(it, _)| *it == name);
            let earlier = earlier.map(|(_, operand)| operand.clone());
            let operand = earlier.unwrap_or_else(|| choices.operand(&case, dtype, &shape));
            case.operands.push(operand);
        }
        case
    }

    /// Whether an argument is an output that may be NULL, and is.
    pub fn omits(&self, index: usize) -> bool {
        self.function.formula == Formula::DivBackward
            && index >= self.function.inputs()
            && self.operands[index].defect == Some(Defect::Null)
    }

    /// The tensors that are not omitted, with their places among the arguments.
    pub fn present(&self) -> impl Iterator<Item = (usize, &Operand)> {
        self.operands.iter().enumerate().filter(|&(index, _)| !self.omits(index))
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Operand> {
        self.present().skip(self.function.inputs()).map(|(_, operand)| operand)
    }

    /// The axis of a shape that `axis` names, taken modulo their number.
    pub fn axis_of(&self, shape: &[i64]) -> usize {
        self.axis.rem_euclid(shape.len().max(1) as i64) as usize
    }

    pub fn call(&self, memory: &mut Memory) -> i32 {
        let (blocks, operands) = (memory.addresses(), self.operands.iter());
        let tensors = Vec::from_iter(operands.clone().map(|it| it.describe(blocks[it.block])));
        let pointers = Vec::from_iter(operands.zip(&tensors).map(|(it, raw)| it.pointer(raw)));
        unsafe { (self.function.call)(&pointers, self.axis, self.scalar) }
    }
}

/// Bytes, and then zeros.
struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    fn byte(&mut self) -> u8 {
        self.0.next().copied().unwrap_or(0)
    }

    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.byte()) % limit
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    /// Any multiple of a power of two by a byte, or a neighbour of that.
    fn wild(&mut self) -> i64 {
        (i64::from(self.byte() as i8) << self.below(64)).wrapping_add(self.pick(&[0, 1, -1]))
    }

    fn unless_wild(&mut self, usual: impl FnOnce(&mut Self) -> i64) -> i64 {
        if self.one_in(64) { self.wild() } else { usual(self) }
    }

    fn dtype(&mut self) -> Dtype {
        if self.one_in(8) { self.pick(&Dtype::ALL) } else { self.pick(&Dtype::FLOATS) }
    }

    fn shape(&mut self) -> Vec<i64> {
        let ndim = if self.one_in(16) { self.below(35) } else { self.pick(&[2, 1, 3, 2, 4, 0]) };
        let extent = |it: &mut Self| match it.below(32) {
            31 => 0,
            _ if ndim > 4 => it.pick(&[1, 1, 1, 1, 2, 1, 1, 3]),
            24.. => it.byte().into(),
            _ => 1 + it.below(9) as i64,
        };
        (0..ndim).map(|_| self.unless_wild(extent)).collect()
    }

    /// The next tensor of `case`, whose largest ones have this type and shape.
    fn operand(&mut self, case: &Case, dtype: Dtype, shape: &[i64]) -> Operand {
        let name = case.function.tensors[case.operands.len()];
        let dtype = match name {
            _ if self.one_in(64) => self.dtype(),
            "out" => self.pick(output_types(dtype)),
            _ => dtype,
        };
        let shape = if self.one_in(64) { self.shape() } else { self.shape_for(case, name, shape) };
        let mut operand = Operand {
            dtype,
            strides: (!self.one_in(4)).then(|| self.strides(&shape)),
            shape: shape.into(),
            block: case.operands.len(),
            start: 0,
            byte_offset: self.unless_wild(|it| it.pick(&[0, 0, 3, 64])) as u64,
            defect: None,
        };
        if !case.operands.is_empty() && self.one_in(3) {
            let other = &case.operands[self.below(case.operands.len())];
            (operand.block, operand.start) = (other.block, other.start);
            if other.shape == operand.shape && !self.one_in(3) {
                operand.strides.clone_from(&other.strides);
            }
        }
        if self.one_in(3) {
            operand.start = self.below(40) * if self.one_in(32) { 1 } else { dtype.size() };
        }
        if self.one_in(32) {
            operand.defect = self.defect();
        } else if matches!(name, "da" | "db") && self.one_in(4) {
            operand.defect = Some(Defect::Null);
        }
        operand
    }

    /// A shape that suits the argument `name`.
    fn shape_for(&mut self, case: &Case, name: &str, whole: &[i64]) -> Vec<i64> {
        let (mut shape, axis) = (whole.to_vec(), case.axis_of(whole));
        match (case.function.pairing, name) {
            _ if whole.is_empty() => {}
            (Pairing::Cyclic, "a" | "b") if self.one_in(2) => {
                shape[axis] = shape[axis].min(1 + i64::from(self.byte()) % shape[axis].max(1));
            }
            (Pairing::Flat, _) if self.one_in(2) => shape = self.factors(count(whole), 4),
            (Pairing::Vector, "b") => shape = self.factors(whole[axis], 3),
            (Pairing::Vector, "c") if self.one_in(2) => shape.rotate_left(axis),
            (Pairing::Vector, "db") => shape = case.operands[1].shape.to_vec(),
            (Pairing::Auto, "b") if !self.one_in(3) => {
                shape = vec![1; self.below(whole.len() + 1)];
                if let Some(extent) = shape.get_mut(self.below(whole.len())) {
                    *extent = whole[axis];
                }
            }
            _ => {}
        }
        shape
    }

    /// Up to `most` extents with this product.
    fn factors(&mut self, product: i64, most: usize) -> Vec<i64> {
        let mut shape = vec![product];
        for _ in 0..self.below(most) {
            let factor = (1..=1 + i64::from(self.byte() % 16)).rfind(|it| shape[0] % it == 0);
            shape.push(factor.unwrap());
            shape[0] /= factor.unwrap();
        }
        shape
    }

    /// The axes in any order, some with gaps, some backwards, and a few that overlap.
    fn strides(&mut self, shape: &[i64]) -> Box<[i64]> {
        let (mut strides, mut next) = (vec![0; shape.len()], 1i64);
        let mut axes = Vec::from_iter((0..shape.len()).rev());
        while !axes.is_empty() {
            let axis = axes.remove(if self.one_in(3) { self.below(axes.len()) } else { 0 });
            strides[axis] = self.unless_wild(|it| match it.below(32) {
                31 => 0,
                30 => (it.byte() as i8).into(),
                26.. => next.wrapping_neg(),
                23.. => next.wrapping_mul(2),
                20.. => next.wrapping_add(it.below(9) as i64),
                _ => next,
            });
            next = next.max(strides[axis].saturating_abs().saturating_mul(shape[axis]));
        }
        strides.into()
    }

    fn defect(&mut self) -> Option<Defect> {
        use Defect::*;
        let number = self.wild() as i32;
        let (code, bits) = (self.below(8) as u8, self.pick(&[32, 16, 8, 64, 0, 1, 24, 128, 255]));
        let dtype = LkDataType { code, bits, lanes: self.pick(&[1, 1, 0, 4, 257]) };
        let of_pointers =
            [Null, Misaligned, NullShape, MisalignedShape, MisalignedStrides, NullData];
        match self.below(4) {
            0 => Some(self.pick(&of_pointers)),
            1 => (!(0..=32).contains(&number)).then_some(Ndim(number)),
            2 => (number != LK_DEVICE_CPU).then_some(Device(number)),
            _ => Dtype::ALL.iter().all(|it| it.describe() != dtype).then_some(Type(dtype)),
        }
    }
}
