//! The gradients of c = a / b: da = dc / b, and db = -dc a / b².

use super::broadcast::Broadcast;
use super::operation::{BothGradients, Divide, DivisorGradient};
use super::pairing::require_vector;
use super::planned::{run, run_flat};
use super::vector_gradient::{self, Input};
use crate::runtime::Result;
use crate::tensor::{
    Layout, Operand, Order, Plan, Reshaped, Tensor, TensorMut, TensorView, TensorViewMut,
};
use crate::view::{Axis, Write};

/// The most terms that a sum may have if its tensors only repeat their elements, as a power of 2.
/// Every other call's time is bounded by the memory of its output. This one could take a day over a
/// few bytes.
const REPEATED_TERM_BITS: u32 = 36;

/// The fewest terms that repay one start of the kernel for sums.
const LEAST_RUN: usize = 2048;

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
    for (output, _) in outputs.iter().zip(replaced).filter(|&(_, replaced)| replaced) {
        output.inspect(|output| output.clear());
    }
    if dc.count() == 0 { Ok(()) } else { add_broadcast(inputs, outputs) }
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
        None => add_flat(inputs, outputs),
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

/// All tensors have equally many elements, and at least one.
fn add_flat([dc, a, b]: [Tensor; 3], [da, db]: Outputs) -> Result<()> {
    let Some(db) = db else { return add_quotients(dc, b, da, Broadcast::Flat) };
    let (mut dc_spare, mut a_spare, mut b_spare) = (None, None, None);
    let outputs = [da.unwrap_or(db), db];
    let inputs = [
        dc.apart_from(&outputs, &mut dc_spare)?,
        a.apart_from(&outputs, &mut a_spare)?,
        b.apart_from(&outputs, &mut b_spare)?,
    ];
    if outputs[0].read_only().is_view_of(db) {
        run_flat::<1, 3, 4>(DivisorGradient { with_a: da.is_some() }, [db], inputs)
    } else {
        run_flat::<2, 3, 5>(BothGradients, outputs, inputs)
    }
}

/// da += dc / b, if there is a da.
fn add_quotients(dc: Tensor, b: Tensor, da: Option<TensorMut>, broadcast: Broadcast) -> Result<()> {
    da.map_or(Ok(()), |da| run(Divide { alpha: 1.0 }, dc, b, da, broadcast))
}

/// `b` and `db` are vectors along `axis` of the others.
fn add_along_axis([dc, a, b]: [Tensor; 3], [da, db]: Outputs, axis: usize) -> Result<()> {
    let add_to_da = || add_quotients(dc, b, da, Broadcast::AlongAxis(axis));
    let Some(db) = db else { return add_to_da() };
    // db comes first, as writing da may overwrite an input. If writing db would, its sums wait in a
    // copy until da is done.
    let add_to = |db| vector_gradient::add(Input::Divisor, [dc, a, b], db, axis);
    if ![dc, a, b].iter().any(|input| input.may_overlap(db)) {
        return add_to(db).and_then(|()| add_to_da());
    }
    let mut db_spare = None;
    let sums = db.read_only().copy_to(&mut db_spare)?;
    add_to(sums)?;
    add_to_da().map(|()| db.assign(sums.read_only()))
}

/// `a` and `b` broadcast to `dc`, and no input overlaps an output.
fn add_broadcast([dc, a, b]: [Tensor; 3], outputs: Outputs) -> Result<()> {
    let (in_a, in_b) = (a.layout.broadcast_like(dc.layout), b.layout.broadcast_like(dc.layout));
    let inputs = [dc, a.viewed_as(&in_a), b.viewed_as(&in_b)];
    let is_summed = |gradient: &TensorMut| gradient.layout.count() < dc.layout.count();
    add_flat(inputs, outputs.map(|gradient| gradient.filter(|it| !is_summed(it))))?;

    let [da, db] = outputs.map(|gradient| gradient.filter(is_summed));
    db.map_or(Ok(()), |db| add_sums(Input::Divisor, inputs, db))?;
    da.map_or(Ok(()), |da| add_sums(Input::Dividend, inputs, da))
}

/// Adds to `gradient` the sums of the terms over the axes along which it is repeated. The inputs
/// dc, a and b have one shape.
///
/// The kernel takes a gradient that is a vector. So of the axes that the gradient has, one serves as
/// that vector, and the kernel runs for each index of the others.
#[inline(never)]
fn add_sums(of: Input, inputs: [Tensor; 3], gradient: TensorMut) -> Result<()> {
    let spread = gradient.layout.broadcast_like(inputs[0].layout);
    let (summed, kept): (Order, Order) =
        (0..spread.axes.len()).partition(|&axis| spread.axes[axis].stride == 0);
    let layouts = [&spread, inputs[0].layout, inputs[1].layout, inputs[2].layout];
    let outer = layouts.map(|layout| layout.select(&kept));
    let mut plan = Plan::new(outer.each_ref());
    let vector = plan.take_long(1, vector_gradient::HEIGHT);
    // The kernel is slow on short runs, and on those that skip a short contiguous axis.
    let is_skipped =
        |run: Axis| run.stride.unsigned_abs() == 1 && vector.strides[1].unsigned_abs() != 1;
    let is_short = inputs[0].layout.count() / plan.steps() < LEAST_RUN;
    if plan.steps() > 1 && (is_short || outer[1].runs().any(is_skipped)) {
        return add_sums_from_copies(of, inputs, gradient, kept, &summed);
    }

    // The layouts of one run have the vector's axis, and then the summed ones. The gradient, and a
    // divisor that it belongs to, have only the former.
    let mut slices = layouts.map(|layout| layout.select(&summed));
    slices[0].axes.clear();
    if of == Input::Divisor {
        slices[3].axes.clear();
    }
    for (tensor, slice) in slices.iter_mut().enumerate() {
        slice.axes.insert(0, vector.axis(tensor));
    }
    let mut outcome = Ok(());
    plan.for_each(|origins| {
        slices.iter_mut().zip(origins).for_each(|(slice, origin)| slice.origin = origin);
        let inputs = std::array::from_fn(|index| inputs[index].viewed_as(&slices[index + 1]));
        if outcome.is_ok() {
            outcome = vector_gradient::add(of, inputs, gradient.viewed_as(&slices[0]), 0);
        }
    });
    outcome
}

/// [`add_sums`] with all the `kept` axes merged into one. An input whose strides do not allow that
/// is copied.
#[inline(never)]
fn add_sums_from_copies(
    of: Input,
    [dc, a, b]: [Tensor; 3],
    gradient: TensorMut,
    kept: Order,
    summed: &[usize],
) -> Result<()> {
    let order = Order::from_iter(kept.iter().chain(summed).copied());
    let merged = |input| Reshaped::input(input, &order, &|layout| layout.merge_first(kept.len()));
    let (dc, other) = (merged(dc)?, merged(if of == Input::Divisor { a } else { b })?);
    let divisors = b.layout.select(&kept);
    let b = if of == Input::Divisor { b.viewed_as(&divisors) } else { other.tensor() };
    vector_gradient::add(of, [dc.tensor(), other.tensor(), b], gradient, 0)
}
