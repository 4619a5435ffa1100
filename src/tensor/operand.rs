//! The checks between a caller's view and a tensor that kernels can trust.

use std::fmt::Display;
use std::marker::PhantomData;

use super::layout::{Layout, MAX_RANK};
use super::view::{TensorView, TensorViewMut};
use super::{Tensor, TensorMut};
use crate::runtime::{Error, Refusal, Result, Term, cold, require};
use crate::view::{Axis, Dtype, ELEMENT_BITS, Read, Span, Write, fits};

/// The address of an empty tensor, which is aligned for every type.
const NOWHERE: *const u8 = std::ptr::dangling::<u64>().cast();

/// An argument with a valid shape, under the name that its refusals use.
#[derive(Clone, Copy)]
pub struct Operand<'a, Access = Read> {
    name: &'static str,
    view: TensorView<'a>,
    count: usize,
    access: PhantomData<Access>,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn input(name: &'static str, view: TensorView<'a>) -> Result<Self> {
        Self::new(name, view)
    }

    /// The elements. `layout` starts empty, and gets at least one axis.
    #[inline(never)]
    pub fn tensor(self, layout: &'a mut Layout) -> Result<Tensor<'a>> {
        self.locate(layout)
    }
}

impl<'a> Operand<'a, Write> {
    #[inline(always)]
    pub fn output(name: &'static str, view: TensorViewMut<'a>) -> Result<Self> {
        Self::new(name, view.as_input())
    }

    /// The elements, unless some plainly coincide. `layout` starts empty.
    #[inline(never)]
    pub fn tensor(self, layout: &'a mut Layout) -> Result<TensorMut<'a>> {
        let (tensor, name) = (self.locate(layout)?, self.name);
        for (index, axis) in tensor.layout.axes.iter().enumerate() {
            let distinct = axis.stride != 0 || axis.extent == 1 || self.count == 0;
            require!(distinct, format_args!("{name}.strides[{index}]"), 0, "not be 0 in an output");
        }
        if self.count * self.dtype().size() > tensor.memory.len() {
            return Err(self.wrong_strides("keep the elements of an output distinct"));
        }
        Ok(tensor)
    }
}

impl<'a, Access: Copy> Operand<'a, Access> {
    #[inline(always)]
    fn new(name: &'static str, view: TensorView<'a>) -> Result<Self> {
        Ok(Self { name, view, count: count_elements(name, view.shape())?, access: PhantomData })
    }

    #[inline(always)]
    pub fn read_only(self) -> Operand<'a> {
        Operand { name: self.name, view: self.view, count: self.count, access: PhantomData }
    }

    #[inline(always)]
    pub fn dtype(self) -> Dtype {
        self.view.dtype()
    }

    #[inline(always)]
    pub fn shape(self) -> &'a [i64] {
        self.view.shape()
    }

    /// The number of elements.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.count
    }

    /// The extent of the last axis, or 1 if there is none.
    #[inline(always)]
    pub fn row_len(self) -> usize {
        self.shape().last().map_or(1, |&extent| extent as usize)
    }

    /// The axis that `index` names, where a negative one counts from the end. A tensor without axes
    /// takes the indices of one with a single axis.
    #[inline(always)]
    pub fn axis(self, index: i64) -> Result<usize> {
        let rank = self.shape().len().max(1) as i64;
        require!((-rank..rank).contains(&index), "axis", index, "lie in {} to {}", -rank, rank - 1);
        Ok(if index < 0 { index + rank } else { index } as usize)
    }

    /// Refuses any type but the `allowed` ones. If those follow from a `model`, the message says so.
    #[inline(always)]
    pub fn require_type(self, allowed: &[Dtype], model: Option<Operand>) -> Result<()> {
        if allowed.contains(&self.dtype()) {
            return Ok(());
        }
        Err(Error::Unsupported(wrong_type(self.name, self.dtype(), allowed, model)))
    }

    /// Refuses anything but floats, of the type that `model` has.
    #[inline(always)]
    pub fn require_floats_like(self, model: Operand) -> Result<()> {
        model.require_type(Dtype::FLOATS, None)?;
        self.require_type(Dtype::FLOATS, None)?;
        self.require_type(&[model.dtype()], Some(model))
    }

    #[inline(always)]
    pub fn has_shape_of(self, model: Operand) -> bool {
        self.shape().iter().eq(model.shape())
    }

    #[inline(always)]
    pub fn require_shape_of(self, model: Operand) -> Result<()> {
        if self.has_shape_of(model) { Ok(()) } else { Err(self.shape_unlike("equal", model, "")) }
    }

    /// Refuses a shape that numpy would not broadcast to that of `model`.
    #[inline(always)]
    pub fn require_broadcast_to(self, model: Operand) -> Result<()> {
        if self.broadcasts_to(model.shape()) {
            return Ok(());
        }
        Err(self.shape_unlike("broadcast to", model, ""))
    }

    /// The same for a shape that no argument has.
    pub fn require_broadcast_to_shape(self, target: &[i64]) -> Result<()> {
        if self.broadcasts_to(target) {
            return Ok(());
        }
        Err(self.shape_other_than("broadcast to", target))
    }

    #[inline(always)]
    fn broadcasts_to(self, target: &[i64]) -> bool {
        let mut pairs = self.shape().iter().rev().zip(target.iter().rev());
        self.shape().len() <= target.len() && pairs.all(|(&from, &to)| from == to || from == 1)
    }

    /// "`name.shape` is [..]; it must `relation` [..]".
    #[cold]
    pub fn shape_other_than(self, relation: &str, due: &[i64]) -> Error {
        let rule = [Term::text(format_args!("{relation} ")), Term::extents(due)];
        let (argument, value) = (format_args!("{}.shape", self.name), Term::extents(self.shape()));
        Error::InvalidArgument(Refusal::new(&argument, value, &mut rule.into_iter()))
    }

    /// "`name.shape` is [..]; it must `rule`".
    #[inline(always)]
    pub fn wrong_shape(self, rule: impl Display) -> Error {
        invalid([self.name, "shape"], self.shape(), rule)
    }

    /// "`name.shape` is [..]; it must `relation` `model.shape`, [..]`rest`".
    #[inline(always)]
    pub fn shape_unlike(self, relation: impl Display, model: Operand, rest: impl Display) -> Error {
        Error::InvalidArgument(shape_unlike(self.read_only(), &relation, model, &rest))
    }

    #[inline(always)]
    fn wrong_strides(self, rule: impl Display) -> Error {
        invalid([self.name, "strides"], self.view.strides().unwrap_or_default(), rule)
    }

    #[inline(always)]
    fn locate(self, layout: &'a mut Layout) -> Result<Tensor<'a, Access>> {
        let size = self.dtype().size();
        self.fill_axes(layout);
        let (start, len) = if self.count == 0 {
            (NOWHERE, 0)
        } else {
            let Some((before, len)) = reach(layout) else {
                return Err(
                    self.wrong_strides(format_args!("span at most 2^{ELEMENT_BITS} elements"))
                );
            };
            layout.origin = before;
            (self.view.first.wrapping_sub(before * size), len * size)
        };
        // SAFETY: the span runs from the view's lowest element to its highest, and a tensor touches
        // no gap. `Access` is `Write` only for a `TensorViewMut`.
        let memory = unsafe { Span::from_parts(start.cast_mut(), len) };
        Ok(Tensor { memory, dtype: self.dtype(), layout })
    }

    #[inline(always)]
    fn fill_axes(self, layout: &mut Layout) {
        assert!(layout.axes.is_empty());
        for &extent in self.shape() {
            layout.axes.push(Axis { extent: extent as usize, stride: 1 });
        }
        if self.shape().is_empty() {
            layout.axes.push(Axis { extent: 1, stride: 1 });
        } else if let Some(strides) = self.view.strides() {
            for (axis, &stride) in layout.axes.iter_mut().zip(strides) {
                // The stride of a single element means nothing, and may be any number.
                axis.stride = if axis.extent == 1 { 1 } else { stride as isize };
            }
        } else {
            let mut stride = 1isize;
            for axis in layout.axes.iter_mut().rev() {
                axis.stride = stride;
                stride = stride.wrapping_mul(axis.extent as isize);
            }
        }
    }
}

