//! The gradients of c = a / b: da = dc / b, and db = -dc a / b².

use super::broadcast::Broadcast;
use super::gradient_sums::{self, Quotients};
use super::operation::{BothGradients, Divide, DivisorGradient};
use super::pairing::require_vector;
use super::planned::{run, run_flat};
use super::sum_kernel::Input;
use crate::runtime::Result;
use crate::tensor::{Layout, Operand, Plan, Tensor, TensorMut, TensorView, TensorViewMut};
use crate::view::{Axis, Write};

/// The most terms that a sum may have if its tensors only repeat their elements, as a power of 2.
/// Every other call's time is bounded by the memory of its output. This one could take a day over a
/// few bytes.
const REPEATED_TERM_BITS: u32 = 36;

/// What becomes of one gradient.
#[derive(Clone, Copy, Debug)]
pub enum Gradient<'a> {
    /// It is not computed.
    Skip,
    /// It replaces what the tensor holds.
    Write(TensorViewMut<'a>),
    /// It is added to what the tensor holds.
    AddTo(TensorViewMut<'a>),
}

impl<'a> Gradient<'a> {
    fn view(self) -> Option<TensorViewMut<'a>> {
        match self {
            Self::Skip => None,
            Self::Write(view) | Self::AddTo(view) => Some(view),
        }
    }
}

/// The gradients of `a` and `b`, from c = a / b and its gradient `dc`.
///
/// `a` and `b` broadcast to `dc`. Each gradient has the shape of its input, and is summed over the
/// axes along which that is repeated. All have one type of float. If `da` and `db` are the same
/// view, it gets the sum of both. `niutensor.h` has the error bounds.
pub fn divide_backward(
    a: TensorView,
    b: TensorView,
    dc: TensorView,
    da: Gradient,
    db: Gradient,
) -> Result<()> {
    let operands = Operands::new([dc, a, b], [da.view(), db.view()])?;
    let [dc, a, b] = operands.inputs;
    a.require_broadcast_to(dc)?;
    b.require_broadcast_to(dc)?;
    let layouts = &mut Default::default();
    let (mut inputs, outputs) = operands.tensors(layouts)?;
    let replaced = [da, db].map(|gradient| matches!(gradient, Gradient::Write(_)));

    // The outputs are cleared first, and a sum takes a pass of its own. So here even an input that
    // is the very view of an output has to be copied.
    let [dc_spare, a_spare, b_spare] = &mut <[_; 3]>::default();
    for (input, spare) in inputs.iter_mut().zip([dc_spare, a_spare, b_spare]) {
        if outputs.iter().flatten().any(|&output| input.may_overlap(output)) {
            *input = input.copy_to(spare)?.read_only();
        }
    }
    compute_broadcast(inputs, outputs, replaced)
}

/// Adds the gradients to `da` and `db`, without numpy's broadcasting. All tensors have one shape,
/// but for `b` and `db` if they are vectors along `axis` of the others.
pub fn divide_backward_alike(
    [a, b, dc]: [TensorView; 3],
    gradients: [Option<TensorViewMut>; 2],
    axis: Option<i32>,
) -> Result<()> {
    let operands = Operands::new([dc, a, b], gradients)?;
    let [dc, a, b] = operands.inputs;
    dc.require_shape_of(a)?;
    if axis.is_none() {
        b.require_shape_of(a)?;
    }
    let axis = axis.map(|axis| require_vector(a, b, axis)).transpose()?;
    let layouts = &mut Default::default();
    let (inputs, outputs) = operands.tensors(layouts)?;
    match axis.filter(|_| b.count() < dc.count()) {
        _ if dc.count() == 0 => Ok(()),
        Some(axis) => add_along_axis(inputs, outputs, axis),
        None => compute_flat(inputs, outputs, true),
    }
}

/// dc, a and b, and then da and db, whose types agree.
struct Operands<'a> {
    inputs: [Operand<'a>; 3],
    outputs: [Option<Operand<'a, Write>>; 2],
}

type Outputs<'a> = [Option<TensorMut<'a>>; 2];

