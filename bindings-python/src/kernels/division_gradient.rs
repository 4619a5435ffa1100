//! The gradients of a division, summed over the axes along which an input was broadcast.

use lanekit::{Dtype, Gradient};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::Object;
use crate::error::exception;
use crate::shutdown::ShutdownGuard;
use crate::tensor::{Operand, Output, Tensor, broadcast, call};

type Pair<'py> = (Option<Object<'py>>, Option<Object<'py>>);

/// The gradients (da, db) of a and b, from c = a / b and its gradient dc.
///
/// Each has the shape of its input, and is summed over the axes along which that was broadcast.
/// It is None for a number, or where `needs_grad` is false. `out` is a pair of arrays to write and
/// return, with None for a new one; `accumulate` adds to what they hold.
#[pyfunction]
#[pyo3(signature = (a, b, dc, *, out=None, accumulate=false, needs_grad=(true, true)))]
#[pyo3(text_signature = "(a, b, dc, *, out=None, accumulate=False, needs_grad=(True, True))")]
pub fn divide_backward<'py>(
    a: &Object<'py>,
    b: &Object<'py>,
    dc: &Object<'py>,
    out: Option<&Object<'py>>,
    accumulate: bool,
    needs_grad: (bool, bool),
) -> PyResult<Pair<'py>> {
    let _guard = ShutdownGuard::new();
    let py = a.py();
    let (a, b, dc) = (Operand::new("a", a)?, Operand::new("b", b)?, Operand::new("dc", dc)?);
    let needed = [needs_grad.0 && a.dtype().is_some(), needs_grad.1 && b.dtype().is_some()];
    let dtype = a.dtype().or(b.dtype()).or(dc.dtype()).unwrap_or(Dtype::F64);
    let (a, b) = (a.into_tensor(py, dtype)?, b.into_tensor(py, dtype)?);
    let dc = dc.into_tensor(py, dtype)?.broadcast_to(&broadcast(&a, &b)?)?;

    let (out_a, out_b): Pair = out.map_or(Ok((None, None)), |out| out.extract()).map_err(|_| {
        PyTypeError::new_err("`out` must be a tuple (da, db), each an array or None")
    })?;
    let da = Target::new("out[0]", out_a, needed[0], &[&a, &b, &dc], accumulate)?;
    let mut db = Target::new("out[1]", out_b, needed[1], &[&b, &a, &dc], accumulate)?;
    if let (Some(da), Some(db)) = (&da, &mut db) {
        db.output.reconcile_with(&da.output)?;
    }

    let [to_a, to_b] =
        [&da, &db].map(|target| target.as_ref().map_or(Gradient::Skip, Target::gradient));
    let views = (a.view(), b.view(), dc.view());
    let operation = || lanekit::divide_backward(views.0, views.1, views.2, to_a, to_b);
    // SAFETY: the operation has only views.
    unsafe { call("divide_backward", &dc, dc.count(), operation) }
        .map_err(|error| exception(error.renamed(&[("da", "out[0]"), ("db", "out[1]")])))?;
    let [da, db] = [da, db].map(|target| target.map(|it| it.output.finish()).transpose());
    Ok((da?, db?))
}

/// Where a gradient goes.
struct Target<'py> {
    output: Output<'py>,
    accumulates: bool,
}

impl<'py> Target<'py> {
    /// The gradient of the first of `inputs`, if it is needed.
    fn new(
        name: &'static str,
        given: Option<Object<'py>>,
        needed: bool,
        inputs: &[&Tensor<'py>],
        accumulate: bool,
    ) -> PyResult<Option<Self>> {
        let input = inputs[0];
        let output = match (&given, needed) {
            (None, false) => return Ok(None),
            (None, true) => Output::given_or_like(None, inputs, input.dtype())?,
            (Some(given), true) => Output::given(name, given)?,
            (Some(_), false) => {
                return Err(PyValueError::new_err(format!(
                    "`{name}` must be None, as `{}` is a number or `needs_grad` leaves it out",
                    input.name()
                )));
            }
        };
        Ok(Some(Self { output, accumulates: accumulate && given.is_some() }))
    }

    fn gradient(&self) -> Gradient<'_> {
        let view = self.output.view();
        if self.accumulates { Gradient::AddTo(view) } else { Gradient::Write(view) }
    }
}
