//! What the headers say must be refused.

use lanekit::ffi::lanekit::*;

use super::case::Case;
use super::dtype::Dtype::{self, *};
use super::function::{Formula, Pairing};
use super::operand::{Defect, Operand};

const MAX_ELEMENTS: i64 = 1 << 46;

/// A status, and how the name in its message starts.
pub type Fault = (LkStatus, String);

/// Every reason to refuse a call. A descriptor that cannot even be read hides all but the faults of
/// the descriptors' pointers.
pub fn faults(case: &Case) -> Vec<Fault> {
    let name = |index: usize| case.function.tensors[index];
    let named = |index| move |(status, field)| (status, format!("{}{field}", name(index)));
    let unreadable = case.present().filter_map(|(index, it)| unreadable(it).map(named(index)));
    let mut faults = Vec::from_iter(unreadable);
    if case.function.formula == Formula::VectorAxis {
        return faults;
    }
    let readable = faults.is_empty();
    for (index, operand) in case.present() {
        let invalid = bad_pointers(operand).map(|field| (LK_INVALID_ARGUMENT, field));
        faults.extend(invalid.map(named(index)));
    }
    if readable {
        for (index, operand) in case.present() {
            let invalid = unusable(operand, index >= case.function.inputs());
            let invalid = invalid.map(|field| (LK_INVALID_ARGUMENT, field));
            let unsupported = (!has_its_type(case, index)).then_some((LK_UNSUPPORTED, "->dtype`"));
            faults.extend(invalid.chain(unsupported).map(named(index)));
        }
        faults.extend((!shapes_agree(case)).then(|| (LK_INVALID_ARGUMENT, String::new())));
    }
    faults
}

fn unreadable(operand: &Operand) -> Option<(LkStatus, &'static str)> {
    let (shape, invalid) = (&operand.shape, |field| Some((LK_INVALID_ARGUMENT, field)));
    match operand.defect {
        Some(Defect::Null | Defect::Misaligned) => invalid("`"),
        Some(Defect::Device(_)) => Some((LK_UNSUPPORTED, "->device")),
        Some(Defect::Type(_)) => Some((LK_UNSUPPORTED, "->dtype`")),
        Some(Defect::Ndim(_)) => invalid("->ndim`"),
        _ if shape.len() > 32 => invalid("->ndim`"),
        Some(Defect::NullShape | Defect::MisalignedShape) if !shape.is_empty() => {
            invalid("->shape`")
        }
        _ if shape.iter().any(|&extent| extent < 0) => invalid("->shape["),
        _ if operand.count() > MAX_ELEMENTS => invalid("->shape`"),
        _ => None,
    }
}

/// The strides that keep the elements from being used.
fn unusable(operand: &Operand, is_output: bool) -> impl Iterator<Item = &'static str> {
    let any = operand.count() > 0;
    let repeats = operand.axes().any(|(extent, stride)| extent > 1 && stride == 0);
    let fields = [
        ("->strides`", operand.span() > MAX_ELEMENTS),
        ("->strides[", is_output && any && repeats),
        ("->strides`", is_output && operand.count() > operand.span()),
    ];
    fields.into_iter().filter_map(|(field, faulty)| faulty.then_some(field))
}

fn bad_pointers(operand: &Operand) -> impl Iterator<Item = &'static str> {
    let (has, any) = (|defect| operand.defect == Some(defect), !operand.shape.contains(&0));
    let fields = [
        ("->strides`", has(Defect::MisalignedStrides) && !operand.shape.is_empty()),
        ("->data`", any && has(Defect::NullData)),
        ("->byte_offset`", any && operand.byte_offset > 1 << 48),
        ("->data + byte_offset`", any && !operand.start.is_multiple_of(operand.dtype.size())),
    ];
    fields.into_iter().filter_map(|(field, faulty)| faulty.then_some(field))
}

/// What softmax may make of an input's type.
pub fn output_types(input: Dtype) -> &'static [Dtype] {
    match input {
        F32 | I32 | U32 => &[F32],
        F64 | I64 | U64 => &[F64],
        Bf16 => &[Bf16, F32],
        F16 | Bool | I8 | U8 | I16 | U16 => &[F16, F32],
    }
}

fn has_its_type(case: &Case, index: usize) -> bool {
    let (first, dtype) = (case.operands[0].dtype, case.operands[index].dtype);
    match case.function.tensors[index] {
        "in" => true,
        "out" => output_types(first).contains(&dtype),
        _ => dtype == first && dtype.is_float(),
    }
}

fn shapes_agree(case: &Case) -> bool {
    let (a, b, last) = (&case.operands[0], &case.operands[1], case.operands.last().unwrap());
    let axes = last.shape.len().max(1) as i64;
    let has_axis = (-axes..axes).contains(&case.axis);
    let all_equal = case.present().all(|(_, it)| it.shape == a.shape);
    let is_vector = a.shape.get(case.axis_of(&a.shape)) == Some(&b.count());
    match case.function.pairing {
        Pairing::Rows => all_equal && has_axis,
        Pairing::Equal => all_equal,
        Pairing::Flat => case.present().all(|(_, it)| it.count() == a.count()),
        Pairing::Cyclic => {
            let repeats = |input: &Operand| {
                let mut extents = input.shape.iter().zip(&last.shape).enumerate();
                let may_repeat = |axis| axis == case.axis_of(&last.shape);
                input.shape.len() == last.shape.len()
                    && extents.all(|(axis, (from, &to))| {
                        *from == to || (may_repeat(axis) && (1..to).contains(from))
                    })
            };
            has_axis && repeats(a) && repeats(b)
        }
        Pairing::Vector if case.function.formula == Formula::DivBackward => {
            let like = [a, b, a, a, b];
            is_vector && case.present().all(|(index, it)| it.shape == like[index].shape)
        }
        Pairing::Vector => {
            is_vector && last.shape.len() == a.shape.len() && last.count() == a.count()
        }
        Pairing::Auto => {
            last.shape == a.shape
                && (b.shape.is_empty() || vector_axis(case).is_some() || (all_equal && has_axis))
        }
    }
}

/// What `nts_GetDivDimIndex` finds.
pub fn vector_axis(case: &Case) -> Option<usize> {
    let (a, b) = (&case.operands[0].shape, &case.operands[1].shape);
    let [long] = Vec::from_iter((0..b.len()).filter(|&axis| b[axis] != 1))[..] else { return None };
    let facing = a.len().checked_sub(b.len()).filter(|_| a != b)? + long;
    [facing].into_iter().chain((0..a.len()).rev()).find(|&axis| a[axis] == b[long])
}
