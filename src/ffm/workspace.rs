//! From a caller's example to the kernels' arguments.

use super::{Entries, FfmExamples, FfmOptions, Shape};
use crate::runtime::{Result, scratch};
use crate::view::SpanMut;

/// Scratch for one example at a time.
pub struct Workspace<'a> {
    shape: Shape,
    sums: SpanMut<'a>,
    fields: &'a mut [u32],
    features: &'a mut [u32],
    values: &'a mut [f32],
}

impl Workspace<'_> {
    /// Calls `work` with room for any of the examples.
    pub fn with<R>(
        shape: Shape,
        examples: FfmExamples,
        work: impl FnOnce(&mut Workspace) -> R,
    ) -> Result<R> {
        let (sums_len, longest) = (shape.fields * shape.row_len(), examples.longest());
        scratch::with(sums_len + 3 * longest, |scratch| {
            let (sums, entries) = scratch.split_at_mut(sums_len);
            let (values, indices) = entries.split_at_mut(longest);
            let (fields, features) = bytemuck::cast_slice_mut(indices).split_at_mut(longest);
            work(&mut Workspace { shape, sums: sums.into(), fields, features, values })
        })
    }

    /// The entries that the model knows, normalised if it asks for that, and room for Q.
    pub fn prepare(
        &mut self,
        entries: Entries,
        seen: &[bool],
        options: &FfmOptions,
    ) -> (Entries<'_>, SpanMut<'_>) {
        let (mut len, mut squared_norm) = (0, 0.0);
        for (field, feature, x) in entries.iter() {
            if field < self.shape.fields && seen.get(feature) == Some(&true) {
                (self.fields[len], self.features[len]) = (field as u32, feature as u32);
                self.values[len] = x;
                squared_norm += f64::from(x) * f64::from(x);
                len += 1;
            }
        }
        let values = &mut self.values[..len];
        if options.normalize && squared_norm > 0.0 {
            let factor = squared_norm.sqrt().recip();
            values.iter_mut().for_each(|x| *x = (f64::from(*x) * factor) as f32);
        }
        (
            Entries { fields: &self.fields[..len], features: &self.features[..len], values },
            self.sums,
        )
    }
}
