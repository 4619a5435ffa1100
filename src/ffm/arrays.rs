//! Examples in arrays of their own.

use super::examples::{FfmExamples, FfmLabelled};
use crate::runtime::{Result, TryGrow, make_huge_room, try_copy};

/// The arrays of [`FfmLabelled`]. While a file is read, the last example may have a label and some
/// entries, but no end in `offsets` yet.
#[derive(Debug, Default)]
pub struct Arrays {
    pub offsets: Vec<usize>,
    pub fields: Vec<u32>,
    pub features: Vec<u32>,
    pub values: Vec<f32>,
    pub labels: Vec<f32>,
}

/// The memory that fitting takes for examples. Each has an offset, a label, a lot and a place in
/// the order.
pub fn held_bytes(examples: usize, entries: usize) -> usize {
    24 * examples + ENTRY_BYTES * entries
}

const ENTRY_BYTES: usize = 12;

impl Arrays {
    /// No examples.
    pub fn new() -> Result<Self> {
        Ok(Self { offsets: try_copy(&[0])?, ..Self::default() })
    }

    /// The number of complete examples.
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn labelled(&self) -> FfmLabelled<'_> {
        let Self { offsets, fields, features, values, labels } = self;
        let examples = FfmExamples { offsets, fields, features, values };
        FfmLabelled { examples, labels, weights: None }
    }

    /// Adds a piece of a file, whose first line may continue the last one here. Its offsets are
    /// only those at which a line ends.
    pub fn append(&mut self, piece: &Self) -> Result<()> {
        fn extend<T: Copy>(all: &mut Vec<T>, more: &[T]) -> Result<()> {
            make_huge_room(all, more.len()).map(|()| all.extend_from_slice(more))
        }
        self.offsets.make_room(piece.offsets.len())?;
        self.offsets.extend(piece.offsets.iter().map(|end| self.values.len() + end));
        extend(&mut self.fields, &piece.fields)?;
        extend(&mut self.features, &piece.features)?;
        extend(&mut self.values, &piece.values)?;
        extend(&mut self.labels, &piece.labels)
    }

    /// Makes room for `factor` times the entries of a piece, or as many as take `most_bytes`. That
    /// saves moving the arrays each time that they double.
    pub fn expect(&mut self, piece: &Self, factor: f64, most_bytes: usize) -> Result<()> {
        let entries = ((piece.values.len() as f64 * factor) as usize).min(most_bytes / ENTRY_BYTES);
        make_huge_room(&mut self.fields, entries)?;
        make_huge_room(&mut self.features, entries)?;
        make_huge_room(&mut self.values, entries)
    }

    /// Forgets that many examples, from the first.
    pub fn remove_first(&mut self, count: usize) {
        let entries = self.offsets[count];
        self.offsets.drain(..count);
        self.offsets.iter_mut().for_each(|offset| *offset -= entries);
        self.labels.drain(..count.min(self.labels.len()));
        self.fields.drain(..entries);
        self.features.drain(..entries);
        self.values.drain(..entries);
    }

    /// Sets the numbers of examples and of entries, which are about to be overwritten.
    pub fn resize(&mut self, examples: usize, entries: usize) -> Result<()> {
        resize(&mut self.offsets, examples + 1)?;
        resize(&mut self.labels, examples)?;
        resize(&mut self.fields, entries)?;
        resize(&mut self.features, entries)?;
        resize(&mut self.values, entries)
    }

    /// Empties each array, `offsets` too.
    pub fn clear(&mut self) {
        self.offsets.clear();
        self.labels.clear();
        self.fields.clear();
        self.features.clear();
        self.values.clear();
    }
}

/// Sets the length of an array whose content no longer matters.
pub fn resize<T: Copy + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    if len > items.capacity() {
        // The old memory goes first. The new has some to spare, as lengths vary a little.
        *items = Vec::new();
        make_huge_room(items, len + len / 64)?;
    }
    items.resize(len, T::default());
    Ok(())
}
