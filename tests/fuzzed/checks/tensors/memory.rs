//! The elements of a call's tensors.

use super::case::Case;
use super::operand::Operand;

/// Enough for a row that softmax takes in parts.
const MAX_COUNT: i64 = 70_000;
const MAX_SPAN: i64 = 4 * MAX_COUNT;
/// A prime number of elements, after which the values repeat.
const PERIOD: usize = 1021;

/// Allocations that end with the last element in them, so that a sanitizer sees any overrun.
#[derive(Clone, PartialEq)]
pub struct Memory(Vec<Box<[u8]>>);

impl Memory {
    pub fn can_hold(operand: &Operand) -> bool {
        operand.count() <= MAX_COUNT && operand.span() <= MAX_SPAN
    }

    /// Room for each tensor that it can hold, full of values of the first one's type. Their
    /// magnitudes lie in 1/4 to 4, and every type of float has them exactly.
    pub fn new(case: &Case, rng: &mut fastrand::Rng) -> Self {
        let dtype = case.operands[0].dtype;
        let mut element = || {
            let sign = if dtype.is_float() && rng.bool() { -1.0 } else { 1.0 };
            dtype.encode(sign * f64::from(rng.u8(16..)) / 64.0).to_le_bytes()
        };
        let block = |block| {
            let users = case.operands.iter().filter(|it| it.block == block && Self::can_hold(it));
            let ends = users.map(|it| it.start + it.span() as usize * it.dtype.size());
            let len = ends.max().unwrap_or(0).max(1);
            let elements = 0..len.div_ceil(dtype.size()).min(PERIOD);
            let period =
                Vec::from_iter(elements.flat_map(|_| element().into_iter().take(dtype.size())));
            let bytes = Box::from(&period.repeat(len.div_ceil(period.len()))[..len]);
            assert!(<[u8]>::as_ptr(&bytes).cast::<u64>().is_aligned());
            bytes
        };
        Self((0..case.operands.len()).map(block).collect())
    }

    pub fn addresses(&mut self) -> Vec<*mut u8> {
        self.0.iter_mut().map(|block| block.as_mut_ptr()).collect()
    }

    /// In row-major order.
    pub fn values(&self, operand: &Operand) -> Vec<f64> {
        let value = |at| {
            let bytes = self.0[operand.block][at..][..operand.dtype.size()].iter();
            operand.dtype.decode(bytes.rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        };
        operand.places().map(value).collect()
    }

    pub fn copy_elements(&mut self, operand: &Operand, from: &Self) {
        for bytes in operand.places().map(|at| at..at + operand.dtype.size()) {
            self.0[operand.block][bytes.clone()].copy_from_slice(&from.0[operand.block][bytes]);
        }
    }
}
