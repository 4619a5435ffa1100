//! The gradients of a division, summed over the axes along which an input was broadcast.

use lanekit::ffi::niutensor::{nts_DivBackward, nts_DivDimBackward};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::Object;
use super::arithmetic::Operation;
use crate::shutdown::ShutdownGuard;
use crate::tensor::{Axes, Dtype, Operand, Output, Tensor, broadcast, call, call_with};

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
    let (dc, shape) = (dc.into_tensor(py, dtype)?, broadcast(&a, &b)?);
    dc.repeated(&shape)?;

    let (out_a, out_b): Pair = out.map_or(Ok((None, None)), |out| out.extract()).map_err(|_| {
        PyTypeError::new_err("`out` must be a tuple (da, db), each an array or None")
    })?;
    let da = Gradient::new("out[0]", out_a, needed[0], &[&a, &b, &dc], accumulate)?;
    let mut db = Gradient::new("out[1]", out_b, needed[1], &[&b, &a, &dc], accumulate)?;
    if let (Some(da), Some(db)) = (&da, &mut db) {
        db.output.reconcile_with(&da.output)?;
    }
    let targets = [&da, &db].map(|gradient| gradient.as_ref().map(|it| &it.output.tensor));

    // Every refusal must come before the first write, so the library judges the types now.
    let empty = [Some(&a), Some(&b), Some(&dc), targets[0], targets[1]];
    add_unsummed(empty.map(|tensor| tensor.map(Tensor::emptied)).each_ref().map(Option::as_ref))?;
    if let Some(tensor) = empty.into_iter().flatten().find(|tensor| tensor.ndim() > 32) {
        let (name, ndim) = (tensor.name(), tensor.ndim());
        return Err(PyValueError::new_err(format!(
            "`{name}` has {ndim} axes; it may have at most 32"
        )));
    }

    let apart = |input: Tensor<'py>| {
        let overlaps = targets.iter().flatten().any(|target| target.may_overlap(&input));
        if overlaps { input.copied() } else { Ok(input) }
    };
    let (a, b, dc) = (apart(a)?, apart(b)?, apart(dc)?.repeated(&shape)?);
    for Gradient { output, .. } in [&da, &db].into_iter().flatten().filter(|it| it.starts_at_zero) {
        let zeros = output.tensor.constant(0.0)?;
        Operation::Add.run([&zeros, &zeros, &output.tensor], 0.0)?;
    }
    if dc.count() > 0 {
        add_gradients(&a, &b, &dc, targets)?;
    }
    let [da, db] = [da, db].map(|gradient| gradient.map(|it| it.output.finish()).transpose());
    Ok((da?, db?))
}

struct Gradient<'py> {
    output: Output<'py>,
    starts_at_zero: bool,
}

impl<'py> Gradient<'py> {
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
        output.tensor.require_shape(input.shape())?;
        Ok(Some(Self { output, starts_at_zero: !accumulate || given.is_none() }))
    }
}

/// Adds to `da` and `db`, which overlap no input. `dc` has the shape of the quotient.
fn add_gradients<'py>(
    a: &Tensor<'py>,
    b: &Tensor<'py>,
    dc: &Tensor<'py>,
    [da, db]: [Option<&Tensor<'py>>; 2],
) -> PyResult<()> {
    let (whole_a, whole_b) = (a.repeated(dc.shape())?, b.repeated(dc.shape())?);
    let is_summed = |gradient: &&Tensor| gradient.count() < dc.count();
    let unsummed = |gradient: Option<&Tensor<'py>>| {
        gradient.filter(|it| !is_summed(it)).map(|it| it.repeated(dc.shape())).transpose()
    };
    let (whole_da, whole_db) = (unsummed(da)?, unsummed(db)?);
    if whole_da.is_some() || whole_db.is_some() {
        let [da, db] = [whole_da.as_ref(), whole_db.as_ref()];
        add_unsummed([Some(&whole_a), Some(&whole_b), Some(dc), da, db])?;
    }
    if let Some(db) = db.filter(is_summed) {
        add_summed(&whole_a, b, dc, db)?;
    }
    if let Some(da) = da.filter(is_summed) {
        // The library sums only a divisor's gradient. That of -1 / 1 is the plain sum of its dc.
        let terms = dc.scratch(dc.shape())?;
        Operation::Divide.run([dc, &whole_b, &terms], 0.0)?;
        add_summed(&dc.constant(-1.0)?, &da.constant(1.0)?, &terms, da)?;
    }
    Ok(())
}

/// `nts_DivBackward` on a, b, dc, da and db.
fn add_unsummed(tensors: [Option<&Tensor>; 5]) -> PyResult<()> {
    let a = tensors[0].expect("only a gradient may be absent");
    // SAFETY: `call_with` gives valid descriptors.
    call_with(a.py(), a.count(), tensors, |[a, b, dc, da, db]| unsafe {
        nts_DivBackward(a, b, dc, da, db)
    })
}

/// Adds to `db` the sums of -dc a / b² over the axes along which `b` is broadcast. The library
/// takes `b` as a vector along one axis, so its other axes are fused.
fn add_summed<'py>(a: &Tensor<'py>, b: &Tensor, dc: &Tensor<'py>, db: &Tensor) -> PyResult<()> {
    let axes = (dc.ndim() - b.ndim()..).zip(b.shape()).filter(|&(_, &extent)| extent != 1);
    let axes: Axes = axes.map(|(axis, _)| axis).collect();
    let fuse = |tensor: &Tensor<'py>| tensor.with_first(&axes).read_as(|it| it.fused(axes.len()));
    // SAFETY: `call` gives valid descriptors, and `da` may be NULL.
    call([&fuse(a)?, b, &fuse(dc)?, db], |[a, b, dc, db]| unsafe {
        nts_DivDimBackward(a, b, dc, std::ptr::null(), db, 0)
    })
}
