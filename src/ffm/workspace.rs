//! Turns a caller's example into the kernels' arguments: it looks up the rows, and normalises the
//! values.

use super::layout::{Entries, Shape};
use crate::runtime::{Result, scratch};
use crate::view::SpanMut;

/// The message for `expect` on a kernel's result, which cannot fail for a prepared example.
pub const IN_RANGE: &str = "a prepared example holds only what the model knows";

/// The values by whose L2 norm an example is divided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Norm {
    None,
    /// All values in the model's fields, as in fitting. If those of unseen features were left out,
    /// the others would come out larger than they ever were in fitting.
    All,
    /// Only the values of features that the model has. Models of format 1 were saved with this
    /// rule.
    Seen,
}

impl Norm {
    pub fn new(normalize: bool, unseen_in_norm: bool) -> Self {
        match (normalize, unseen_in_norm) {
            (false, _) => Self::None,
            (true, true) => Self::All,
            (true, false) => Self::Seen,
        }
    }
}

/// Scratch for one example at a time.
pub struct Workspace<'a> {
    shape: Shape,
    sums: SpanMut<'a>,
    fields: &'a mut [u32],
    features: &'a mut [u32],
    values: &'a mut [f32],
}

impl Workspace<'_> {
    /// Calls `work` with room for examples of up to `longest` entries.
    pub fn with<R>(
        shape: Shape,
        longest: usize,
        work: impl FnOnce(&mut Workspace) -> Result<R>,
    ) -> Result<R> {
        let sums_len = shape.fields * shape.row_len();
        scratch::with(sums_len + 3 * longest, |scratch| {
            let (sums, entries) = scratch.split_at_mut(sums_len);
            let (values, indices) = entries.split_at_mut(longest);
            let (fields, features) = bytemuck::cast_slice_mut(indices).split_at_mut(longest);
            work(&mut Workspace { shape, sums: sums.into(), fields, features, values })
        })?
    }

    /// The entries that the model knows, each with the row of its feature, and room for Q.
    #[inline]
    pub fn prepare(
        &mut self,
        entries: Entries,
        norm: Norm,
        row_of: impl Fn(u32) -> Option<u32>,
    ) -> (Entries<'_>, SpanMut<'_>) {
        let (mut len, mut squared_norm) = (0, 0.0);
        for (field, feature, x) in entries.iter().filter(|entry| entry.0 < self.shape.fields) {
            let row = row_of(feature as u32);
            if let Some(row) = row {
                (self.fields[len], self.features[len], self.values[len]) = (field as u32, row, x);
                len += 1;
            }
            if row.is_some() || norm == Norm::All {
                squared_norm += f64::from(x) * f64::from(x);
            }
        }
        let values = &mut self.values[..len];
        if norm != Norm::None && squared_norm > 0.0 {
            let factor = squared_norm.sqrt().recip();
            values.iter_mut().for_each(|x| *x = (f64::from(*x) * factor) as f32);
        }
        (
            Entries { fields: &self.fields[..len], features: &self.features[..len], values },
            self.sums,
        )
    }
}
