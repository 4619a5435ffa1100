//! The calls recorded from ML.NET's library.

use super::call::Call;
use super::routines::{OUTPUTS, named};
use crate::common::vectors;
use crate::support::{Array, each_backend};

#[test]
fn every_case() {
    let mut cases = vectors::load("mlnet");
    cases.retain(|case| !case.name.starts_with("ffm_"));
    assert_eq!(cases.len(), 156);
    each_backend(|_| {
        for case in &cases {
            let routine = named(case.text("fn"));
            let scalars = routine.arguments.iter().filter(|&&key| case.metadata.contains_key(key));
            let array = |name| (name, Array::optional(case.optional(name)));
            let call = Call {
                routine,
                scalars: scalars.map(|&key| (key, case.float(key))).collect(),
                arrays: routine.arrays().into_iter().map(array).collect(),
                indices: Array::optional(case.optional("idx").or(case.optional("pos"))),
            };
            if let Some(result) = call.run() {
                case.check("out_return", &[result]);
            }
            for name in routine.among(&OUTPUTS) {
                case.check(&format!("out_{name}"), &call.arrays[name]);
            }
        }
    });
}
