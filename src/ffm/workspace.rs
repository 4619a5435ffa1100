//! From a caller's example to the kernels' arguments.

use super::{Entries, Shape};
use crate::runtime::{Result, scratch};
use crate::view::SpanMut;

/// Why no kernel refuses a prepared example.
pub const KNOWN: &str = "a prepared example holds only what the model knows";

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
        normalize: bool,
        row_of: impl Fn(u32) -> Option<u32>,
    ) -> (Entries<'_>, SpanMut<'_>) {
        let (mut len, mut squared_norm) = (0, 0.0);
        for (field, feature, x) in entries.iter() {
            if let Some(row) = row_of(feature as u32).filter(|_| field < self.shape.fields) {
                (self.fields[len], self.features[len], self.values[len]) = (field as u32, row, x);
                squared_norm += f64::from(x) * f64::from(x);
                len += 1;
            }
        }
        let values = &mut self.values[..len];
        if normalize && squared_norm > 0.0 {
            let factor = squared_norm.sqrt().recip();
            values.iter_mut().for_each(|x| *x = (f64::from(*x) * factor) as f32);
        }
        (
            Entries { fields: &self.fields[..len], features: &self.features[..len], values },
            self.sums,
        )
    }
}
