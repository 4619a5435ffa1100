//! Every routine at every length and address.

use super::call::{Call, Data};
use super::model::check;
use super::routines::{INPUTS, Kind, OUTPUTS, ROUTINES, named, of_kind};
use crate::support::{Placement, assert_same_bits, each_backend};

#[test]
fn every_length_follows_the_formula_between_guard_pages() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            for len in (0..=272).chain([1000, 1025, 4099, 20_011]) {
                // Each kind of data meets each guard page.
                let mut data = [Data::Random, Data::Integers];
                data.rotate_left(usize::from(len % 3 == 0));
                for (data, placement) in data.into_iter().zip([Placement::Start(0), Placement::End])
                {
                    let call = Call::new(routine, len, data, placement);
                    check(&call, format_args!("{isa}, {data:?}, {placement:?}"));
                }
            }
        }
    });
}

#[test]
fn the_same_values_give_the_same_bits_at_any_address() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            for len in [1, 2, 3, 4, 7, 8, 11, 15, 16, 17, 30, 45, 64, 100, 149, 271, 1001, 2054] {
                let mut call = Call::new(routine, len, Data::Random, Placement::End);
                check(&call, isa);
                call.undo();
                let want = call.outcome();
                for shift in 0..16 {
                    let moved = Call::new(routine, len, Data::Random, Placement::Start(shift));
                    assert!(moved.outcome() == want, "{call} on {isa}, moved by {shift}");
                }
            }
        }
    });
}

#[test]
fn an_output_may_be_an_input() {
    let mut sharings = vec![
        (named("AddScaleCopyU"), "dst", vec!["src", "base"]),
        (named("MulElementWiseU"), "dst", vec!["x", "y"]),
        (named("SdcaL1UpdateU"), "w", vec!["v"]),
    ];
    for routine in of_kind(Kind::ElementWise) {
        for output in routine.among(&OUTPUTS) {
            sharings.extend(routine.among(&INPUTS).iter().map(|&it| (routine, output, vec![it])));
        }
    }
    each_backend(|isa| {
        for (routine, output, inputs) in &sharings {
            for len in (1..=70).chain([100, 149, 271, 1001]) {
                let [mut apart, mut shared] = [(); 2]
                    .map(|()| Call::new(routine, len, Data::Random, Placement::Start(len % 13)));
                let both = shared.arrays.remove(output).unwrap();
                for input in inputs {
                    apart.fill(input, |at, _| both[at]);
                    shared.array(input).pass_address_of(&both);
                }
                shared.arrays.insert(output, both);
                apart.run();
                shared.run();
                for name in routine.among(&OUTPUTS).iter().filter(|name| !inputs.contains(name)) {
                    let what = format_args!("{shared} on {isa}, `{output}` is {inputs:?}: {name}");
                    assert_same_bits(&shared.arrays[name], &apart.arrays[name], what);
                }
            }
        }
    });
}

#[test]
fn arrays_of_no_elements_may_be_null() {
    each_backend(|isa| {
        for routine in &ROUTINES {
            let mut call = match routine.kind {
                Kind::Matrix => Call::matrix(routine, [0, 0], Data::Random, Placement::End),
                _ => Call::new(routine, 0, Data::Random, Placement::End),
            };
            call.arrays.values_mut().for_each(|array| array.pass_null());
            call.indices.pass_null();
            check(&call, isa);
        }
    });
}
