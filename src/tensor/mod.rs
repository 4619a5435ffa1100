//! Strided views of any rank, and the planner that turns their axes into loops.

mod layout;
mod plan;

pub use layout::{Layout, MAX_RANK};
pub use plan::{Loop, Plan, gcd};

use crate::runtime::{Result, try_zeroed};
use crate::view::{self, Axis, Matrix, Read, Span, Write};

/// Floats at the offsets of a [`Layout`], which other views may alias.
#[derive(Clone, Copy)]
pub struct Tensor<'a, Access = Read> {
    /// From the lowest element to the highest. The gaps are never touched.
    pub memory: Span<'a, Access>,
    pub layout: &'a Layout,
}

/// A [`Tensor`] that can be written.
pub type TensorMut<'a> = Tensor<'a, Write>;

/// Room for the copy that [`Tensor::apart_from`] may make.
pub type Spare = Option<(Vec<f32>, Layout)>;

impl<'a, Access: Copy> Tensor<'a, Access> {
    /// The plane of two axes that starts at `origin`.
    #[inline(always)]
    pub fn plane(self, origin: usize, rows: Axis, cols: Axis) -> Matrix<'a, Access> {
        Matrix::within(self.memory, origin, rows, cols)
    }

    /// The same memory under another layout.
    #[inline(always)]
    pub fn viewed_as(self, layout: &'a Layout) -> Self {
        Self { layout, ..self }
    }

    #[inline(always)]
    pub fn read_only(self) -> Tensor<'a> {
        Tensor { memory: self.memory.read_only(), layout: self.layout }
    }
}

impl<'a> Tensor<'a> {
    /// This input, safe to read while `output` is written element by element or lane by lane. If
    /// their addresses intersect and they are not the same view, that is a copy in `spare`.
    #[inline(always)]
    pub fn apart_from(self, output: TensorMut, spare: &'a mut Spare) -> Result<Self> {
        let same =
            || self.memory.coincides(output.memory) && self.layout.visits_like(output.layout);
        if !self.memory.overlaps(output.memory) || same() {
            return Ok(self);
        }
        self.copy_to(spare)
    }

    #[cold]
    fn copy_to(self, spare: &'a mut Spare) -> Result<Self> {
        let source = self.layout.without_repeats();
        let (floats, layout) = spare.insert((try_zeroed(source.count())?, self.layout.compacted()));
        let (copy, target) =
            (Tensor { memory: (&mut floats[..]).into(), layout }, layout.without_repeats());
        let mut plan = Plan::new([&target, &source]);
        let (cols, rows) = (plan.take_innermost(0), plan.take_innermost(1));
        plan.for_each(|[to, from]| {
            let to = copy.plane(to, rows.axis(0), cols.axis(0));
            let from = self.plane(from, rows.axis(1), cols.axis(1));
            view::dispatch_copy(from, to);
        });
        Ok(copy.read_only())
    }
}
