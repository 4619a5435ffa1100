//! Finds the features and the fields of the examples, and keeps the model within its memory limit.
//!
//! Rows must not depend on the threads, so features get them in the order in which they first
//! occur. The workers look up the entries of a part among the [`Known`] features. The calling
//! thread then takes the parts in order, and sees only to the few entries that the workers have
//! missed.

use std::iter::zip;
use std::ops::Range;
use std::sync::Mutex;

use super::examples::FfmLabelled;
use super::feature_index::FeatureIndex;
use super::layout::Shape;
use super::options::FfmOptions;
use super::tiles::{MAX_GROUPS, Tiling};
use crate::runtime::{Error, Reader, Result, Source, Team, TryGrow, make_huge_room, try_zeroed};

/// About the entries that a worker takes at a time.
const PART: usize = 1 << 14;
/// In place of the row of an entry whose example has no weight.
const NO_ROW: u32 = u32::MAX;

/// What indexing has found.
pub struct Index {
    pub features: FeatureIndex,
    pub tiling: Tiling,
    pub usage: Usage,
    /// Whether the memory limit allows one more copy of the weights.
    pub has_room_for_a_copy: bool,
}

/// How the examples use the groups of fields.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The entries in each group.
    pub entries: [usize; MAX_GROUPS],
    /// Whether some feature occurs in two groups.
    pub shares_features: bool,
}

/// Builds the [`Index`] of a model from the entries that it will be fitted to.
pub struct IndexBuilder {
    pub known: Known,
    pub growth: Growth,
}

/// The features and fields that were found before the workers began their latest parts.
#[derive(Default)]
pub struct Known {
    features: FeatureIndex,
    fields: usize,
}

impl Known {
    /// Replaces the features of some entries by their rows. An entry whose feature or field is new
    /// stays as it is, and its index is added to `missed`.
    pub fn look_up(
        &self,
        entries: Range<usize>,
        fields: &[u32],
        features: &mut [u32],
        missed: &mut Vec<usize>,
    ) -> Result<()> {
        let own = zip(&fields[entries.clone()], &mut features[entries.clone()]);
        for (entry, (&field, feature)) in entries.zip(own) {
            match self.features.row(*feature) {
                Some(row) if (field as usize) < self.fields => *feature = row,
                _ => missed.try_push(entry)?,
            }
        }
        Ok(())
    }
}

/// The calling thread's part of an [`IndexBuilder`].
pub struct Growth {
    /// The features that are not yet known. Their rows follow those of the known ones.
    recent: FeatureIndex,
    /// For each row, the field in which its feature first occurred.
    first_fields: Vec<u32>,
    shape: Shape,
    /// The weights, and perhaps those of the best epoch.
    weight_copies: usize,
    memory_limit: u64,
}

impl Growth {
    /// Does for the `missed` entries what [`Known::look_up`] could not, and grows the model to
    /// include them. It refuses the first that takes the model past the memory limit, and calls
    /// `locate` with the error and that entry.
    pub fn add_missed(
        &mut self,
        known: &Known,
        (fields, features): (&[u32], &mut [u32]),
        missed: &[usize],
        locate: impl Fn(Error, usize) -> Error,
    ) -> Result<()> {
        missed.iter().try_for_each(|&entry| {
            let row = self.add_entry(known, fields[entry], features[entry]);
            row.map(|row| features[entry] = row).map_err(|error| locate(error, entry))
        })
    }

    fn add_entry(&mut self, known: &Known, field: u32, feature: u32) -> Result<u32> {
        let before = (self.first_fields.len(), self.shape.fields);
        let first_recent = known.features.by_row().len() as u32;
        let recent = || Some(first_recent + self.recent.row(feature)?);
        let row = match known.features.row(feature).or_else(recent) {
            Some(row) => row,
            None => {
                self.first_fields.try_push(field)?;
                first_recent + self.recent.add(feature)?
            }
        };
        self.shape.fields = self.shape.fields.max((field as usize).saturating_add(1));
        if (self.first_fields.len(), self.shape.fields) != before {
            self.check()?;
        }
        Ok(row)
    }

    /// The bytes that fitting takes, with `extra` copies of the weights beyond those that it needs.
    fn bytes(&self, extra: u128) -> u128 {
        let sizes = [self.shape.fields, self.shape.dim, self.first_fields.len()];
        let [m, d, k] = sizes.map(|size| size as u128);
        let copies = self.weight_copies as u128 + extra;
        4 * (copies * k * (m * d + 1) + k * (m + 1) + m * m * d) + FeatureIndex::BYTES * k
    }

    fn check(&self) -> Result<()> {
        let Shape { fields, dim: d } = self.shape;
        let (features, bytes) = (self.first_fields.len(), self.bytes(0));
        if bytes > self.memory_limit.min(isize::MAX as u64).into() {
            let rule = format_args!(
                "be higher, or `latent_dim` lower: {features} features so far in {fields} fields \
                 of dimension {d} already take {bytes} bytes"
            );
            return Err(Error::invalid("memory_limit", self.memory_limit, rule));
        }
        self.shape.validate()
    }
}

