//! A tile of a tensor as a matrix: some of its axes number the rows, and the others the columns.

use std::ops::Range;

use super::{Layout, Tensor};
use crate::isa::LINE;
use crate::view::{AnyMatrix, AnyMatrixMut, Axis, Matrix, MatrixMut, Read, SpanMut, Typed, Write};

/// The distance between a buffer's rows of `len` elements. Long ones start in different sets of the cache.
pub fn padded(len: usize) -> usize {
    if len >= 16 * LINE { len + LINE } else { len }
}

/// The methods that copy take a `spare` buffer, which has room for the matrix with [`padded`] rows.
pub struct Unfolded<'a, 'tile, Access> {
    whole: Tensor<'a, Access>,
    tile: &'tile Layout,
    /// The axes of the rows and of the columns.
    axes: [Range<usize>; 2],
    /// The matrix in place, if two strides step through it.
    plane: Option<AnyMatrix<'a, Access>>,
}

impl<'a, 'tile, Access: Copy> Unfolded<'a, 'tile, Access> {
    /// The first `count` axes of the `tile` number the rows, or if it `is_transposed`, the columns.
    #[inline(never)]
    pub fn new(
        whole: Tensor<'a, Access>,
        tile: &'tile Layout,
        count: usize,
        is_transposed: bool,
    ) -> Self {
        let (mut axes, mut plane) = ([0..count, count..tile.axes.len()], tile.as_plane(count));
        if is_transposed {
            axes.reverse();
            plane.iter_mut().for_each(|it| it.reverse());
        }
        let plane = plane.map(|[rows, cols]| whole.plane(tile.origin, rows, cols));
        Self { whole, tile, axes, plane }
    }

    /// The matrix in place, if it has contiguous rows of this type.
    pub fn direct<T: Typed>(&self) -> Option<Matrix<'a, Access, T>> {
        self.plane?.direct()
    }

    /// A matrix of this shape in `buffer`, with [`padded`] rows.
    pub fn dense_in<'b, T: Typed>(&self, buffer: SpanMut<'b, T>) -> MatrixMut<'b, T> {
        let [rows, cols] = self.shape();
        Matrix::with_stride(buffer, rows, cols, padded(cols))
    }

    fn shape(&self) -> [usize; 2] {
        self.axes.clone().map(|axes| self.tile.axes[axes].iter().map(|axis| axis.extent).product())
    }

    /// Makes `layout` that of the tile in `spare`, and returns those elements as a matrix.
    #[inline(never)]
    fn lay_out<'b>(&self, spare: SpanMut<'b, u8>, layout: &mut Layout) -> AnyMatrixMut<'b> {
        let [rows, cols] = self.shape();
        layout.axes.clone_from(&self.tile.axes);
        for (axes, mut stride) in self.axes.clone().into_iter().zip([padded(cols), 1]) {
            for axis in layout.axes[axes].iter_mut().rev() {
                axis.stride = stride as isize;
                stride *= axis.extent;
            }
        }
        let rows = Axis { extent: rows, stride: padded(cols) as isize };
        AnyMatrix::within(spare, self.whole.dtype, 0, [rows, Axis { extent: cols, stride: 1 }])
    }
}

impl Unfolded<'_, '_, Read> {
    pub fn prefetch(&self) {
        if self.whole.is_large() {
            self.whole.viewed_as(self.tile).prefetch();
        }
    }

    /// Copies the elements to the matrix [in](Self::dense_in) `buffer`, which may have a wider type.
    #[inline(never)]
    pub fn read<T: Typed>(&self, buffer: SpanMut<T>, spare: SpanMut<u8>) {
        let (target, dtype) = (self.dense_in(buffer).into(), self.whole.dtype);
        if let Some(plane) = self.plane {
            return plane.copy_to(target);
        }
        let memory = if dtype == T::DTYPE { buffer.bytes() } else { spare };
        let layout = &mut Layout::default();
        let gathered = self.lay_out(memory, layout).read_only();
        Tensor { memory, dtype, layout }.assign(self.whole.viewed_as(self.tile));
        if dtype != T::DTYPE {
            gathered.copy_to(target);
        }
    }
}

impl Unfolded<'_, '_, Write> {
    /// The reverse of [`Unfolded::read`].
    #[inline(never)]
    pub fn write<T: Typed>(&self, buffer: SpanMut<T>, spare: SpanMut<u8>) {
        let (source, dtype) =
            (AnyMatrix::from(self.dense_in(buffer).read_only()), self.whole.dtype);
        if let Some(plane) = self.plane {
            return source.copy_to(plane);
        }
        let memory = if dtype == T::DTYPE { buffer.bytes() } else { spare };
        let layout = &mut Layout::default();
        let gathered = self.lay_out(memory, layout);
        if dtype != T::DTYPE {
            source.copy_to(gathered);
        }
        self.whole.viewed_as(self.tile).assign(Tensor {
            memory: memory.read_only(),
            dtype,
            layout,
        });
    }
}
