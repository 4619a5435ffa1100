//! Cases whose expected results this process computes, by the seeded calls.

use std::sync::Mutex;

use lanekit::internals::{Level, force_level};
use safetensors::Dtype;

use crate::case::{Case, field};
use crate::seeded::{EXPORTS, VARIANTS};

/// A harness on that back end must get the very same results.
pub fn cases(level: Level) -> Vec<Case> {
    // The back end is a setting of the whole process.
    static BACK_END: Mutex<()> = Mutex::new(());
    let _lock = BACK_END.lock().unwrap();
    force_level(level);
    let mut cases = vec![];
    for export in EXPORTS {
        for variant in 0..VARIANTS - 1 {
            let mut fields = export.run(variant, 0);
            fields.extend(["atol", "rtol"].map(|key| (key.into(), field(Dtype::F64, &[0f64]))));
            let name = format!("{}/seeded/{variant}", export.name);
            cases.push(Case { name, function: export.name.into(), fields });
        }
    }
    cases
}