/// The number of elements, if the tensor `name` may have this shape.
#[inline(always)]
pub fn count_elements(name: &str, shape: &[i64]) -> Result<usize> {
    let (rank, mut count) = (shape.len(), 1usize);
    require!(rank <= MAX_RANK, format_args!("{name}.ndim"), rank, "lie in 0 to {MAX_RANK}");
    for (axis, &extent) in shape.iter().enumerate() {
        require!(extent >= 0, format_args!("{name}.shape[{axis}]"), extent, "be at least 0");
        count = count.saturating_mul(extent.try_into().unwrap_or(usize::MAX));
    }
    if !fits(count) {
        let rule = format_args!("have at most 2^{ELEMENT_BITS} elements");
        return Err(invalid([name, "shape"], shape, rule));
    }
    Ok(count)
}

/// How many elements lie before the first one, and how many from the lowest to the highest, if an
/// array may have that many.
#[inline(always)]
fn reach(layout: &Layout) -> Option<(usize, usize)> {
    let (low, high) = layout.axes.iter().try_fold((0isize, 0isize), |(low, high), axis| {
        let (down, up) = axis.reach()?;
        Some((low.checked_add(down)?, high.checked_add(up)?))
    })?;
    let len = high.checked_sub(low)?.checked_add(1)? as usize;
    fits(len).then_some((low.unsigned_abs(), len))
}

#[inline(always)]
fn invalid([name, field]: [&str; 2], extents: &[i64], rule: impl Display) -> Error {
    Error::InvalidArgument(cold(move || {
        Refusal::of_extents(&format_args!("{name}.{field}"), extents, &rule)
    }))
}

#[cold]
fn shape_unlike(
    own: Operand,
    relation: &dyn Display,
    model: Operand,
    rest: &dyn Display,
) -> Refusal {
    let rule = [
        Term::text(format_args!("{relation} ")),
        Term::argument(format_args!("{}.shape", model.name)),
        Term::text(", "),
        Term::extents(model.shape()),
        Term::text(rest),
    ];
    let (argument, value) = (format_args!("{}.shape", own.name), Term::extents(own.shape()));
    Refusal::new(&argument, value, &mut rule.into_iter())
}

/// "`name.dtype` is f64; it must be f16 or f32, as `model.dtype` is f16".
#[cold]
fn wrong_type(name: &str, dtype: Dtype, allowed: &[Dtype], model: Option<Operand>) -> Refusal {
    let choices = allowed.iter().enumerate().flat_map(|(index, &dtype)| {
        [Term::text(if index == 0 { "be " } else { " or " }), Term::dtype(dtype)]
    });
    let reason = model.into_iter().flat_map(|model| {
        let argument = Term::argument(format_args!("{}.dtype", model.name));
        [Term::text(", as "), argument, Term::text(" is "), Term::dtype(model.dtype())]
    });
    let argument = format_args!("{name}.dtype");
    Refusal::new(&argument, Term::dtype(dtype), &mut choices.chain(reason))
}
