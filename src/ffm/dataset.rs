//! The examples of a fit, of which one *window* at a time is in memory.
//!
//! The caller's arrays, and a file that fits the buffer, are a single window. A larger file lies in
//! a [`Cache`], and each window is as many of its blocks as the buffer holds. A *sweep* goes
//! through all windows. To shuffle, it takes the blocks in a random order, and the learner then
//! shuffles the examples of each window.

use std::ops::Range;
use std::path::Path;

use super::arrays::{Arrays, held_bytes, resize};
use super::cache::{Block, Cache};
use super::examples::{FfmExamples, FfmLabelled};
use super::feature_index::FeatureIndex;
use super::indexing::IndexBuilder;
use super::libffm::{self, Labels};
use super::lots::{Share, draw_lots};
use super::objective::FfmObjective;
use super::options::FfmOptions;
use crate::runtime::{Result, Team, make_huge_room, try_copy};

/// The entries whose rows a worker looks up at a time.
const PART: usize = 1 << 15;

/// Labelled examples.
pub struct Dataset<'a> {
    /// The window. Of the caller's arrays it has only the offsets and the features.
    arrays: Arrays,
    /// The rest of those arrays, from their first entry on.
    borrowed: Option<FfmLabelled<'a>>,
    /// The examples' weights, of which those above 0 have a mean of 1.
    weights: Option<Vec<f32>>,
    lots: Vec<u32>,
    cache: Option<Cache>,
    buffer_size: usize,
    /// The blocks of the window, among the cache's. Without one, the only block is number 0.
    blocks: Range<usize>,
    /// Once this is known, windows have rows in place of features.
    rows: Option<&'a FeatureIndex>,
    objective: FfmObjective,
    seed: u64,
    count: usize,
}

/// The examples that are in memory.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub data: FfmLabelled<'a>,
    lots: &'a [u32],
    blocks: &'a [Block],
}

impl Window<'_> {
    /// The examples of a share that have a weight.
    pub fn examples_in(self, share: Share) -> impl Iterator<Item = usize> {
        let has_weight = move |&example: &usize| self.data.weight(example) > 0.0;
        (0..self.lots.len()).filter(move |&it| share.contains(self.lots[it])).filter(has_weight)
    }

    /// The number that an example has in the whole set.
    pub fn number(self, mut example: usize) -> usize {
        for block in self.blocks {
            if example < block.examples {
                return block.first + example;
            }
            example -= block.examples;
        }
        example
    }
}

impl<'a> Dataset<'a> {
    /// The caller's arrays, which are valid.
    pub fn of_arrays(options: &FfmOptions, data: FfmLabelled<'a>) -> Result<Self> {
        // With offsets from 0, a slice from late in a large set needs no rows for the entries
        // before it.
        let FfmExamples { offsets, fields, features, values } = data.examples;
        let own = offsets[0]..offsets[data.examples.count()];
        let mut arrays = Arrays { offsets: try_copy(offsets)?, ..Arrays::default() };
        arrays.offsets.iter_mut().for_each(|offset| *offset -= own.start);
        make_huge_room(&mut arrays.features, own.len())?;
        arrays.features.extend_from_slice(&features[own.clone()]);
        let (fields, values) = (&fields[own.clone()], &values[own]);
        let examples = FfmExamples { fields, values, ..data.examples };
        let mut set = Self::new(options, arrays);
        set.borrowed = Some(FfmLabelled { examples, ..data });
        set.weights = data.weights.map(relative_weights).transpose()?;
        set.draw_lots().map(|()| set)
    }

