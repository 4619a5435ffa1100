//! The gradient of a dividend or a divisor that is broadcast. Each of its elements is a sum over the
//! axes along which it repeats. Those axes are *summed*, and the others are *kept*.
//!
//! The tensors are cut into [`Tiles`], each of which the kernel sees as a matrix of kept by summed
//! positions. A *strip* is the tiles that have the same kept positions. The threads share the strips,
//! and a strip's sums stay in scratch memory. The order of an element's additions depends only on the
//! operands' layouts.

use std::ops::Range;

use super::planes::THREAD_WORK;
use super::row::LANES;
use super::sum_kernel::{Block, GROUP, Input, Sums};
use crate::isa::LINE;
use crate::runtime::{Result, pool, scratch, sort_few_by_key};
use crate::tensor::{Layout, Tensor, TensorMut, Tiles, Unfolded, buffer_order, padded};
use crate::view::{Dtype, Matrix, MatrixMut, Shared, Working};

/// The most elements of a tile that is copied. The copies stay in L2.
const TILE: usize = 8192;

/// Where dc / b goes, which is the gradient of a dividend that is not broadcast. It overlaps no other
/// tensor.
#[derive(Clone, Copy)]
pub struct Quotients<'a> {
    pub da: TensorMut<'a>,
    /// Whether they are added to what is there.
    pub adds: bool,
}

/// Adds the gradient `of` an input. The tensors are dc, a and b. They and the `gradient` are broadcast
/// to one shape, which is not empty, and the gradient overlaps none of them.
///
/// The divisor's sums also write the `quotients`, if that is faster than another pass. They then set them
/// to `None`.
#[inline(never)]
pub fn add(
    of: Input,
    [dc, a, b]: [Tensor; 3],
    gradient: TensorMut,
    quotients: &mut Option<Quotients>,
) -> Result<()> {
    let other = if of == Input::Divisor { a } else { b };
    let is_kept = |axis: usize| gradient.layout.axes[axis].stride != 0;
    let mut order = buffer_order(&[dc.layout, other.layout]);
    let across =
        goes_across(order.iter().map(|&axis| (dc.layout.axes[axis].extent, is_kept(axis))));

    // From here on the kept axes come first.
    sort_few_by_key(&mut order, |&axis| !is_kept(axis));
    let kept = order.iter().filter(|&&axis| is_kept(axis)).count();
    let (in_dc, in_other) = (&dc.layout.select(&order), &other.layout.select(&order));
    let (in_b, in_gradient) = (&b.layout.select(&order), &gradient.layout.select(&order));
    let tiles = &mut Tiles::new(&[in_dc, in_other, in_gradient]);
    let has_rows = |tiles: &Tiles, layout: &Layout| {
        let tile = &mut Layout::default();
        tiles.select(0, layout, tile);
        // The first tile stands for the smaller ones at the edges only if all are ranges.
        tile.as_plane(kept).is_some_and(|axes| axes[usize::from(!across)].is_contiguous())
            && tiles.are_ranges(0..kept)
            && tiles.are_ranges(kept..order.len())
    };
    let is_direct = grow(tiles, [0..kept, kept..order.len()], across, &|tiles| {
        matches!(dc.dtype, Dtype::F32 | Dtype::F64)
            && has_rows(tiles, in_dc)
            && has_rows(tiles, in_other)
    });

    let in_da = &mut quotients.map_or(dc.layout, |it| it.da.layout).broadcast_like(dc.layout);
    *in_da = in_da.select(&order);
    let pays =
        if is_direct { has_rows(tiles, in_da) } else { in_da.innermost() != in_dc.innermost() };
    let quotients = quotients.take_if(|_| pays);

    // Narrower strips change no sum.
    let threads = pool::threads_for(dc.layout.count(), THREAD_WORK);
    let narrowest = if across { 2 * LANES } else { 1 };
    while tiles.count(0..kept) < 4 * (threads.most() - 1) && tiles.len(0..kept) > narrowest {
        tiles.halve(0..kept);
    }

    let call = Call {
        of,
        terms: [dc.viewed_as(in_dc), other.viewed_as(in_other)],
        b: b.viewed_as(in_b),
        gradient: gradient.viewed_as(in_gradient),
        quotients: quotients.map(|it| Quotients { da: it.da.viewed_as(in_da), ..it }),
        tiles,
        kept,
        across,
        is_direct,
    };
    let add_strips = if gradient.dtype == Dtype::F64 {
        Call::add_strips::<f64>
    } else {
        Call::add_strips::<f32>
    };
    #[allow(unsafe_code)]
    // SAFETY: the threads take different elements of the gradient, which overlaps no input.
    let shared = unsafe { Shared::new(&call) };
    pool::share(threads, tiles.count(0..kept), 1, &|strips| add_strips(shared.get(), strips))
}

/// Gives the tiles their size, and returns whether the kernel takes them in place, as `is_direct` tells.
#[inline(never)]
fn grow(
    tiles: &mut Tiles,
    [kept, summed]: [Range<usize>; 2],
    across: bool,
    is_direct: &dyn Fn(&Tiles) -> bool,
) -> bool {
    // First a tile gets what the kernel needs to be fast, and then what suits the tensors' memory.
    let all = kept.start..summed.end;
    tiles.grow(summed, if across { GROUP } else { 4 * LANES - 1 });
    tiles.grow(kept, if across { 4 * LANES } else { 1 });
    tiles.grow(all.clone(), TILE / 4);
    if !is_direct(tiles) {
        tiles.grow(all, TILE);
        return false;
    }
    // Without copies it need not fit a cache, and longer rows are faster.
    let larger = &mut tiles.clone();
    while larger.len(all.clone()) <= 2 * TILE && larger.double(all.clone()) && is_direct(larger) {
        tiles.clone_from(larger);
    }
    true
}

