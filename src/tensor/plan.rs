//! The loops that visit several tensors together.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::{Layout, MAX_RANK};
use crate::view::{Axis, ELEMENT_BITS};

/// Every loop has an extent of at least 2, and their product is the elements of a tensor.
const MAX_LOOPS: usize = ELEMENT_BITS as usize;

/// One loop, with its stride in each of `N` tensors.
#[derive(Clone, Copy)]
pub struct Loop<const N: usize> {
    pub extent: usize,
    pub strides: [isize; N],
}

impl<const N: usize> Loop<N> {
    /// The loop as one tensor sees it.
    #[inline]
    pub fn axis(self, tensor: usize) -> Axis {
        Axis { extent: self.extent, stride: self.strides[tensor] }
    }

    #[inline]
    pub(super) fn advance(self, offsets: [usize; N], steps: usize) -> [usize; N] {
        std::array::from_fn(|tensor| self.axis(tensor).advance(offsets[tensor], steps))
    }
}

/// The fewest loops that pair the elements of `N` layouts by their position in row-major order,
/// arranged so that the first tensor, the output, is walked in the order of its memory.
///
/// A kernel takes the loops that it runs itself, and [`Plan::for_each`] runs the others.
pub struct Plan<'a, const N: usize> {
    layouts: [&'a Layout; N],
    /// From the innermost out.
    loops: ArrayVec<Loop<N>, MAX_LOOPS>,
    /// What reversing loops has added to the origins, wrapping.
    shifts: [usize; N],
    /// The elements that the loops cover. Only where shapes differ and share no factor, as with
    /// strided 2x3 and 3x2 tensors, is that fewer than all; the loops then run several times.
    covered: usize,
    /// How many times that is.
    restarts: usize,
}

impl<'a, const N: usize> Plan<'a, N> {
    /// Plans for layouts with the same number of elements, which is not 0.
    #[inline(always)]
    pub fn new(layouts: [&'a Layout; N]) -> Self {
        let mut plan =
            Self { layouts, loops: ArrayVec::new(), shifts: [0; N], covered: 1, restarts: 1 };
        plan.find_common_loops();
        plan.follow_output();
        let count = layouts[0].count();
        if plan.covered < count {
            plan.restarts = count / plan.covered;
        }
        plan
    }

    /// From the inside out, peels off the longest loop that divides every layout's current run.
    fn find_common_loops(&mut self) {
        let mut runs = std::array::from_fn::<_, N, _>(|tensor| self.layouts[tensor].runs());
        let mut current = [Axis::UNIT; N];
        loop {
            for (axis, runs) in current.iter_mut().zip(&mut runs) {
                if axis.extent == 1 {
                    *axis = runs.next().unwrap_or(Axis::UNIT);
                }
            }
            let extent = current.iter().fold(0, |divisor, axis| gcd(axis.extent, divisor));
            if extent == 1 {
                return;
            }
            self.loops.push(Loop { extent, strides: current.map(|axis| axis.stride) });
            self.covered *= extent;
            for axis in &mut current {
                axis.extent /= extent;
                axis.stride = axis.stride.wrapping_mul(extent as isize);
            }
        }
    }

    /// Sorts and merges the loops by the output's strides. A loop is reversed if most tensors then rise
    /// along it, or in a tie, if the output does.
    fn follow_output(&mut self) {
        let votes =
            |each: &Loop<N>| each.strides.iter().map(|stride| stride.signum()).sum::<isize>();
        for reversed in self.loops.iter_mut().filter(|each| (votes(each), each.strides[0]) < (0, 0))
        {
            self.shifts = reversed.advance(self.shifts, reversed.extent - 1);
            reversed.strides = reversed.strides.map(|stride| -stride);
        }
        // There are few loops, and the standard sort would add 5 KB of code for each `N`.
        for end in 1..self.loops.len() {
            for at in (0..end).rev() {
                if self.loops[at].strides[0].abs() > self.loops[at + 1].strides[0].abs() {
                    self.loops.swap(at, at + 1);
                }
            }
        }
        for outer in (1..self.loops.len()).rev() {
            let (inner, next) = (self.loops[outer - 1], self.loops[outer]);
            if (0..N).all(|tensor| inner.axis(tensor).continues_as(next.axis(tensor))) {
                self.loops[outer - 1].extent *= next.extent;
                self.remove(outer);
            }
        }
    }

    /// Removes the loop with the shortest steps in one tensor, preferring any to steps of 0.
    /// When none is left, gives a loop that runs once.
    #[inline]
    pub fn take_innermost(&mut self, tensor: usize) -> Loop<N> {
        self.take_long(tensor, 1)
    }

    /// [`Self::take_innermost`] among the loops of at least `extent` steps, or failing those the
    /// longest loop. A kernel with little else to do needs that many to repay its start.
    #[inline]
    pub fn take_long(&mut self, tensor: usize, extent: usize) -> Loop<N> {
        let best = self.loops.iter().enumerate().min_by_key(|(_, each)| {
            (
                extent.saturating_sub(each.extent),
                each.strides[tensor].unsigned_abs().wrapping_sub(1),
            )
        });
        best.map(|(index, _)| index)
            .map_or(Loop { extent: 1, strides: [1; N] }, |index| self.remove(index))
    }

    #[inline(always)]
    fn remove(&mut self, index: usize) -> Loop<N> {
        // Swaps, as there are few loops and a call to `memmove` would cost more.
        (index + 1..self.loops.len()).for_each(|next| self.loops.swap(next - 1, next));
        self.loops.pop().expect("there is a loop at the index")
    }

    /// The remaining loops, from the innermost out.
    #[inline]
    pub fn loops(&self) -> &[Loop<N>] {
        &self.loops
    }

    /// Whether the loops cover every element. They do unless the shapes differ.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.restarts == 1
    }