    /// Reads a libffm file, of which at most `buffer_size` bytes stay in memory. Its entries are
    /// added to `index`. `report` hears now and then of the number of examples so far.
    pub fn of_file(
        team: &mut Team,
        (options, buffer_size): (&FfmOptions, u64),
        (path, labels): (&Path, &mut Labels),
        index: Option<&mut IndexBuilder>,
        report: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Self> {
        let (buffer_size, mut cache) = (buffer_size.try_into().unwrap_or(usize::MAX), None);
        let mut count = 0;
        let mut arrays =
            libffm::read(team, path, (labels, buffer_size), index, &mut |_, arrays, read| {
                if cache.is_none() && held_bytes(arrays.count(), arrays.values.len()) > buffer_size
                {
                    cache = Some(Cache::new(buffer_size)?);
                }
                cache.as_mut().map_or(Ok(()), |cache| cache.take(arrays, false))?;
                count = read;
                report(read)
            })?;
        cache.as_mut().map_or(Ok(()), |cache| cache.take(&mut arrays, true))?;
        let mut set = Self { cache, buffer_size, count, ..Self::new(options, arrays) };
        set.draw_lots().map(|()| set)
    }

    fn new(options: &FfmOptions, arrays: Arrays) -> Self {
        Self {
            count: arrays.count(),
            arrays,
            borrowed: None,
            weights: None,
            lots: vec![],
            cache: None,
            buffer_size: usize::MAX,
            blocks: 0..0,
            rows: None,
            objective: options.objective,
            seed: options.seed,
        }
    }

    /// The number of examples, with those that have no weight.
    pub fn count(&self) -> usize {
        self.count
    }

    /// From now on, each entry has the row of its feature in place of that, or else
    /// [`FeatureIndex::NO_ROW`].
    pub fn use_rows(&mut self, team: &mut Team, rows: &'a FeatureIndex) -> Result<()> {
        self.rows = Some(rows);
        if self.cache.is_none() { self.look_up_rows(team) } else { Ok(()) }
    }

    /// Begins a sweep: in the order of the file, or else in a random one.
    pub fn rewind(&mut self, random: Option<&mut fastrand::Rng>) {
        self.blocks = 0..0;
        if let Some(Cache { blocks, .. }) = &mut self.cache {
            blocks.sort_unstable_by_key(|block| block.first);
            random.into_iter().for_each(|random| random.shuffle(blocks));
        }
    }

    /// Moves to the next window of the sweep, or returns false.
    pub fn advance(&mut self, team: &mut Team) -> Result<bool> {
        let first = self.blocks.end;
        let Some(cache) = &self.cache else {
            self.blocks = 0..1;
            return Ok(first == 0);
        };
        let (rest, mut bytes) = (&cache.blocks[first..], 0);
        if rest.is_empty() {
            return Ok(false);
        }
        let fits = |block: &&Block| {
            bytes += held_bytes(block.examples, block.entries);
            bytes <= self.buffer_size
        };
        let len = rest.iter().take_while(fits).count().max(1);
        cache.read(team, &rest[..len], &mut self.arrays)?;
        self.blocks = first..first + len;
        self.draw_lots()?;
        self.look_up_rows(team).map(|()| true)
    }

    /// Visits each window, in the order of the file.
    pub fn sweep(
        &mut self,
        team: &mut Team,
        visit: &mut dyn FnMut(&mut Team, Window) -> Result<()>,
    ) -> Result<()> {
        self.rewind(None);
        while self.advance(team)? {
            visit(team, self.window())?;
        }
        Ok(())
    }

    pub fn window(&self) -> Window<'_> {
        let own = self.arrays.labelled();
        let data = self.borrowed.map_or(own, |borrowed| {
            let FfmExamples { offsets, features, .. } = own.examples;
            let examples = FfmExamples { offsets, features, ..borrowed.examples };
            FfmLabelled { examples, labels: borrowed.labels, weights: self.weights.as_deref() }
        });
        let blocks = self.cache.as_ref().map_or(&[][..], |it| &it.blocks[self.blocks.clone()]);
        Window { data, lots: &self.lots, blocks }
    }

    /// Each block draws its own lots, so an example has the same in any window.
    fn draw_lots(&mut self) -> Result<()> {
        let mut lots = std::mem::take(&mut self.lots);
        resize(&mut lots, self.arrays.count())?;
        let Window { data, blocks, .. } = self.window();
        let has_classes = self.objective == FfmObjective::Classification;
        let class_of = |example: usize| {
            (data.weight(example) > 0.0).then(|| (has_classes && data.labels[example] > 0.0).into())
        };
        let whole = self.cache.is_none().then_some([0, lots.len()]);
        let mut start = 0;
        for [first, len] in blocks.iter().map(|block| [block.first, block.examples]).chain(whole) {
            let seed = !self.seed ^ (first as u64).rotate_right(24);
            draw_lots(seed, (start..start + len).map(class_of), &mut lots[start..]);
            start += len;
        }
        self.lots = lots;
        Ok(())
    }

    fn look_up_rows(&mut self, team: &mut Team) -> Result<()> {
        let Some(rows) = self.rows else { return Ok(()) };
        team.for_each_part(self.arrays.features.chunks_mut(PART), |part| rows.replace_by_rows(part))
    }
}

/// The weights of the examples, scaled so that those above 0 have a mean of 1.
fn relative_weights(weights: &[f32]) -> Result<Vec<f32>> {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    let mean = total / weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    let mut relative = try_copy(weights)?;
    relative.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / mean) as f32);
    Ok(relative)
}
