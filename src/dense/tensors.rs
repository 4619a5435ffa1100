//! A layer along one axis of tensors with any strides, which become matrices of rows.

use super::linear::Linear;
use crate::gemm::into_columns;
use crate::runtime::{Result, require};
use crate::tensor::{Layout, Operand, Reshaped, Tensor, TensorView, TensorViewMut};
use crate::view::{Dtype, Matrix, Write};

impl Linear {
    /// Applies the layer along the last axis of `x`. `out` has the same other axes, and may be `x`.
    pub fn forward(&self, x: TensorView, out: TensorViewMut) -> Result<()> {
        self.forward_along(x, -1, None, out)
    }

    /// [`Self::forward`] along any `axis`, where a negative one counts from the end. `residual`
    /// broadcasts to `out` as in numpy, and is added after the activation.
    ///
    /// A tensor is copied unless one stride steps through its rows. Those of `residual` and `out`
    /// must also be contiguous and in rising order, but that a small layer can write by columns.
    pub fn forward_along(
        &self,
        x: TensorView,
        axis: i64,
        residual: Option<TensorView>,
        out: TensorViewMut,
    ) -> Result<()> {
        let operands = (Operand::input("x", x)?, Operand::output("out", out)?);
        let addend = residual.map(|residual| Operand::input("residual", residual)).transpose()?;
        let axis = self.check(operands.0, axis, addend, operands.1.read_only())?;

        // The fast path for contiguous tensors.
        let whole_residual = residual.and_then(TensorView::as_span::<f32>);
        let whole_residual = whole_residual.filter(|span| span.len() == operands.1.count());
        if axis + 1 == x.shape().len()
            && whole_residual.is_some() == residual.is_some()
            && let (Some(x), Some(out)) = (x.as_span::<f32>(), out.as_span::<f32>())
        {
            let (inputs, outputs) = (self.inputs(), self.outputs());
            let rows = x.len() / inputs;
            let residual = whole_residual.map(|span| Matrix::dense(span, rows, outputs));
            let (x, out) = (Matrix::dense(x, rows, inputs), Matrix::dense(out, rows, outputs));
            return self.forward_rows(x, residual, out);
        }
        self.forward_strided(operands.0, axis, addend, operands.1)
    }

    /// Refuses types and shapes that do not suit the layer, and gives the axis.
    fn check(
        &self,
        x: Operand,
        axis: i64,
        residual: Option<Operand>,
        out: Operand,
    ) -> Result<usize> {
        require!(!x.shape().is_empty(), "axis", axis, "name an axis, and `x` has none");
        let axis = x.axis(axis)?;
        let [inputs, outputs] = [self.inputs(), self.outputs()].map(|len| len as i64);
        if x.shape()[axis] != inputs {
            return Err(
                x.wrong_shape(format_args!("have the layer's {inputs} inputs on axis {axis}"))
            );
        }
        let expected = x.shape().iter().enumerate();
        let expected =
            expected.map(|(index, extent)| if index == axis { &outputs } else { extent });
        if !out.shape().iter().eq(expected) {
            let rest = format_args!(", but with the layer's {outputs} outputs on axis {axis}");
            return Err(out.shape_unlike("equal", x, rest));
        }
        residual.map_or(Ok(()), |residual| residual.require_broadcast_to(out))?;
        for operand in [x, out].into_iter().chain(residual) {
            operand.require_type(&[Dtype::F32], None)?;
        }
        Ok(axis)
    }

    #[inline(never)]
    fn forward_strided(
        &self,
        x: Operand,
        axis: usize,
        residual: Option<Operand>,
        out: Operand<Write>,
    ) -> Result<()> {
        let [in_x, in_residual, in_out] = &mut <[Layout; 3]>::default();
        let (x, out) = (x.tensor(in_x)?, out.tensor(in_out)?);
        let residual = residual.map(|residual| residual.tensor(in_residual)).transpose()?;
        if out.layout.count() == 0 {
            return Ok(());
        }
        let others = (0..out.layout.axes.len()).filter(|&other| other != axis);
        let order = &out.layout.order_with_first(others.collect());

        let x_spare = &mut None;
        let x = if x.may_overlap(out) { x.copy_to(x_spare)?.read_only() } else { x };
        let x = Reshaped::input(x, order, &|layout| layout.merge_first(layout.axes.len() - 1))?;
        if let Some(bias) = self.parameters.only_bias().filter(|_| residual.is_none())
            && let Some(layout) = out.layout.select(order).merge_first(order.len() - 1)
            && let out = matrix(out.viewed_as(&layout))
            && into_columns::suits(&self.weights, out)
        {
            return into_columns::multiply(matrix(x.tensor()), &self.weights, bias, out);
        }
        let spread = residual.map(|residual| residual.layout.broadcast_like(out.layout));
        let residual = residual
            .zip(spread.as_ref())
            .map(|(residual, spread)| Reshaped::input(residual.viewed_as(spread), order, &as_rows));
        let residual = residual.transpose()?;
        Reshaped::write(out, order, &as_rows, |out| {
            let residual = residual.as_ref().map(|residual| matrix(residual.tensor()));
            self.forward_apart(matrix(x.tensor()), residual, matrix(out))
        })
    }
}

/// The layout with one axis for all but the last, if its rows are contiguous and in rising order.
fn as_rows(layout: &Layout) -> Option<Layout> {
    let mut layout = layout.merge_first(layout.axes.len() - 1)?;
    let [rows, cols] = &mut layout.axes[..] else { unreachable!("two axes are left") };
    // The stride of a single element means nothing, and the kernels expect the usual one.
    if cols.extent == 1 {
        cols.stride = 1;
    }
    if rows.extent == 1 {
        rows.stride = cols.extent as isize;
    }
    (cols.stride == 1 && rows.stride >= cols.extent as isize).then_some(layout)
}

fn matrix<Access: Copy>(tensor: Tensor<Access>) -> Matrix<Access> {
    tensor.plane(tensor.layout.origin, tensor.layout.axes[0], tensor.layout.axes[1]).typed()
}
