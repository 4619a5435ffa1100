//! The memory of a model, and its size.

use super::{Entries, FfmExamples, FfmOptions, Parameters, Shape};
use crate::runtime::{AlignedBuffer, Result, require, try_zeroed};
use crate::view::{Matrix, Write};

/// What fitting learns.
pub struct Fitted {
    pub shape: Shape,
    /// Whether each feature occurred in training. The others' rows are never touched.
    pub seen: Vec<bool>,
    pub weights: Store,
}

impl Fitted {
    /// The starting weights for these examples, and their sums of squared gradients.
    pub fn initial(
        examples: FfmExamples,
        options: &FfmOptions,
        random: &mut fastrand::Rng,
    ) -> Result<(Self, Store)> {
        let (shape, features) = dimensions(examples, options)?;
        let mut seen: Vec<bool> = try_zeroed(features)?;
        let (mut weights, mut squares) =
            (Store::zeroed(features, shape)?, Store::zeroed(features, shape)?);
        for &feature in examples.iter().flat_map(|entries| entries.features) {
            seen[feature as usize] = true;
        }
        for feature in (0..features).filter(|&feature| seen[feature]) {
            let row = feature * shape.row_len()..(feature + 1) * shape.row_len();
            weights.latent[row.clone()].fill_with(|| 0.5 * random.f32());
            squares.latent[row].fill(1.0);
            squares.linear[feature] = 1.0;
        }
        Ok((Self { shape, seen, weights }, squares))
    }
}

/// The shape and the number of features that the examples need, if they fit the memory limit.
fn dimensions(examples: FfmExamples, options: &FfmOptions) -> Result<(Shape, usize)> {
    let (mut fields, mut features) = (1, 1);
    for (field, feature, _) in examples.iter().flat_map(Entries::iter) {
        (fields, features) = (fields.max(field + 1), features.max(feature + 1));
    }
    let (m, n, d) = (fields as u128, features as u128, u128::from(options.latent_dim));
    let bytes = size_of::<f32>() as u128 * (2 * n * (m * d + 1) + m * m * d);
    let limit = options.memory_limit;
    require!(
        bytes <= limit.min(isize::MAX as u64).into(),
        "memory_limit",
        limit,
        "be at least {bytes} for fields up to {} and features up to {}; or number them densely",
        fields - 1,
        features - 1
    );
    Ok((Shape { fields, dim: options.latent_dim as usize }, features))
}

/// Owned [`Parameters`].
pub struct Store {
    linear: AlignedBuffer,
    latent: AlignedBuffer,
    row_len: usize,
}

impl Store {
    fn zeroed(features: usize, shape: Shape) -> Result<Self> {
        let (linear, row_len) = (AlignedBuffer::zeroed(features)?, shape.row_len());
        Ok(Self { linear, latent: AlignedBuffer::zeroed(features * row_len)?, row_len })
    }

    pub fn view(&self) -> Parameters<'_> {
        let latent = Matrix::dense(&self.latent[..], self.linear.len(), self.row_len);
        Parameters { linear: self.linear[..].into(), latent }
    }

    pub fn view_mut(&mut self) -> Parameters<'_, Write> {
        let latent = Matrix::dense(&mut self.latent[..], self.linear.len(), self.row_len);
        Parameters { linear: (&mut self.linear[..]).into(), latent }
    }
}
