//! Tensor descriptors, in every function that takes them.

mod case;
#[allow(dead_code, reason = "the checks use a part")]
#[path = "../../../kernels/support/tensor/dtype.rs"]
mod dtype;
mod function;
mod memory;
mod model;
mod operand;
mod rules;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use case::Case;
use function::Formula;
use lanekit::ffi::lanekit::*;
use memory::Memory;
use model::Bounded;
use operand::Operand;
use rules::Fault;

use super::Outcome;
use super::support::{last_error, settings_for};

/// Thousands of times what the largest call takes.
const PATIENCE: Duration = Duration::from_secs(10);

/// The input is the choices that make a [`Case`].
pub fn check(input: &[u8]) -> Outcome {
    let (mut rng, case) = (settings_for(input), Case::from_bytes(input));
    let faults = rules::faults(&case);
    let uses_elements = faults.is_empty() && case.function.formula != Formula::VectorAxis;
    if uses_elements && !case.present().all(|(_, it)| Memory::can_hold(it)) {
        return Outcome::Skipped;
    }
    let mut memory = Memory::new(&case, &mut rng);
    let (mut want, start) = (memory.clone(), Instant::now());
    let result = case.call(&mut memory);
    assert!(start.elapsed() < PATIENCE, "too slow: {case:?}");

    let status = lk_take_status();
    if case.function.formula == Formula::VectorAxis {
        let axis = rules::vector_axis(&case).filter(|_| faults.is_empty());
        assert_eq!(result, axis.map_or(-1, |axis| axis as i32), "{case:?}");
    } else {
        assert_eq!(result, status.0);
    }
    check_status(&case, status, &faults);
    if uses_elements {
        check_values(&case, &want, &memory);
        case.outputs().for_each(|output| want.copy_elements(output, &memory));
    }
    assert!(memory == want, "a byte outside the outputs has changed: {case:?}");
    if faults.is_empty() { Outcome::Accepted } else { Outcome::Refused }
}

/// The status and the message must be those of one of the faults, if there is any.
fn check_status(case: &Case, status: LkStatus, faults: &[Fault]) {
    let message = if status == LK_OK { String::new() } else { last_error() };
    let is_cause = |(want, subject): &Fault| {
        status == *want && message.starts_with(&format!("{}: `{subject}", case.function.name))
    };
    let right = if faults.is_empty() { status == LK_OK } else { faults.iter().any(is_cause) };
    assert!(right, "{status:?} and {message:?} for the faults {faults:?} of {case:?}");
}

fn check_values(case: &Case, before: &Memory, after: &Memory) {
    let places = |output: &Operand| Vec::from_iter(output.places().map(|at| (output.block, at)));
    let mut places = Vec::from_iter(case.outputs().map(places));
    places.dedup();
    let (same_view, places) = (places.len() < case.outputs().count(), places.concat());
    // Outputs that overlap in any other way have no specified values.
    if places.is_empty() || HashSet::<_>::from_iter(&places).len() < places.len() {
        return;
    }
    for (output, expected) in case.outputs().zip(model::results(case, before, same_view)) {
        let (values, round) = (after.values(output), |value| output.dtype.round(value));
        assert_eq!(values.len(), expected.len());
        for (at, (got, Bounded(want, bound))) in values.into_iter().zip(expected).enumerate() {
            let allowed = round(want - bound)..=round(want + bound);
            assert!(allowed.contains(&got), "element {at} is {got}, not {want}: {case:?}");
        }
    }
}
