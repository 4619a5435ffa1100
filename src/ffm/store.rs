//! The memory of a model.

use std::iter::zip;
use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;

use super::feature_index::FeatureIndex;
use super::tiles::{MAX_GROUPS, Tiling};
use crate::runtime::{AlignedBuffer, Result, Team};

const PART: usize = AlignedBuffer::PART;

/// The weights of a fit under way, and their sums of squared gradients.
pub struct Learnt {
    pub weights: Store,
    pub squares: Store,
}

impl Learnt {
    pub fn zeroed(tiling: Tiling) -> Result<Self> {
        Ok(Self { weights: Store::zeroed(tiling)?, squares: Store::zeroed(tiling.of_squares())? })
    }

    pub fn copy_from(&mut self, team: &mut Team, other: &Self) -> Result<()> {
        self.weights.copy_from(team, &other.weights)?;
        self.squares.copy_from(team, &other.squares)
    }
}

/// The parameters, or their sums of squared gradients, of which a latent vector has one.
pub struct Store {
    pub intercept: f32,
    pub linear: AlignedBuffer,
    /// The padding of the weights' blocks stays 0.
    pub latent: AlignedBuffer,
    pub tiling: Tiling,
}

impl Store {
    pub fn zeroed(tiling: Tiling) -> Result<Self> {
        let latent = AlignedBuffer::on_huge_pages(tiling.len())?;
        Ok(Self {
            intercept: 0.0,
            linear: AlignedBuffer::zeroed(tiling.features())?,
            latent,
            tiling,
        })
    }

    pub fn fill(&mut self, team: &mut Team, value: f32) -> Result<()> {
        self.intercept = value;
        team.for_each_part(self.parts_mut(), |part| part.fill(value))
    }

    fn copy_from(&mut self, team: &mut Team, other: &Self) -> Result<()> {
        self.intercept = other.intercept;
        team.for_each_part(zip(self.parts_mut(), other.parts()), |(to, from)| {
            to.copy_from_slice(from)
        })
    }

    /// Copies the row `rows[i]` of another store to row i, unless it is [`FeatureIndex::NO_ROW`].
    /// See [`Self::copy_rows`].
    pub fn gather(
        &mut self,
        team: &mut Team,
        other: &Self,
        rows: &[u32],
        factor: f32,
    ) -> Result<()> {
        let rows = rows.iter().enumerate().filter(|(_, from)| **from != FeatureIndex::NO_ROW);
        self.copy_rows(team, other, rows.map(|(to, &from)| [to, from as usize]), factor)
    }

    /// Copies row i of another store to the row `rows[i]`. See [`Self::copy_rows`].
    pub fn scatter(&mut self, team: &mut Team, other: &Self, rows: &[u32]) -> Result<()> {
        self.copy_rows(team, other, rows.iter().enumerate().map(|(i, &to)| [to as usize, i]), 1.0)
    }

    /// Copies the intercept and some rows of a store that has no more fields than this, and scales
    /// them so that the responses are multiplied by `factor`. Each pair of `rows` is one here and
    /// one there. It allocates nothing.
    pub fn copy_rows(
        &mut self,
        team: &mut Team,
        other: &Self,
        rows: impl Iterator<Item = [usize; 2]> + Clone + Sync,
        factor: f32,
    ) -> Result<()> {
        self.intercept = factor * other.intercept;
        rows.clone().for_each(|[to, from]| self.linear[to] = factor * other.linear[from]);
        let (here, there, factor) = (self.tiling, other.tiling, factor.sqrt());
        let copy = |group: usize, array: &mut &mut [f32]| {
            // With more fields the groups differ, so a segment here may have parts of several.
            for source in 0..there.groups() {
                let (own, theirs, dim) =
                    (here.fields(group), there.fields(source), here.shape().dim);
                let common = own.start.max(theirs.start)..own.end.min(theirs.end);
                if common.is_empty() {
                    continue;
                }
                let [to_start, from_start] =
                    [own, theirs].map(|it| (common.start - it.start) * dim);
                let from_array = &other.latent[there.array(source)];
                for [to, from] in rows.clone() {
                    let to = &mut array[to * here.width(group) + to_start..][..common.len() * dim];
                    let from = &from_array[from * there.width(source) + from_start..];
                    zip(to, from).for_each(|(to, from)| *to = factor * from);
                }
            }
            Ok(())
        };
        let mut arrays: ArrayVec<_, MAX_GROUPS> = self.arrays_mut().collect();
        team.for_each(&mut arrays, copy, None)
    }

    /// The array of each group.
    pub fn arrays_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let (tiling, mut rest, mut done) = (self.tiling, &mut self.latent[..], 0);
        (0..tiling.groups()).map(move |group| {
            let array = tiling.array(group);
            let with_gap = rest.split_off_mut(..array.end - done).expect("the arrays are in order");
            &mut with_gap[array.start - mem::replace(&mut done, array.end)..]
        })
    }

    /// Multiplies the distance of every response from `origin` by `factor`.
    pub fn shrink(&mut self, team: &mut Team, origin: f32, factor: f32) -> Result<()> {
        self.intercept = origin + factor * (self.intercept - origin);
        let unless_subnormal = |x: f32| if x.is_subnormal() { 0.0 } else { x };
        // The term of a pair is a product of two latent weights.
        for (weights, factor) in [(&mut self.linear, factor), (&mut self.latent, factor.sqrt())] {
            team.for_each_part(weights.chunks_mut(PART), |part| {
                part.iter_mut().for_each(|weight| *weight = unless_subnormal(factor * *weight))
            })?;
        }
        Ok(())
    }

    pub fn is_finite(&self) -> bool {
        self.intercept.is_finite() && self.parts().all(all_finite)
    }

    /// [`Self::is_finite`] on a team.
    pub fn is_finite_on(&self, team: &mut Team) -> Result<bool> {
        let finite = AtomicBool::new(self.intercept.is_finite());
        team.for_each_part(self.parts(), |part| _ = finite.fetch_and(all_finite(part), Relaxed))?;
        Ok(finite.into_inner())
    }

    fn parts(&self) -> impl Iterator<Item = &[f32]> {
        self.linear.chunks(PART).chain(self.latent.chunks(PART))
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.linear.chunks_mut(PART).chain(self.latent.chunks_mut(PART))
    }
}

fn all_finite(floats: &[f32]) -> bool {
    // Without an early exit, the loop is vectorised.
    floats.iter().fold(true, |all, x| all & x.is_finite())
}
