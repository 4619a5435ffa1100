//! Cuts tensors of one shape into tiles that suit the memory of them all.
//!
//! Tensors whose axes lie in different orders have no common order of elements that is fast for each.
//! A tile is a box that spans a stretch of every tensor's memory, so that it uses whole cache lines of
//! them all. It starts as one element, and doubles along the axis on which it now cuts some tensor's
//! memory into the shortest stretches:
//!
//! ```text
//! a, row-major    b, column-major    a tile for both
//! 0 1 2 3         0 4 8 c            x x . .
//! 4 5 6 7         1 5 9 d            x x . .
//! 8 9 a b         2 6 a e            . . . .
//! c d e f         3 7 b f            . . . .
//! ```

use std::cmp::Reverse;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::{Layout, MAX_RANK, Order, Plan, Tensor};
use crate::runtime::sort_few_by_key;

/// The elements of a row that fill a vector.
const LONG: usize = 16;

#[derive(Clone, Copy)]
struct Cut {
    extent: usize,
    /// The extent of a tile.
    tile: usize,
    /// The shortest stride of a tensor. One that is broadcast has fewer cache lines to miss, so its
    /// strides count as that many times longer.
    stride: usize,
}

/// The shape of the tiles. They are numbered in row-major order.
#[derive(Clone)]
pub struct Tiles(ArrayVec<Cut, MAX_RANK>);

impl Tiles {
    /// Tiles of one element, for `layouts` of one shape that is not empty.
    pub fn new(layouts: &[&Layout]) -> Self {
        let unit = |extent| Cut { extent, tile: 1, stride: usize::MAX };
        let mut tiles = Self(layouts[0].extents().map(unit).collect());
        for layout in layouts {
            let repeats = layout.repeats();
            for (cut, axis) in tiles.0.iter_mut().zip(&layout.axes).filter(|it| it.1.stride != 0) {
                cut.stride = cut.stride.min(axis.stride.unsigned_abs().saturating_mul(repeats));
            }
        }
        tiles
    }

    /// The elements that a whole tile has on these `axes`.
    pub fn len(&self, axes: Range<usize>) -> usize {
        self.0[axes].iter().map(|cut| cut.tile).product()
    }

    /// The number of tiles along these `axes`.
    pub fn count(&self, axes: Range<usize>) -> usize {
        self.0[axes].iter().map(|cut| cut.extent.div_ceil(cut.tile)).product()
    }

    /// Whether each tile's positions on these `axes` follow each other in row-major order.
    pub fn are_ranges(&self, axes: Range<usize>) -> bool {
        self.0[axes]
            .iter()
            .skip_while(|cut| cut.tile == 1)
            .skip(1)
            .all(|cut| cut.tile == cut.extent)
    }

    /// Doubles the tiles along one of these `axes`, or returns false if they span them all.
    pub fn double(&mut self, axes: Range<usize>) -> bool {
        let partial = self.0[axes].iter_mut().rev().filter(|cut| cut.tile < cut.extent);
        let best = partial.min_by_key(|cut| cut.stride.saturating_mul(cut.tile));
        best.map(|cut| cut.tile = cut.extent.min(2 * cut.tile)).is_some()
    }

    /// Doubles the tiles for as long as they keep to `most` elements on these `axes`.
    pub fn grow(&mut self, axes: Range<usize>, most: usize) {
        while 2 * self.len(axes.clone()) <= most && self.double(axes.clone()) {}
    }

    /// Halves the tiles along the first of these `axes` on which that can be done.
    pub fn halve(&mut self, axes: Range<usize>) {
        if let Some(cut) = self.0[axes].iter_mut().find(|cut| cut.tile > 1) {
            cut.tile = cut.tile.next_power_of_two() / 2;
        }
    }

    /// Makes `tile` the part of `whole` that the tile with this `index` covers.
    pub fn select(&self, mut index: usize, whole: &Layout, tile: &mut Layout) {
        tile.origin = whole.origin;
        tile.axes.clear();
        tile.axes.extend(whole.axes.iter().copied());
        for (cut, axis) in self.0.iter().zip(&mut tile.axes).rev() {
            if cut.tile < cut.extent {
                let count = cut.extent.div_ceil(cut.tile);
                let first = index % count * cut.tile;
                index /= count;
                tile.origin = axis.advance(tile.origin, first);
                axis.extent = cut.tile.min(cut.extent - first);
            }
        }
    }
}

impl Tensor<'_> {
    /// Prefetches a tile of a large tensor, if it lies in short runs.
    #[inline(never)]
    pub fn prefetch(self) {
        let layout = &self.layout.without_repeats();
        let mut plan = Plan::new([layout; 2]);
        let (cols, rows) = (plan.take_innermost(0).axis(0), plan.take_innermost(0).axis(0));
        if rows.extent * cols.extent >= 2 * LONG {
            plan.for_each(|[origin, _]| self.plane(origin, rows, cols).prefetch());
        }
    }
}

/// The order of axes, the outermost first, for buffers that hold tiles of all the `layouts`.
///
/// The innermost axes follow a *leader*: a tensor that is not broadcast, and whose innermost axis is
/// long and is that of many others. The other axes follow a tensor that disagrees with it, so that
/// copying that one is a single large transposition.
pub fn buffer_order(layouts: &[&Layout]) -> Order {
    let rank = |layout: &&Layout| {
        let own = layout.innermost();
        let agreeing = layouts.iter().filter(|other| other.innermost() == own).count();
        (
            layout.repeats(),
            Reverse(agreeing * own.map_or(0, |axis| layout.axes[axis].extent.min(LONG))),
        )
    };
    let leader = layouts.iter().copied().min_by_key(rank).expect("there is a layout");
    let mut order = leader.order_with_first(Order::new());
    let disagrees =
        |other: &&Layout| other.repeats() < LONG && other.innermost() != leader.innermost();
    if let Some(other) = layouts.iter().copied().find(disagrees) {
        let (mut outer, mut len) = (order.len(), 1);
        while outer > 0 && len < LONG {
            outer -= 1;
            len *= leader.axes[order[outer]].extent;
        }
        let stride = |&axis: &usize| other.axes[axis].stride.unsigned_abs().wrapping_sub(1);
        sort_few_by_key(&mut order[..outer], |axis| Reverse(stride(axis)));
    }
    order
}
