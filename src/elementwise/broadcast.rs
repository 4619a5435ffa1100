//! Which elements meet.

use crate::runtime::Result;
use crate::tensor::{Layout, gcd};
use crate::view::Axis;

/// The elements that repay planning a piece.
const LONG_STRETCH: usize = 2048;

type Visitor<'a> = &'a mut dyn FnMut([&Layout; 3]) -> Result<()>;

/// How the inputs `a` and `b` spread over the output `c`.
#[derive(Clone, Copy)]
pub enum Broadcast {
    /// All three have equally many elements.
    Flat,
    /// All three have the same extents except along this axis, where each input repeats as often as
    /// it takes to reach the output's extent.
    Cyclic(usize),
    /// `b` has an element for each index of `a` along this axis. `a` and `c` have equally many.
    AlongAxis(usize),
    /// `b` has one element. `a` and `c` have equally many.
    Scalar,
    /// Each input repeats along the axes where it has one element, or which it lacks, as in numpy.
    Stretched,
}

impl Broadcast {
    /// Whether the inputs repeat with different periods, so that [`Self::for_each_piece`] would make
    /// many small pieces.
    pub(super) fn has_short_stretches(self, [c, a, b]: [&Layout; 3]) -> bool {
        let Self::Cyclic(axis) = self else { return false };
        let [len, first, second] = [c, a, b].map(|layout| layout.axes[axis].extent);
        let (shorter, stride) = (first.min(second), c.axes[axis].stride.unsigned_abs());
        let is_short = shorter.saturating_mul(stride) < LONG_STRETCH;
        1 < shorter && first != second && first.max(second) < len && is_short
    }

    /// Cuts the work into pieces whose layouts have equally many elements, and pair in row-major
    /// order. Layouts come and go in the order `c`, `a`, `b`.
    pub(super) fn for_each_piece(self, layouts: [&Layout; 3], visit: Visitor) -> Result<()> {
        let [c, a, b] = layouts;
        let (before, after) = match self {
            Self::Flat => return visit(layouts),
            Self::Stretched => return visit([c, &a.broadcast_like(c), &b.broadcast_like(c)]),
            Self::Cyclic(_) if a.count() == c.count() && b.count() == c.count() => {
                return visit(layouts);
            }
            Self::Cyclic(axis) => return cycles(layouts, axis, visit),
            Self::AlongAxis(axis) => {
                (a.extents().take(axis).product(), a.extents().skip(axis + 1).product())
            }
            Self::Scalar => (a.count(), 1),
        };
        let mut spread = b.clone();
        spread.axes.insert(0, Axis { extent: before, stride: 0 });
        spread.axes.push(Axis { extent: after, stride: 0 });
        visit([c, a, &spread])
    }
}

/// Splits `axis` in two: rounds of the inputs' common period, and stretches within a round where
/// neither input starts again. A last, shorter round follows if the period does not divide the
/// axis.
#[inline(never)]
fn cycles(layouts: [&Layout; 3], axis: usize, visit: Visitor) -> Result<()> {
    let len = layouts[0].axes[axis].extent;
    // An extent of 1 needs no stretches, as a stride of 0 repeats it.
    let periods =
        layouts.map(|layout| Some(layout.axes[axis].extent).filter(|&n| 1 < n && n < len));
    let lcm = |a: usize, b: usize| (a / gcd(a, b)).saturating_mul(b);
    let round = periods.into_iter().flatten().reduce(lcm).map_or(len, |period| period.min(len));

    for (first, rounds, round_len) in [(0, len / round, round), (len - len % round, 1, len % round)]
    {
        let mut start = 0;
        while start < round_len {
            let until_restart = periods.into_iter().flatten().map(|period| period - start % period);
            let stretch = until_restart.fold(round_len - start, usize::min);
            let [c, a, b] = layouts.map(|layout| {
                let whole = layout.axes[axis];
                let stride = if whole.extent == 1 { 0 } else { whole.stride };
                let per_round =
                    if whole.extent < len { 0 } else { stride.wrapping_mul(round as isize) };
                let mut piece = layout.clone();
                piece.origin = whole.advance(layout.origin, (first + start) % whole.extent);
                piece.axes[axis] = Axis { extent: stretch, stride };
                piece.axes.insert(axis, Axis { extent: rounds, stride: per_round });
                piece
            });
            visit([&c, &a, &b])?;
            start += stretch;
        }
    }
    Ok(())
}