impl<'a> Operands<'a> {
    #[inline(always)]
    fn new(
        [dc, a, b]: [TensorView<'a>; 3],
        [da, db]: [Option<TensorViewMut<'a>>; 2],
    ) -> Result<Self> {
        let (a, b, dc) =
            (Operand::input("a", a)?, Operand::input("b", b)?, Operand::input("dc", dc)?);
        let da = da.map(|da| Operand::output("da", da)).transpose()?;
        let db = db.map(|db| Operand::output("db", db)).transpose()?;
        b.require_floats_like(a)?;
        dc.require_floats_like(a)?;
        for gradient in [da, db].into_iter().flatten() {
            gradient.require_floats_like(a)?;
        }
        Ok(Self { inputs: [dc, a, b], outputs: [da, db] })
    }

    /// The elements, if each gradient has the shape of its input and the work is not endless.
    #[inline(always)]
    fn tensors(&self, layouts: &'a mut [Layout; 5]) -> Result<([Tensor<'a>; 3], Outputs<'a>)> {
        let ([dc, a, b], [da, db]) = (self.inputs, self.outputs);
        da.map_or(Ok(()), |da| da.require_shape_of(a))?;
        db.map_or(Ok(()), |db| db.require_shape_of(b))?;

        let [in_dc, in_a, in_b, in_da, in_db] = layouts;
        let inputs = [dc.tensor(in_dc)?, a.tensor(in_a)?, b.tensor(in_b)?];
        let da = da.map(|da| da.tensor(in_da)).transpose()?;
        let db = db.map(|db| db.tensor(in_db)).transpose()?;

        if dc.count() as u64 > 1 << REPEATED_TERM_BITS && (da.is_some() || db.is_some()) {
            let outputs = [da, db].into_iter().flatten().map(Tensor::read_only);
            let spans_all = |it: Tensor| it.memory.len() >= dc.count() * dc.dtype().size();
            if !inputs.into_iter().chain(outputs).any(spans_all) {
                return Err(dc.wrong_shape(format_args!(
                    "have at most 2^{REPEATED_TERM_BITS} elements if every tensor repeats its own"
                )));
            }
        }
        Ok((inputs, [da, db]))
    }
}

/// All tensors have equally many elements, and at least one. It `adds` the gradients to the outputs, or
/// replaces those.
#[inline(never)]
fn compute_flat([dc, a, b]: [Tensor; 3], [da, db]: Outputs, adds: bool) -> Result<()> {
    let Some(db) = db else {
        return divide(dc, b, da.map(|da| Quotients { da, adds }), Broadcast::Flat);
    };
    let (mut dc_spare, mut a_spare, mut b_spare) = (None, None, None);
    let outputs = [da.unwrap_or(db), db];
    let inputs = [
        dc.apart_from(&outputs, &mut dc_spare)?,
        a.apart_from(&outputs, &mut a_spare)?,
        b.apart_from(&outputs, &mut b_spare)?,
    ];
    if outputs[0].read_only().is_view_of(db) {
        run_flat::<1, 3, 4>(DivisorGradient { with_a: da.is_some(), adds }, [db], inputs)
    } else {
        run_flat::<2, 3, 5>(BothGradients { adds }, outputs, inputs)
    }
}

/// Computes dc / b, if it is wanted.
fn divide(dc: Tensor, b: Tensor, quotients: Option<Quotients>, broadcast: Broadcast) -> Result<()> {
    let Some(Quotients { da, adds }) = quotients else { return Ok(()) };
    run(Divide { alpha: if adds { 1.0 } else { 0.0 } }, dc, b, da, broadcast)
}

/// `b` and `db` are vectors along `axis` of the others.
#[inline(never)]
fn add_along_axis([dc, a, b]: [Tensor; 3], [da, db]: Outputs, axis: usize) -> Result<()> {
    let quotients = da.map(|da| Quotients { da, adds: true });
    let add_to_da = |quotients| divide(dc, b, quotients, Broadcast::AlongAxis(axis));
    let Some(db) = db else { return add_to_da(quotients) };
    let is_apart = |output| ![dc, a, b].iter().any(|input| input.may_overlap(output));
    let add_to = |sums: TensorMut| {
        // A da that overlaps an input has to come last, in a pass of its own.
        let (mut due, none) = (quotients, &mut None);
        let has_one_stride = |vector: &Layout| vector.as_plane(0).is_some();
        if has_one_stride(b.layout) && has_one_stride(sums.layout) {
            let quotients = if da.is_some_and(is_apart) { &mut due } else { none };
            add_vector_sums([dc, a, b], sums, quotients, axis)?;
        } else {
            add_vector_sums_by_runs([dc, a, b], sums, axis)?;
        }
        add_to_da(due)
    };
    if is_apart(db) {
        return add_to(db);
    }
    // The sums wait in a copy until all inputs are read.
    let mut db_spare = None;
    let sums = db.read_only().copy_to(&mut db_spare)?;
    add_to(sums).map(|()| db.assign(sums.read_only()))
}

/// Adds the gradient of `b`, which is a vector along `axis`. One stride steps through it, and one
/// through `db`.
#[inline(never)]
fn add_vector_sums(
    [dc, a, b]: [Tensor; 3],
    db: TensorMut,
    quotients: &mut Option<Quotients>,
    axis: usize,
) -> Result<()> {
    let spread = |vector: &Layout| {
        let axes = dc.layout.extents().map(|extent| Axis { extent, stride: 0 }).collect();
        let mut layout = Layout { origin: vector.origin, axes };
        [_, layout.axes[axis]] = vector.as_plane(0).expect("the vector has one stride");
        layout
    };
    let (in_b, in_db) = (&spread(b.layout), &spread(db.layout));
    gradient_sums::add(Input::Divisor, [dc, a, b.viewed_as(in_b)], db.viewed_as(in_db), quotients)
}

/// The same if no one stride steps through `b` or `db`. Each of their runs is a vector of its own.
#[inline(never)]
fn add_vector_sums_by_runs([dc, a, b]: [Tensor; 3], db: TensorMut, axis: usize) -> Result<()> {
    let (in_dc, in_a) = (&dc.layout.select(&[axis]), &a.layout.select(&[axis]));
    let mut plan = Plan::new([in_dc, in_a, b.layout, db.layout]);
    let run = plan.take_long(0, usize::MAX);
    let mut outcome = Ok(());
    let slices = &mut [dc.layout.clone(), a.layout.clone(), dc.layout.clone(), dc.layout.clone()];
    for (tensor, slice) in slices.iter_mut().enumerate() {
        slice.axes.iter_mut().filter(|_| tensor >= 2).for_each(|axis| axis.stride = 0);
        slice.axes[axis] = run.axis(tensor);
    }
    plan.for_each(|origins| {
        slices.iter_mut().zip(origins).for_each(|(slice, origin)| slice.origin = origin);
        let inputs = [dc.viewed_as(&slices[0]), a.viewed_as(&slices[1]), b.viewed_as(&slices[2])];
        if outcome.is_ok() {
            outcome =
                gradient_sums::add(Input::Divisor, inputs, db.viewed_as(&slices[3]), &mut None);
        }
    });
    outcome
}

/// `a` and `b` broadcast to `dc`, and no input overlaps an output. The gradients are added to the
/// outputs that are not to be `replaced`.
#[inline(never)]
fn compute_broadcast([dc, a, b]: [Tensor; 3], outputs: Outputs, replaced: [bool; 2]) -> Result<()> {
    let is_summed = |gradient: &TensorMut| gradient.layout.count() != dc.layout.count();
    let flat = outputs.map(|gradient| gradient.filter(|it| !is_summed(it)));
    let summed = outputs.map(|gradient| gradient.filter(is_summed));
    // The sums always add. So do the others, unless all of them replace their outputs.
    let adds = (0..2).any(|n| flat[n].is_some() && !replaced[n]);
    for n in (0..2).filter(|&n| replaced[n]) {
        if adds { outputs[n] } else { summed[n] }.inspect(|output| output.clear());
    }
    if dc.layout.count() == 0 {
        return Ok(());
    }
    let (in_a, in_b) = (a.layout.broadcast_like(dc.layout), b.layout.broadcast_like(dc.layout));
    let inputs = [dc, a.viewed_as(&in_a), b.viewed_as(&in_b)];
    let add_sums = |of, gradient: Option<TensorMut>, quotients: &mut Option<Quotients>| {
        let Some(gradient) = gradient else { return Ok(()) };
        let spread = &gradient.layout.broadcast_like(dc.layout);
        gradient_sums::add(of, inputs, gradient.viewed_as(spread), quotients)
    };
    let quotients = &mut flat[0].map(|da| Quotients { da, adds });
    add_sums(Input::Divisor, summed[1], quotients)?;
    add_sums(Input::Dividend, summed[0], &mut None)?;
    compute_flat(inputs, [quotients.map(|it| it.da), flat[1]], adds)
}