/// Whether each SIMD lane works on a sum of its own, rather than a vector running along one sum. The
/// `axes` come from the outermost in, each as its extent and whether it is kept.
fn goes_across(axes: impl DoubleEndedIterator<Item = (usize, bool)>) -> bool {
    // Copying runs of half a vector is faster than transposing them. So the vectors follow the kind of
    // axes that first has that many elements, if there are enough of its kind.
    let (mut kept, mut summed, mut is_kept_first) = (1, 1, None);
    for (extent, is_kept) in axes.rev() {
        *if is_kept { &mut kept } else { &mut summed } *= extent;
        is_kept_first = is_kept_first.or((kept.max(summed) >= LANES / 2).then_some(is_kept));
    }
    is_kept_first.filter(|_| kept.min(summed) >= LANES).unwrap_or(kept > summed)
}

/// Tensors of one shape, whose first axes are the `kept` ones.
struct Call<'a> {
    of: Input,
    /// dc, and the input whose gradient this is not.
    terms: [Tensor<'a>; 2],
    b: Tensor<'a>,
    gradient: TensorMut<'a>,
    quotients: Option<Quotients<'a>>,
    tiles: &'a Tiles,
    kept: usize,
    across: bool,
    /// Whether the kernel takes all tiles in place.
    is_direct: bool,
}

impl<'a> Call<'a> {
    fn add_strips<W: Working>(&self, strips: Range<usize>) -> Result<()> {
        let (tiles, rank) = (self.tiles, self.b.layout.axes.len());
        let per_strip = tiles.count(self.kept..rank);
        let (most_kept, most_summed) = (tiles.len(0..self.kept), tiles.len(self.kept..rank));
        let vector_len = most_kept.next_multiple_of(LINE);
        let room = match self.is_direct {
            true => most_kept.max(most_summed),
            false => padded(most_kept) * padded(most_summed),
        };
        let room = room.next_multiple_of(LINE);
        let width = if self.across { most_kept } else { most_summed };
        scratch::with(4 * vector_len + 5 * room, |scratch: &mut [W]| {
            let (vectors, buffers) = scratch.split_at_mut(4 * vector_len);
            let (vectors, buffers) =
                (Matrix::dense(vectors, 4, vector_len), Matrix::dense(buffers, 5, room));
            // Adding -0 changes no float.
            (0..width).for_each(|col| buffers.row(4).set(col, W::from(-0.0)));
            let (spare, tile) = (buffers.row(3).bytes(), &mut Layout::default());
            for first in strips.map(|strip| strip * per_strip) {
                tiles.select(first, self.b.layout, tile);
                tile.axes.truncate(self.kept);
                let vectors = vectors.col_block(0..tile.count().next_multiple_of(LANES));
                let vector = vectors.row(0).slice(0..tile.count());
                if self.of == Input::Divisor {
                    self.part(self.b, tile, true).read(vector, spare);
                }
                let sums = Sums {
                    divisors: vector,
                    totals: vectors.row(1),
                    excesses: vectors.row(2),
                    partial: vectors.row(3),
                };
                for index in 0..vectors.cols() {
                    sums.totals.set(index, W::zeroed());
                    sums.excesses.set(index, W::zeroed());
                    sums.partial.set(index, W::zeroed());
                }
                (first..first + per_strip).for_each(|index| self.add_tile(index, &sums, buffers));

                // The divisors are no longer needed, so their memory takes the old gradient.
                tiles.select(first, self.gradient.layout, tile);
                tile.axes.truncate(self.kept);
                self.part(self.gradient.read_only(), tile, true).read(vector, spare);
                sums.apply_to(self.of, vector);
                self.part(self.gradient, tile, true).write(vector, spare);
            }
        })
    }

    /// The `buffers` are for dc, the other input and the quotients. The fourth is spare, and the last
    /// has a row of -0.
    fn add_tile<W: Working>(&self, index: usize, sums: &Sums<W>, buffers: MatrixMut<W>) {
        let (spare, tile) = (buffers.row(3).bytes(), &mut Layout::default());
        let terms = [0, 1].map(|n| {
            self.tiles.select(index, self.terms[n].layout, tile);
            let part = self.part(self.terms[n], tile, self.across);
            part.prefetch();
            part.direct().unwrap_or_else(|| {
                part.read(buffers.row(n), spare);
                part.dense_in(buffers.row(n)).read_only()
            })
        });
        let repeated =
            |n: usize| Matrix::with_stride(buffers.row(n), terms[0].rows(), terms[0].cols(), 0);
        let zeros = repeated(4).read_only();
        let Some(Quotients { da, adds }) = self.quotients else {
            return sums.add(
                self.of,
                &Block { terms, quotients: repeated(2), addends: zeros },
                self.across,
            );
        };
        self.tiles.select(index, da.layout, tile);
        let (old, new) =
            (self.part(da.read_only(), tile, self.across), self.part(da, tile, self.across));
        old.prefetch();
        let direct = new.direct();
        let quotients = direct.unwrap_or_else(|| new.dense_in(buffers.row(2)));
        if adds && direct.is_none() {
            old.read(buffers.row(2), spare);
        }
        let addends = if adds { quotients.read_only() } else { zeros };
        sums.add(self.of, &Block { terms, quotients, addends }, self.across);
        if direct.is_none() {
            new.write(buffers.row(2), spare);
        }
    }

    /// A `tile` of the `whole` as a matrix with a row for each kept position, or if `across`, a column.
    fn part<'tile, Access: Copy>(
        &self,
        whole: Tensor<'a, Access>,
        tile: &'tile Layout,
        across: bool,
    ) -> Unfolded<'a, 'tile, Access> {
        Unfolded::new(whole, tile, self.kept, across)
    }
}