impl IndexBuilder {
    /// `validated` says whether there is a validation set.
    pub fn new(options: &FfmOptions, validated: bool) -> Result<Self> {
        let growth = Growth {
            recent: FeatureIndex::default(),
            first_fields: vec![],
            shape: Shape::padded(1, options.latent_dim),
            weight_copies: 1 + usize::from(options.keeps_best(validated)),
            memory_limit: options.memory_limit,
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

    /// Adds the examples that have a weight, and returns the row of each entry. The offsets start
    /// at 0, and `first_entry` is the number that the caller has for the first entry.
    pub fn add_examples(
        &mut self,
        team: &mut Team,
        data: FfmLabelled,
        first_entry: usize,
    ) -> Result<Vec<u32>> {
        let (offsets, mut rows) = (data.examples.offsets, Vec::new());
        make_huge_room(&mut rows, offsets[data.examples.count()])?;
        let entries_of = |part: &Range<usize>| offsets[part.start]..offsets[part.end];
        let mut reader = Reader::new(Parts { offsets, next: 0 });
        loop {
            let Self { known, growth } = self;
            let look_up = |part: &Range<usize>, (rows, missed): &mut (Vec<u32>, Vec<usize>)| {
                let entries = entries_of(part);
                rows.clear();
                missed.clear();
                rows.make_room(entries.len())?;
                rows.extend_from_slice(&data.examples.features[entries.clone()]);
                part.clone().try_for_each(|example| {
                    let own =
                        offsets[example] - entries.start..offsets[example + 1] - entries.start;
                    if data.weight(example) > 0.0 {
                        return known.look_up(
                            own,
                            &data.examples.fields[entries.clone()],
                            rows,
                            missed,
                        );
                    }
                    rows[own].fill(NO_ROW);
                    Ok(())
                })
            };
            let take = |part: &Range<usize>, (own_rows, missed): &mut (Vec<u32>, Vec<usize>)| {
                let locate = |error: Error, entry| {
                    let entry = offsets[part.start] + entry;
                    let example = offsets.partition_point(|&offset| offset <= entry) - 1;
                    error.within(format_args!("example {example}, entry {}", first_entry + entry))
                };
                let fields = &data.examples.fields[entries_of(part)];
                growth.add_missed(known, (fields, own_rows), missed, locate)?;
                rows.extend_from_slice(own_rows);
                Ok(())
            };
            let more = reader.advance(team, look_up, take)?;
            self.publish()?;
            if !more {
                return Ok(rows);
            }
        }
    }

    /// Sorts the rows by the group in which their features first occurred, and rewrites `rows` to
    /// match. Otherwise the segments of two threads would lie side by side, and share cache lines.
    pub fn finish(self, team: &mut Team, fields: &[u32], rows: &mut [u32]) -> Result<Index> {
        let Self { known: Known { mut features, .. }, growth } = self;
        let tiling = Tiling::new(growth.shape, growth.first_fields.len());
        let has_room_for_a_copy = growth.bytes(1) <= growth.memory_limit.into();
        let mut groups: Vec<u8> = try_zeroed(growth.shape.fields)?;
        groups.iter_mut().zip(0..).for_each(|(group, field)| *group = tiling.group_of(field) as u8);

        // A counting sort. The rows of group g become `starts[g]..starts[g + 1]`.
        let (mut new_rows, mut starts) = (growth.first_fields, [0u32; MAX_GROUPS + 1]);
        new_rows.iter().for_each(|&field| starts[usize::from(groups[field as usize]) + 1] += 1);
        (0..MAX_GROUPS).for_each(|group| starts[group + 1] += starts[group]);
        let mut next = starts;
        for row in &mut new_rows {
            let next = &mut next[usize::from(groups[*row as usize])];
            (*row, *next) = (*next, *next + 1);
        }
        features.renumber(&new_rows);

        let total = Mutex::new(Usage::default());
        let parts = zip(fields.chunks(4 * PART), rows.chunks_mut(4 * PART));
        team.for_each_part(parts, |(fields, rows)| {
            let mut usage = Usage::default();
            for (&field, row) in zip(*fields, rows.iter_mut()).filter(|(_, row)| **row != NO_ROW) {
                let group = usize::from(groups[field as usize]);
                *row = new_rows[*row as usize];
                usage.entries[group] += 1;
                usage.shares_features |= !(starts[group]..starts[group + 1]).contains(row);
            }
            let mut total = total.lock().expect("no thread panics while it adds");
            zip(&mut total.entries, usage.entries).for_each(|(total, own)| *total += own);
            total.shares_features |= usage.shares_features;
        })?;
        let usage = total.into_inner().expect("no thread panics while it adds");
        Ok(Index { features, tiling, usage, has_room_for_a_copy })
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
