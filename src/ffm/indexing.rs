//! Finds the features and the fields of the examples, and keeps the model within its memory limit.
//!
//! Rows must not depend on the threads, so features get them in the order in which they occur for
//! the `min_count`th time. The workers look up the entries of a part among the [`Known`] features.
//! The calling thread then takes the parts in order, and sees only to the few entries that the
//! workers have missed.

use std::iter::zip;
use std::ops::Range;

use super::examples::{FfmExamples, FfmLabelled};
use super::feature_index::FeatureIndex;
use super::fitted::Fitted;
use super::layout::Shape;
use super::options::FfmOptions;
use super::tiles::{MAX_GROUPS, Tiling};
use crate::runtime::{Error, Reader, Result, Source, Team, TryGrow, require};

/// About the entries that a worker takes at a time.
const PART: usize = 1 << 14;

/// What indexing has found.
pub struct Index {
    pub features: FeatureIndex,
    pub tiling: Tiling,
    /// The rows `starts[g]..starts[g + 1]` are those that were given out in a field of group g.
    pub starts: [u32; MAX_GROUPS + 1],
    /// Whether the memory limit allows one more copy of the weights and their sums.
    pub has_room_for_a_copy: bool,
    /// The bytes that are held if the model that the fit continues has to move.
    pub bytes_of_move: u128,
}

/// Builds the [`Index`] of a model from the entries that it will be fitted to.
pub struct IndexBuilder<'a> {
    pub known: Known,
    pub growth: Growth<'a>,
}

/// The features and fields that were found before the workers began their latest parts.
#[derive(Default)]
pub struct Known {
    features: FeatureIndex,
    fields: usize,
}

impl Known {
    /// Adds to `missed` those of some entries whose feature or field is new.
    pub fn find_missed(
        &self,
        examples: FfmExamples,
        entries: Range<usize>,
        missed: &mut Vec<usize>,
    ) -> Result<()> {
        let own = zip(&examples.fields[entries.clone()], &examples.features[entries.clone()]);
        for (entry, (&field, &feature)) in entries.zip(own) {
            if self.features.row(feature).is_none() || field as usize >= self.fields {
                missed.try_push(entry)?;
            }
        }
        Ok(())
    }
}

/// The calling thread's part of an [`IndexBuilder`].
pub struct Growth<'a> {
    options: &'a FfmOptions,
    /// The model that the fit continues.
    earlier: Option<&'a Fitted>,
    /// The features that have a row, but are not yet known. Their rows follow the known ones'.
    recent: FeatureIndex,
    /// For each row, the field in which its feature got it.
    fields_of_rows: Vec<u32>,
    /// How many of those features the earlier model lacks.
    new_features: usize,
    /// The features that have had to wait for `min_count`, and how often each has occurred.
    waiting: FeatureIndex,
    counts: Vec<u32>,
    shape: Shape,
    /// The weights with their sums, and perhaps those of the best epoch.
    copies: u128,
}

