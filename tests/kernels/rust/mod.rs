//! The safe Rust API, for what the C ABI does not reach: numpy's broadcasting, several axes, layers
//! on any strides, and errors as values. It needs no `unsafe`.

#![forbid(unsafe_code)]

mod arithmetic;
mod linear;
mod refusals;
mod softmax;

use fastrand::Rng;
use lanekit::{TensorView, TensorViewMut};

/// Floats with a shape, whose axes lie in memory in any order and direction, and may have gaps.
#[derive(Clone, Debug)]
struct Array {
    memory: Vec<f32>,
    offset: usize,
    shape: Vec<i64>,
    strides: Vec<i64>,
}

impl Array {
    /// Values from 1 to 2. One array in three is contiguous.
    fn random(rng: &mut Rng, shape: &[i64]) -> Self {
        let plain = rng.u8(..3) == 0;
        let mut order = Vec::from_iter((0..shape.len()).rev());
        if !plain {
            rng.shuffle(&mut order);
        }
        let (mut strides, mut len, mut offset) = (vec![0; shape.len()], 1, 0);
        for axis in order {
            let step = if !plain && rng.u8(..4) == 0 { 2 * len } else { len };
            let reversed = !plain && rng.u8(..4) == 0;
            strides[axis] = if reversed { -step } else { step };
            offset += if reversed { step * (shape[axis] - 1).max(0) } else { 0 };
            len = step * shape[axis].max(1);
        }
        let memory = (0..len).map(|_| 1.0 + rng.f32()).collect();
        Self { memory, offset: offset as usize, shape: shape.to_vec(), strides }
    }

    fn view(&self) -> TensorView<'_> {
        TensorView::strided(&self.memory, self.offset, &self.shape, &self.strides).unwrap()
    }

    fn view_mut(&mut self) -> TensorViewMut<'_> {
        TensorViewMut::strided(&mut self.memory, self.offset, &self.shape, &self.strides).unwrap()
    }

    /// The place in memory of the element that broadcasts to `index`.
    fn place(&self, index: &[i64]) -> usize {
        let axes = self.shape.iter().zip(&self.strides).rev().zip(index.iter().rev());
        let steps: i64 = axes.map(|((extent, stride), index)| index % extent * stride).sum();
        (self.offset as i64 + steps) as usize
    }

    fn at(&self, index: &[i64]) -> f64 {
        self.memory[self.place(index)].into()
    }

    /// Asserts that the whole memory, gaps included, is near `expected`.
    #[track_caller]
    fn assert_holds(&self, expected: &[f64], what: impl std::fmt::Debug) {
        for (&found, &wanted) in self.memory.iter().zip(expected) {
            let error = (f64::from(found) - wanted).abs();
            assert!(error <= 1e-5 * wanted.abs().max(1.0), "{found} is not {wanted}: {what:?}");
        }
    }

    fn widened(&self) -> Vec<f64> {
        self.memory.iter().map(|&value| value.into()).collect()
    }
}

/// Every index of a shape.
fn indices(shape: &[i64]) -> Vec<Vec<i64>> {
    shape.iter().fold(vec![vec![]], |outer, &extent| {
        outer.iter().flat_map(|it| (0..extent).map(move |i| [&it[..], &[i]].concat())).collect()
    })
}

/// Up to four axes, on both sides of a vector's length, or else many short ones. Now and then one is
/// empty.
fn random_shape(rng: &mut Rng) -> Vec<i64> {
    if rng.u8(..10) == 0 {
        return (0..7).map(|_| rng.i64(2..=3)).collect();
    }
    loop {
        let extent =
            |rng: &mut Rng| [1, 2, 3, 4, 5, 17, 33][rng.usize(..7)] * (rng.u8(..40) > 0) as i64;
        let shape = Vec::from_iter((0..rng.usize(..=4)).map(|_| extent(rng)));
        if shape.iter().product::<i64>() < 3000 {
            return shape;
        }
    }
}

/// A shape that broadcasts to `shape`, and is often that itself.
fn part_of(rng: &mut Rng, shape: &[i64]) -> Vec<i64> {
    if rng.u8(..3) == 0 {
        return shape.to_vec();
    }
    shape[rng.usize(..=shape.len())..].iter().map(|&it| if rng.bool() { it } else { 1 }).collect()
}
