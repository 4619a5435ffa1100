//! Examples of the forms that take different ways through the trainer.
//!
//! The digests use them, so nothing here calls the system's maths library.

use fastrand::Rng;

use super::examples::Row;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// One entry in each field.
    Complete,
    /// Like `Complete`, but every value is 1.
    OneHot,
    /// A third of the fields have none.
    Gaps,
    /// The first two fields and the last have one, and about three of all the others.
    Sparse,
    /// Like `Sparse`, but a third of those fields have two or three.
    SparseBags,
    /// A field has from none to three, and the entries come in any order.
    Crowded,
    /// A field has from none to seven, so there are far more pairs than blocks.
    Bags,
    /// One entry in each field, and all fields have the same features.
    SharedFeatures,
    /// Like `Complete`, but the labels are noise.
    Noise,
}

impl Form {
    /// Examples whose fields each have that many `values`. Most labels follow from the features of
    /// the first two fields and of the last.
    pub fn rows(self, fields: i32, values: i32, count: usize) -> Vec<Row> {
        let mut rng = Rng::with_seed(fields as u64);
        let example = |_| {
            let (mut entries, mut hidden) = (Vec::new(), Vec::new());
            for field in 0..fields {
                let len = match self {
                    Self::Gaps => rng.usize(..3).min(1),
                    Self::Sparse | Self::SparseBags
                        if (2..fields - 1).contains(&field) && rng.i32(0..fields) >= 3 =>
                    {
                        0
                    }
                    Self::SparseBags => rng.usize(..6).saturating_sub(2).max(1),
                    Self::Crowded => rng.usize(..4),
                    Self::Bags => rng.usize(..8),
                    _ => 1,
                };
                let first = if self == Self::SharedFeatures { 0 } else { field * values };
                let own = Vec::from_iter((0..len).map(|_| rng.i32(0..values)));
                hidden.push(own.first().map_or(0, |value| value % 2));
                entries.extend(
                    own.iter().map(|value| (field, first + value, 0.5 + rng.u8(..4) as f32 / 4.0)),
                );
            }
            if self == Self::OneHot {
                entries.iter_mut().for_each(|entry| entry.2 = 1.0);
            }
            if self == Self::Crowded {
                rng.shuffle(&mut entries);
            }
            let signs = hidden[0] * 2 + i32::from(hidden[1] == hidden[hidden.len() - 1]);
            let tenths = if self == Self::Noise { 4 } else { [1, 3, 6, 9][signs as usize] };
            (f32::from(rng.u8(..10) < tenths), entries)
        };
        (0..count).map(example).collect()
    }
}