impl Growth<'_> {
    /// Grows the model to include the `missed` entries. It refuses the first that takes the model
    /// past the memory limit, and calls `locate` with the error and that entry.
    pub fn add_missed(
        &mut self,
        known: &Known,
        examples: FfmExamples,
        missed: &[usize],
        locate: &dyn Fn(Error, usize) -> Error,
    ) -> Result<()> {
        missed.iter().try_for_each(|&entry| {
            self.add_entry(known, examples.fields[entry], examples.features[entry])
                .map_err(|error| locate(error, entry))
        })
    }

    fn add_entry(&mut self, known: &Known, field: u32, feature: u32) -> Result<()> {
        let sizes = |it: &Self| [it.fields_of_rows.len(), it.counts.len(), it.shape.fields];
        let before = sizes(self);
        if known.features.row(feature).or_else(|| self.recent.row(feature)).is_none() {
            let is_old = self.is_old(feature);
            if is_old || self.reaches_min_count(feature)? {
                self.fields_of_rows.try_push(field)?;
                self.recent.add(feature)?;
                self.new_features += usize::from(!is_old);
            }
        }
        self.shape.fields = self.shape.fields.max((field as usize).saturating_add(1));
        if sizes(self) == before { Ok(()) } else { self.check() }
    }

    fn is_old(&self, feature: u32) -> bool {
        self.earlier.is_some_and(|earlier| earlier.features.row(feature).is_some())
    }

    /// Counts one occurrence of a feature that has no row.
    fn reaches_min_count(&mut self, feature: u32) -> Result<bool> {
        if self.options.min_count == 1 {
            return Ok(true);
        }
        let Some(place) = self.waiting.row(feature) else {
            return self.counts.try_push(1).and_then(|()| self.waiting.add(feature)).map(|_| false);
        };
        self.counts[place as usize] += 1;
        Ok(self.counts[place as usize] == self.options.min_count)
    }

    /// The features of the model that results.
    fn features(&self) -> usize {
        self.earlier.map_or(0, |earlier| earlier.features.by_row().len()) + self.new_features
    }

    /// The bytes of some rows, with that many copies of their weights and sums.
    fn bytes_of_rows(&self, rows: usize, fields: usize, copies: u128) -> u128 {
        let [m, d] = [fields, self.shape.dim].map(|size| size as u128);
        rows as u128 * (4 * copies * (m * (d + 1) + 2) + FeatureIndex::BYTES)
    }

    /// The bytes of the model that the fit continues.
    fn bytes_of_earlier(&self) -> u128 {
        self.earlier
            .map_or(0, |it| self.bytes_of_rows(it.weights.tiling.features(), it.fields(), 1))
    }

    /// The bytes that are held during the epochs, with `extra` copies beyond those that they need.
    fn bytes_of_epochs(&self, extra: u128) -> u128 {
        let Shape { fields, dim } = self.shape;
        let of_fit = self.bytes_of_rows(self.fields_of_rows.len(), fields, self.copies + extra);
        let of_waiting = self.counts.len() as u128 * (FeatureIndex::BYTES + 4);
        self.bytes_of_earlier() + of_fit + of_waiting + 4 * (fields as u128).pow(2) * dim as u128
    }

    /// The bytes that are held while the earlier model moves: its old and its new layout, and the
    /// result of the fit.
    fn bytes_of_move(&self) -> u128 {
        let rows = Fitted::rows_after_move(self.features()) + self.fields_of_rows.len();
        self.bytes_of_earlier() + self.bytes_of_rows(rows, self.shape.fields, 1)
    }

    fn check(&self) -> Result<()> {
        let (Shape { fields, dim: d }, limit) = (self.shape, self.options.memory_limit);
        let features = self.features();
        let bytes = self.bytes_of_epochs(0);
        if bytes > limit.min(isize::MAX as u64).into() {
            let rule = format_args!(
                "be higher, or `latent_dim` lower, or `min_count` higher: {features} features so \
                 far in {fields} fields of dimension {d} already take {bytes} bytes"
            );
            return Err(Error::invalid("memory_limit", limit, rule));
        }
        if self.earlier.is_some_and(|earlier| !earlier.has_room_for(features, fields)) {
            require_room_to_move(self.options, self.bytes_of_move())?;
        }
        self.shape.validate()
    }
}

/// Refuses a move of the earlier model that takes more `bytes` than the limit.
pub fn require_room_to_move(options: &FfmOptions, bytes: u128) -> Result<()> {
    require!(
        bytes <= options.memory_limit.into(),
        "memory_limit",
        options.memory_limit,
        "be higher: these examples need a copy of the whole model, which makes at least {bytes} \
         bytes"
    );
    Ok(())
}

impl<'a> IndexBuilder<'a> {
    /// `validated` says whether there may be a validation set.
    pub fn new(
        options: &'a FfmOptions,
        earlier: Option<&'a Fitted>,
        validated: bool,
    ) -> Result<Self> {
        let growth = Growth {
            options,
            earlier,
            recent: FeatureIndex::default(),
            fields_of_rows: vec![],
            new_features: 0,
            waiting: FeatureIndex::default(),
            counts: vec![],
            shape: Shape::padded(earlier.map_or(1, Fitted::fields), options.latent_dim),
            copies: 1 + u128::from(options.keeps_best(validated)),
        };
        growth.check().map(|()| Self { known: Known::default(), growth })
    }

