//! The outputs recorded from the originals, in `tests/vectors/`.

use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Map, Value};

/// One recorded call.
pub struct Case {
    pub name: String,
    /// The function, the tolerances and the scalar arguments.
    pub metadata: Map<String, Value>,
    pub tensors: BTreeMap<String, Recorded>,
}

/// One array of a case.
pub struct Recorded {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// All cases of one family, by name.
pub fn load(family: &str) -> Vec<Case> {
    let path = format!("{}/tests/vectors/{family}.safetensors", env!("CARGO_MANIFEST_DIR"));
    let bytes = std::fs::read(path).unwrap();
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let (_, header) = SafeTensors::read_metadata(&bytes).unwrap();
    let mut cases = BTreeMap::new();
    for (name, json) in header.metadata().iter().flatten() {
        let metadata = serde_json::from_str(json).unwrap();
        cases
            .insert(name.as_str(), Case { name: name.clone(), metadata, tensors: BTreeMap::new() });
    }
    for (path, view) in file.iter() {
        let (case, name) = path.split_once('/').unwrap();
        let (dtype, shape, bytes) = (view.dtype(), view.shape().to_vec(), view.data().to_vec());
        cases
            .get_mut(case)
            .unwrap()
            .tensors
            .insert(name.to_owned(), Recorded { dtype, shape, bytes });
    }
    cases.into_values().collect()
}

/// The cases that were recorded from one function. There is at least one.
pub fn of_function(family: &str, function: &str) -> Vec<Case> {
    let mut cases = load(family);
    cases.retain(|case| case.text("fn") == function);
    assert!(!cases.is_empty(), "no case of {function}");
    cases
}

impl Case {
    pub fn text(&self, key: &str) -> &str {
        self.metadata[key].as_str().unwrap()
    }

    pub fn float(&self, key: &str) -> f64 {
        self.metadata[key].as_f64().unwrap()
    }

    pub fn int<T: TryFrom<i128, Error: std::fmt::Debug>>(&self, key: &str) -> T {
        self.metadata[key].as_number().unwrap().as_i128().unwrap().try_into().unwrap()
    }

    /// An array, or `None` where the call passed NULL.
    pub fn optional<T: Pod>(&self, name: &str) -> Option<Vec<T>> {
        let tensor = self.tensors.get(name)?;
        assert_eq!(tensor.dtype.bitsize(), 8 * size_of::<T>(), "{}/{name}", self.name);
        Some(bytemuck::pod_collect_to_vec(&tensor.bytes))
    }

    pub fn array<T: Pod>(&self, name: &str) -> Vec<T> {
        self.optional(name).unwrap_or_else(|| panic!("{} has no {name}", self.name))
    }

    /// Asserts that `got` is the recorded array `name`, within the case's tolerances.
    #[track_caller]
    pub fn check(&self, name: &str, got: &[f32]) {
        let want: Vec<f32> = self.array(name);
        assert_eq!(got.len(), want.len(), "{}/{name}", self.name);
        for (index, (&got, &want)) in got.iter().zip(&want).enumerate() {
            let close = self.accepts(got.into(), want.into());
            assert!(close, "{}/{name}[{index}]: got {got}, want {want}", self.name);
        }
    }

    /// Whether `got` is `want` within the case's tolerances. NaN and infinities match only
    /// themselves.
    pub fn accepts(&self, got: f64, want: f64) -> bool {
        if want.is_finite() {
            (got - want).abs() <= self.float("atol") + self.float("rtol") * want.abs()
        } else {
            got == want || (got.is_nan() && want.is_nan())
        }
    }
}
