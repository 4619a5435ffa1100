//! What a harness prints: lines of a topic, a space and a value.
//!
//! | Topic                   | Value                                                |
//! |-------------------------|------------------------------------------------------|
//! | `isa`, `version`        | The results of `lk_isa` and `lk_version`             |
//! | `called`                | An export, when it is first called                   |
//! | `aligned`, `misaligned` | A case that has passed with its buffers placed so    |
//! | `checks`                | The checks that have passed, apart from the cases    |

use std::collections::BTreeSet;

/// The output of one run.
pub struct Report(pub String);

impl Report {
    pub fn values(&self, topic: &str) -> BTreeSet<&str> {
        self.0.lines().filter_map(|line| line.strip_prefix(topic)?.strip_prefix(' ')).collect()
    }

    /// Asserts that the values of `topic` are exactly `expected`.
    #[track_caller]
    pub fn assert_lists(&self, topic: &str, expected: impl IntoIterator<Item: AsRef<str>>) {
        let mut unexpected = self.values(topic);
        let mut missing: Vec<_> = expected.into_iter().map(|v| v.as_ref().to_owned()).collect();
        missing.retain(|value| !unexpected.remove(value.as_str()));
        assert!(
            missing.is_empty() && unexpected.is_empty(),
            "`{topic}` in the harness's report: missing {missing:?}, unexpected {unexpected:?}"
        );
    }
}
