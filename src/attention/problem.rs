//! A checked call, as matrices.
//!
//! A *group* is one key head of one batch item, with the query heads that use it. Its *rows* are
//! the queries of all those heads, ordered by position. With two heads to a group:
//!
//! ```text
//! row        0   1   2   3   4   5
//! position   0   0   1   1   2   2
//! head       0   1   0   1   0   1
//! ```

use std::ops::Range;

use crate::tensor::{Tensor, TensorMut};
use crate::view::{AnyMatrix, AnyMatrixMut, Axis, Dtype, MatrixMut};

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    q: Tensor<'a>,
    k: Tensor<'a>,
    v: Tensor<'a>,
    mask: Option<Tensor<'a>>,
    out: TensorMut<'a>,
    causal: bool,
    /// Times log2(e).
    pub scale: f32,
    key_heads: usize,
    heads_per_group: usize,
    queries: usize,
    pub groups: usize,
    pub keys: usize,
    pub size: usize,
    pub value_size: usize,
}

/// Some rows of one group.
#[derive(Clone)]
pub struct Rows {
    pub group: usize,
    pub range: Range<usize>,
}

impl<'a> Problem<'a> {
    /// `out` is not empty.
    pub fn new(
        [q, k, v]: [Tensor<'a>; 3],
        mask: Option<Tensor<'a>>,
        out: TensorMut<'a>,
        causal: bool,
        scale: f32,
    ) -> Self {
        let last_three = |tensor: Tensor| {
            tensor.layout.axes.last_chunk().expect("it was checked").map(|axis: Axis| axis.extent)
        };
        let ([heads, queries, size], [key_heads, keys, value_size]) =
            (last_three(q), last_three(v));
        let heads_per_group = heads / key_heads;
        let groups = out.layout.count() / (heads_per_group * queries * value_size);
        Self {
            q,
            k,
            v,
            mask,
            out,
            causal,
            scale,
            key_heads,
            heads_per_group,
            queries,
            groups,
            keys,
            size,
            value_size,
        }
    }

    pub fn rows_per_group(&self) -> usize {
        self.heads_per_group * self.queries
    }

    /// How many keys, from the first, each row from `first` on could see if there were no mask.
    pub fn horizons(&self, first: usize) -> impl Iterator<Item = usize> {
        let Self { heads_per_group, queries, keys, causal, .. } = *self;
        let horizon = move |position: usize| match causal {
            true => (keys + position + 1).saturating_sub(queries),
            false => keys,
        };
        (first / heads_per_group..)
            .flat_map(move |position| std::iter::repeat_n(horizon(position), heads_per_group))
            .skip(first % heads_per_group)
    }

    /// The keys and the values of a group, with a row for each token.
    pub fn keys_and_values(&self, group: usize) -> [AnyMatrix<'a>; 2] {
        let (item, head) = (group / self.key_heads, group % self.key_heads);
        [(self.k, self.size), (self.v, self.value_size)]
            .map(|(tensor, cols)| self.matrix(tensor, item, head, [self.keys, cols]))
    }

    /// The type of the mask's elements, if there is one.
    pub fn mask_type(&self) -> Option<Dtype> {
        self.mask.map(|mask| mask.dtype)
    }

    pub fn read_queries(&self, rows: &Rows, buffer: MatrixMut) {
        self.for_each_head(self.q, self.size, rows, buffer, &|q, buffer| q.copy_to(buffer));
    }

    /// Copies the mask's columns `keys`. A bool becomes 0 or 1.
    pub fn read_mask(&self, rows: &Rows, keys: Range<usize>, buffer: MatrixMut) {
        let Some(mask) = self.mask else { return };
        self.for_each_head(mask, self.keys, rows, buffer, &|mask, buffer| {
            mask.block(0..mask.rows(), keys.clone()).copy_to(buffer);
        });
    }

    pub fn write_output(&self, rows: &Rows, buffer: MatrixMut) {
        self.for_each_head(self.out, self.value_size, rows, buffer, &|out, buffer| {
            buffer.read_only().copy_to(out);
        });
    }

    /// Pairs each head's part of `rows`, in a tensor with that many `cols`, with its part of
    /// `buffer`.
    fn for_each_head<Access: Copy>(
        &self,
        tensor: Tensor<'a, Access>,
        cols: usize,
        Rows { group, range }: &Rows,
        buffer: MatrixMut,
        visit: &dyn Fn(AnyMatrix<Access>, AnyMatrixMut),
    ) {
        let (item, step) = (group / self.key_heads, self.heads_per_group);
        for (index, row) in range.clone().take(step).enumerate() {
            let head = group % self.key_heads * step + row % step;
            let (first, count) = (row / step, (range.end - row).div_ceil(step));
            let all = self.matrix(tensor, item, head, [self.queries, cols]);
            let part = all.block(first..first + count, 0..cols);
            visit(part, buffer.spaced_rows(index, step, count).into());
        }
    }

    /// One head of one batch item. An axis that the tensor lacks, or has once, is repeated.
    fn matrix<Access: Copy>(
        &self,
        tensor: Tensor<'a, Access>,
        mut item: usize,
        head: usize,
        [rows, cols]: [usize; 2],
    ) -> AnyMatrix<'a, Access> {
        let mut own = tensor.layout.axes.iter().rev();
        let mut next = |extent| {
            let stride = own.next().filter(|axis| axis.extent > 1).map_or(0, |axis| axis.stride);
            Axis { extent, stride }
        };
        let (cols, rows) = (next(cols), next(rows));
        let mut origin = next(1).advance(tensor.layout.origin, head);
        for &Axis { extent, .. } in self.out.layout.axes.iter().rev().skip(3) {
            origin = next(extent).advance(origin, item % extent);
            item /= extent;
        }
        tensor.plane(origin, rows, cols)
    }
}