    /// Makes the recent features known, while no worker runs.
    pub fn publish(&mut self) -> Result<()> {
        let Self { known, growth } = self;
        growth.recent.by_row().iter().try_for_each(|&it| known.features.add(it).map(drop))?;
        growth.recent.clear();
        known.fields = growth.shape.fields;
        Ok(())
    }

    /// Whether there has been any entry.
    pub fn has_entries(&self) -> bool {
        !self.growth.fields_of_rows.is_empty() || !self.growth.counts.is_empty()
    }

    /// Adds the examples that have a weight. `first_entry` is the number that the caller has for
    /// the entry at offset 0.
    pub fn add_examples(
        &mut self,
        team: &mut Team,
        data: FfmLabelled,
        first_entry: usize,
    ) -> Result<()> {
        let offsets = data.examples.offsets;
        let locate = |error: Error, entry| {
            let example = offsets.partition_point(|&offset| offset <= entry) - 1;
            error.within(format_args!("example {example}, entry {}", first_entry + entry))
        };
        let (mut reader, mut more) = (Reader::new(Parts { offsets, next: 0 }), true);
        while more {
            let Self { known, growth } = self;
            let find = |part: &Range<usize>, missed: &mut Vec<usize>| {
                missed.clear();
                part.clone().filter(|&example| data.weight(example) > 0.0).try_for_each(|it| {
                    known.find_missed(data.examples, offsets[it]..offsets[it + 1], missed)
                })
            };
            let add = |_: &Range<usize>, missed: &mut Vec<usize>| {
                growth.add_missed(known, data.examples, missed, &locate)
            };
            more = reader.advance(team, find, add)?;
            self.publish()?;
        }
        Ok(())
    }

    /// Adds the features of a validation set that the earlier model has, as its responses need them.
    pub fn add_old_features(&mut self, examples: FfmExamples) -> Result<()> {
        let Self { known, growth } = self;
        for (&field, &feature) in zip(examples.fields, examples.features) {
            if (field as usize) < growth.shape.fields && growth.is_old(feature) {
                growth.add_entry(known, field, feature)?;
            }
        }
        self.publish()
    }

    /// Sorts the rows by the group in which their features got them. Otherwise the segments of two
    /// threads would lie side by side, and share cache lines.
    pub fn finish(self) -> Result<Index> {
        let Self { known: Known { mut features, .. }, growth } = self;
        let FfmOptions { min_count, memory_limit, .. } = *growth.options;
        let is_of_use = growth.earlier.is_some() || !growth.fields_of_rows.is_empty();
        require!(
            is_of_use || growth.counts.is_empty(),
            "min_count",
            min_count,
            "be lower, as no feature occurs so often"
        );
        let tiling = Tiling::new(growth.shape, growth.fields_of_rows.len());
        let has_room_for_a_copy = growth.bytes_of_epochs(1) <= memory_limit.into();
        let bytes_of_move = growth.bytes_of_move();

        // A counting sort. Each row's field turns into its group, and then into its new number.
        let (mut new_rows, mut starts) = (growth.fields_of_rows, [0u32; MAX_GROUPS + 1]);
        new_rows.iter_mut().for_each(|field| *field = tiling.group_of(*field as usize) as u32);
        new_rows.iter().for_each(|&group| starts[group as usize + 1] += 1);
        (0..MAX_GROUPS).for_each(|group| starts[group + 1] += starts[group]);
        let mut next = starts;
        for row in &mut new_rows {
            let next = &mut next[*row as usize];
            (*row, *next) = (*next, *next + 1);
        }
        features.renumber(&new_rows);
        Ok(Index { features, tiling, starts, has_room_for_a_copy, bytes_of_move })
    }
}

/// Runs of whole examples with about [`PART`] entries.
struct Parts<'a> {
    offsets: &'a [usize],
    next: usize,
}

impl Source for Parts<'_> {
    type Piece = Range<usize>;

    fn read(&mut self, part: &mut Range<usize>) -> Result<bool> {
        let starts = &self.offsets[self.next..self.offsets.len() - 1];
        *part = self.next..self.next + starts.partition_point(|&start| start - starts[0] < PART);
        self.next = part.end;
        Ok(!starts.is_empty())
    }
}
