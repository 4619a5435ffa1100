//! A fitted model, and how it takes in a later fit.
//!
//! A fit that continues a model works on a copy of only those rows that its examples use. So it
//! mostly costs what its examples do, and an error leaves the model as it was. Only now and then
//! must the whole model *move* to a new layout, during which it is in memory twice.

use super::feature_index::FeatureIndex;
use super::objective::Targets;
use super::store::Store;
use super::tiles::Tiling;
use crate::runtime::{Result, Team, try_copy};

/// No new scale shrinks the responses by more than this. With vectors near 0, the pairs would
/// hardly learn again.
const LEAST_RESCALING: f64 = 1.0 / 256.0;

/// What fitting learns.
pub struct Fitted {
    pub features: FeatureIndex,
    /// It may have rows to spare, after those of the features.
    pub weights: Store,
    /// AdaGrad's sums, which a file need not have.
    pub squares: Option<Store>,
    pub targets: Targets,
    /// The passes that made these weights, and the examples of all their fits.
    pub epochs: u32,
    pub examples: u64,
    /// Whether a feature that the model lacks counts in the norm of an example.
    pub unseen_in_norm: bool,
    /// Bytes that a program has stored with the model.
    pub attachment: Vec<u8>,
}

impl Fitted {
    pub fn fields(&self) -> usize {
        self.weights.tiling.shape().fields
    }

    /// The factor by which the responses keep their meaning for other targets.
    pub fn rescaling(&self, targets: Targets) -> f32 {
        (self.targets.scale / targets.scale).max(LEAST_RESCALING) as f32
    }

    /// Whether the model can grow to these sizes without a move.
    pub fn has_room_for(&self, features: usize, fields: usize) -> bool {
        features <= self.weights.tiling.features()
            && fields == self.fields()
            && self.squares.is_some()
    }

    /// With rows to spare, a stream of small fits seldom has to move the model.
    pub fn rows_after_move(features: usize) -> usize {
        features + features / 8
    }

    /// Takes in the rows of a fit that has continued this model. An error changes nothing.
    pub fn absorb(&mut self, team: &mut Team, later: Self) -> Result<()> {
        let mut rows = try_copy(later.features.by_row())?;
        self.features.replace_by_rows(&mut rows);
        let new = rows.iter().filter(|&&row| row == FeatureIndex::NO_ROW).count();
        self.features.reserve(new)?;

        let (len, rescaling) = (self.features.by_row().len() + new, self.rescaling(later.targets));
        if !self.has_room_for(len, later.fields()) || rescaling != 1.0 {
            let tiling = Tiling::new(later.weights.tiling.shape(), Self::rows_after_move(len));
            self.move_to(team, tiling, rescaling)?;
        }

        for (row, &feature) in rows.iter_mut().zip(later.features.by_row()) {
            if *row == FeatureIndex::NO_ROW {
                *row = self.features.add(feature)?;
            }
        }
        self.weights.scatter(team, &later.weights, &rows)?;
        if let (Some(squares), Some(later)) = (&mut self.squares, &later.squares) {
            squares.scatter(team, later, &rows)?;
        }
        self.targets.scale = later.targets.scale;
        self.epochs = self.epochs.saturating_add(later.epochs);
        self.examples = self.examples.saturating_add(later.examples);
        self.unseen_in_norm = later.unseen_in_norm;
        Ok(())
    }

    /// Moves to another layout, in which new blocks are 0 and new sums are 1.
    fn move_to(&mut self, team: &mut Team, tiling: Tiling, rescaling: f32) -> Result<()> {
        let (mut weights, mut squares) =
            (Store::zeroed(tiling)?, Store::zeroed(tiling.of_squares())?);
        let rows = (0..self.features.by_row().len()).map(|row| [row; 2]);
        weights.copy_rows(team, &self.weights, rows.clone(), rescaling)?;
        squares.fill(team, 1.0)?;
        self.squares.iter().try_for_each(|old| squares.copy_rows(team, old, rows.clone(), 1.0))?;
        (self.weights, self.squares) = (weights, Some(squares));
        Ok(())
    }
}
