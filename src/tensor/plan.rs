//! The loops that visit several tensors together.

use arrayvec::ArrayVec;

use super::Layout;
use crate::view::Axis;

/// Every loop has an extent of at least 2, and their product fits an `isize`.
const MAX_LOOPS: usize = isize::BITS as usize - 1;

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

    fn advance(self, offsets: [usize; N], steps: usize) -> [usize; N] {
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
}

impl<'a, const N: usize> Plan<'a, N> {
    /// Plans for layouts with the same number of elements, which is not 0.
    #[inline(always)]
    pub fn new(layouts: [&'a Layout; N]) -> Self {
        let mut plan = Self { layouts, loops: ArrayVec::new(), shifts: [0; N], covered: 1 };
        plan.find_common_loops();
        plan.follow_output();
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

    /// Reverses, sorts and merges the loops by the output's strides.
    fn follow_output(&mut self) {
        for reversed in self.loops.iter_mut().filter(|each| each.strides[0] < 0) {
            self.shifts = reversed.advance(self.shifts, reversed.extent - 1);
            reversed.strides = reversed.strides.map(|stride| -stride);
        }
        self.loops.sort_unstable_by_key(|each| each.strides[0]);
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

    /// Runs the remaining loops, and calls `visit` with each tensor's offset.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut([usize; N])) {
        let (mut start, count) = (0, self.layouts[0].count());
        while start < count {
            let origins = std::array::from_fn(|tensor| {
                let layout = self.layouts[tensor];
                let origin = if start == 0 { layout.origin } else { layout.offset_of(start) };
                origin.wrapping_add(self.shifts[tensor])
            });
            run(&self.loops, origins, &mut visit);
            start += self.covered;
        }
    }
}

fn run<const N: usize>(loops: &[Loop<N>], origins: [usize; N], visit: &mut impl FnMut([usize; N])) {
    match loops.split_last() {
        Some((outer, inner)) => {
            (0..outer.extent).for_each(|step| run(inner, outer.advance(origins, step), visit));
        }
        None => visit(origins),
    }
}

/// The greatest common divisor.
pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 || a == b { a } else { gcd(b, a % b) }
}