    /// Whether [`Self::fill_layouts`] can be called: the plan is whole, and has no more loops than a
    /// caller's tensor may have axes.
    #[inline]
    pub fn has_layouts(&self) -> bool {
        self.is_whole() && self.loops.len() <= MAX_RANK
    }

    /// Writes the loops as a layout for each tensor, with at least one axis. The `layouts` start empty.
    #[inline(never)]
    pub fn fill_layouts(&self, layouts: &mut [Layout; N]) {
        assert!(self.has_layouts());
        for (tensor, layout) in layouts.iter_mut().enumerate() {
            layout.origin = self.layouts[tensor].origin.wrapping_add(self.shifts[tensor]);
            layout.axes.extend(self.loops.iter().rev().map(|each| each.axis(tensor)));
            if layout.axes.is_empty() {
                layout.axes.push(Axis::UNIT);
            }
        }
    }

    /// How often the remaining loops run their body.
    #[inline]
    pub fn steps(&self) -> usize {
        self.restarts * self.loops.iter().map(|each| each.extent).product::<usize>()
    }

    /// Runs the remaining loops, and calls `visit` with each tensor's offset.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut([usize; N])) {
        self.for_each_part(1, 0..self.steps(), &mut |origins, _| visit(origins));
    }

    /// Gives each step `units` units of work, and runs the steps that hold the units in `range`.
    /// `visit` also hears which of the step's own units those are.
    #[inline]
    pub fn for_each_part(
        &self,
        units: usize,
        range: Range<usize>,
        visit: &mut dyn FnMut([usize; N], Range<usize>),
    ) {
        let per_start = self.loops.iter().fold(units, |units, each| units * each.extent);
        for (restart, range) in overlaps(range, per_start) {
            let origins = std::array::from_fn(|tensor| {
                let (layout, start) = (self.layouts[tensor], restart * self.covered);
                let origin = if start == 0 { layout.origin } else { layout.offset_of(start) };
                origin.wrapping_add(self.shifts[tensor])
            });
            run(&self.loops, origins, per_start, range, visit);
        }
    }
}

/// Visits a `range` of the `units` that these loops hold.
fn run<const N: usize>(
    loops: &[Loop<N>],
    origins: [usize; N],
    units: usize,
    range: Range<usize>,
    visit: &mut dyn FnMut([usize; N], Range<usize>),
) {
    let Some((outer, inner)) = loops.split_last() else { return visit(origins, range) };
    let units = units / outer.extent;
    for (step, range) in overlaps(range, units) {
        run(inner, outer.advance(origins, step), units, range, visit);
    }
}

/// Cuts `range` at the multiples of `size`, and gives each block's number and its part of the
/// range.
#[inline]
fn overlaps(range: Range<usize>, size: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let first = if range.start == 0 { 0 } else { range.start / size };
    (first..).map_while(move |block| {
        let base = block * size;
        (base < range.end)
            .then(|| (block, range.start.saturating_sub(base)..size.min(range.end - base)))
    })
}

/// The greatest common divisor.
pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 || a == b { a } else { gcd(b, a % b) }
}
