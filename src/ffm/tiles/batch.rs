//! Turns a caller's examples into the kernels' arguments: it looks up the rows, normalises the
//! values, and sorts the entries into groups.

use std::iter::zip;
use std::ops::DerefMut;

use bytemuck::{Pod, Zeroable};

use super::slots::{Slot, SlotLists, Slots};
use super::tiling::{MAX_GROUPS, Tiling};
use crate::ffm::examples::FfmExamples;
use crate::ffm::feature_index::FeatureIndex;
use crate::ffm::layout::Entries;
use crate::runtime::{Result, TryGrow, try_zeroed};

/// The most examples of a batch: 128 to learn, and one for [`crate::ffm::pace`] to watch.
pub const MAX_BATCH: usize = 129;
/// How many examples ahead the entries are prefetched. In a shuffled order each misses the cache.
const AHEAD: usize = 4;

/// The values by whose L2 norm an example is divided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Norm {
    None,
    /// All values in the model's fields, as in fitting. If those of unseen features were left out,
    /// the others would come out larger than they ever were in fitting.
    All,
    /// Only the values of features that the model has. Models of format 1 were saved with this
    /// rule.
    Seen,
}

impl Norm {
    pub fn new(normalize: bool, unseen_in_norm: bool) -> Self {
        match (normalize, unseen_in_norm) {
            (false, _) => Self::None,
            (true, true) => Self::All,
            (true, false) => Self::Seen,
        }
    }
}

/// An entry that the model knows.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub field: u32,
    /// The row of its feature.
    pub row: u32,
    /// Its value, normalised.
    pub x: f32,
    /// Its [`Slot`] among those of its group. Until it has one, this is its place in the example,
    /// which keeps the entries of a field in order while they are sorted.
    pub slot: u32,
}

/// Some examples, whose entries lie in `Room`.
pub struct Batch<Room = Vec<Entry>, Starts = Vec<usize>> {
    bounds: Bounds,
    room: Room,
    /// Where the entries of each group of each example start, and where the last ones end.
    starts: Starts,
    slots: Slots,
}

/// Unsafe code relies on these: an entry of a group has a field of that group and a row of the
/// tiling. In the examples that are learnt, it also has one of the group's slots, if any.
struct Bounds {
    tiling: Tiling,
    len: usize,
    /// How many of the examples, from the first, are learnt.
    learnt: usize,
    has_slots: [bool; MAX_GROUPS],
    /// For each example, a bit for each group that has exactly one entry in each field.
    complete: [u8; MAX_BATCH],
    /// The same for the groups that have over twice as many entries as fields.
    crowded: [u8; MAX_BATCH],
    /// For each example, whether its entries all have the same value.
    uniform: [bool; MAX_BATCH],
    /// Whether all examples have an entry in each field, and all or none are uniform.
    is_regular: bool,
}

impl Batch {
    /// A batch without examples, which has memory of its own.
    pub fn owned(tiling: Tiling) -> Result<Self> {
        Ok(Self::new(tiling, vec![], try_zeroed(MAX_BATCH * tiling.groups() + 1)?))
    }

    /// Makes room for that many entries.
    pub fn make_room(&mut self, entries: usize) -> Result<()> {
        let more = entries.saturating_sub(self.room.len());
        self.room
            .make_room(more)
            .map(|()| self.room.resize(self.room.len() + more, Entry::zeroed()))
    }

    /// Prepares the first examples to be learnt, which have these weights. Only the tiles of the
    /// groups that are `wanted` can then learn them.
    pub fn assign_slots(&mut self, weights: &[f32], wanted: [bool; MAX_GROUPS]) -> Result<()> {
        let Self { bounds, room, starts, slots } = self;
        let (groups, features) = (bounds.tiling.groups(), bounds.tiling.features());
        assert!(weights.len() <= bounds.len);
        (bounds.learnt, bounds.has_slots) = (0, wanted);
        for (group, &is_wanted) in wanted[..groups].iter().enumerate() {
            let weights = if is_wanted { weights } else { &[] };
            let own =
                |example| starts[example * groups + group]..starts[example * groups + group + 1];
            let examples =
                weights.iter().enumerate().map(|(example, &weight)| (own(example), weight));
            slots.assign(group, room, examples, features)?;
        }
        bounds.learnt = weights.len();
        Ok(())
    }
}

impl<Room: DerefMut<Target = [Entry]>, Starts: DerefMut<Target = [usize]>> Batch<Room, Starts> {
    /// A batch without examples. `starts` must have a place for each group of each example, and
    /// one more.
    pub fn new(tiling: Tiling, room: Room, starts: Starts) -> Self {
        let bounds = Bounds {
            tiling,
            len: 0,
            learnt: 0,
            has_slots: [false; _],
            complete: [0; _],
            crowded: [0; _],
            uniform: [false; _],
            is_regular: false,
        };
        Self { bounds, room, starts, slots: Slots::default() }
    }

    /// Replaces the content by the `chosen` examples, for whose entries there is room.
    /// Without an `index`, their features are rows already, or [`FeatureIndex::NO_ROW`].
    pub fn fill(
        &mut self,
        examples: FfmExamples,
        chosen: &[usize],
        norm: Norm,
        index: Option<&FeatureIndex>,
    ) {
        let (bounds, room, starts) = (&mut self.bounds, &mut *self.room, &mut *self.starts);
        (bounds.len, bounds.learnt, starts[0]) = (0, 0, 0);
        chosen.iter().take(AHEAD).for_each(|&example| examples.prefetch(example));
        for (place, &example) in chosen.iter().enumerate() {
            chosen.get(place + AHEAD).inspect(|&&later| examples.prefetch(later));
            if let (Some(index), Some(&next)) = (index, chosen.get(place + 1)) {
                examples.entries(next).features.iter().for_each(|&feature| index.prefetch(feature));
            }
            let starts = &mut starts[place * bounds.tiling.groups()..];
            let room = &mut room[starts[0]..];
            let (known, rising, uniform) =
                look_up(&bounds.tiling, examples.entries(example), norm, index, room);
            bounds.uniform[place] = uniform;
            bounds.push(known, rising, starts);
        }
        let mut forms = zip(&bounds.complete[..bounds.len], &bounds.uniform);
        bounds.is_regular = forms.all(|form| form == (&u8::MAX, &bounds.uniform[0]));
    }

    pub fn view(&self) -> BatchView<'_> {
        let Self { bounds, slots, room, starts } = self;
        BatchView { bounds, slots, entries: room, starts, groups: bounds.tiling.groups() }
    }
}

/// Writes the entries that the model knows to the start of `room`. It also returns whether each has
/// a greater field than the one before, as is usual, and whether all have the same value.
#[inline(always)]
fn look_up<'a>(
    tiling: &Tiling,
    entries: Entries,
    norm: Norm,
    index: Option<&FeatureIndex>,
    room: &'a mut [Entry],
) -> (&'a mut [Entry], bool, bool) {
    let (fields, features) = (tiling.shape().fields, tiling.features());
    let (mut len, mut squared_norm, mut rising, mut next_field) = (0, 0.0, true, 0);
    let (mut any_bits, mut all_bits) = (0, u32::MAX);
    for (field, feature, x) in entries.iter().filter(|entry| entry.0 < fields) {
        let row = match index {
            Some(index) => index.row(feature as u32),
            None => Some(feature as u32).filter(|&row| row != FeatureIndex::NO_ROW),
        };
        if let Some(row) = row {
            assert!((row as usize) < features);
            room[len] = Entry { field: field as u32, row, x, slot: len as u32 };
            (len, rising, next_field) = (len + 1, rising & (field >= next_field), field + 1);
            (any_bits, all_bits) = (any_bits | x.to_bits(), all_bits & x.to_bits());
        }
        if row.is_some() || norm == Norm::All {
            squared_norm += f64::from(x) * f64::from(x);
        }
    }
    let known = &mut room[..len];
    if norm != Norm::None && squared_norm > 0.0 {
        let factor = squared_norm.sqrt().recip();
        known.iter_mut().for_each(|entry| entry.x = (f64::from(entry.x) * factor) as f32);
    }
    (known, rising, any_bits == all_bits)
}

impl Bounds {
    /// Adds an example, whose entries follow those of the one before, from `starts[0]` on.
    #[inline(always)]
    fn push(&mut self, entries: &mut [Entry], rising: bool, starts: &mut [usize]) {
        let Self { ref tiling, len, .. } = *self;
        if !rising {
            entries.sort_unstable_by_key(|it| u64::from(it.field) << 32 | u64::from(it.slot));
        }
        let one_in_each_field = rising && entries.len() == tiling.shape().fields;
        let (mut end, mut complete, mut crowded) = (0, 0, 0);
        for group in 0..tiling.groups() {
            let (rest, limit) = (&entries[end..], tiling.fields(group).end);
            if one_in_each_field {
                (end, complete) = (limit, u8::MAX);
            } else {
                let own = &rest[..rest.partition_point(|entry| (entry.field as usize) < limit)];
                let repeats = !rising
                    && own.array_windows().fold(false, |any, [a, b]| any | (a.field == b.field));
                let fields = tiling.fields(group).len();
                complete |= u8::from(!repeats && own.len() == fields) << group;
                crowded |= u8::from(own.len() > 2 * fields) << group;
                end += own.len();
            }
            starts[group + 1] = starts[0] + end;
        }
        (self.complete[len], self.crowded[len], self.len) = (complete, crowded, len + 1);
    }
}

/// The content of a [`Batch`].
#[derive(Clone, Copy)]
pub struct BatchView<'a> {
    bounds: &'a Bounds,
    slots: &'a Slots,
    entries: &'a [Entry],
    starts: &'a [usize],
    groups: usize,
}

impl<'a> BatchView<'a> {
    #[inline(always)]
    pub fn tiling(self) -> &'a Tiling {
        &self.bounds.tiling
    }

    /// The number of examples.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.bounds.len
    }

    /// The number of examples that are learnt.
    #[inline(always)]
    pub(super) fn learnt(self) -> usize {
        self.bounds.learnt
    }

    /// The distinct rows that those have in a group.
    #[inline(always)]
    pub(super) fn slots(self, group: usize) -> &'a [Slot] {
        assert!(self.learnt() > 0 && self.bounds.has_slots[group]);
        self.slots.of(group)
    }

    /// Those of each group, which has none unless it was wanted.
    pub fn all_slots(self) -> SlotLists<'a> {
        std::array::from_fn(|group| if group < self.groups { self.slots.of(group) } else { &[] })
    }

    /// For a batch that is not learnt, lists the row of every entry as a slot. `room` has a place
    /// for each entry.
    pub fn list_rows(self, mut room: &mut [Slot]) -> SlotLists<'_> {
        let mut lists = SlotLists::default();
        for (group, list) in lists[..self.groups].iter_mut().enumerate() {
            let mut len = 0;
            for example in 0..self.len() {
                let entries = self.entries_in(example, group);
                zip(&mut room[len..], entries).for_each(|(slot, entry)| slot.row = entry.row);
                len += entries.len();
            }
            *list = room.split_off_mut(..len).expect("there is a place for each entry");
        }
        lists
    }

    /// The entries of an example, sorted by field.
    #[inline(always)]
    pub(super) fn entries(self, example: usize) -> &'a [Entry] {
        self.between(example * self.groups, (example + 1) * self.groups)
    }

    /// Those of them that are in one group. An example past the last has none.
    #[inline(always)]
    pub(super) fn entries_in(self, example: usize, group: usize) -> &'a [Entry] {
        let at = example * self.groups + group;
        if example < self.len() { self.between(at, at + 1) } else { &[] }
    }

    /// Whether an example has over twice as many entries as fields in either group.
    #[inline(always)]
    pub(super) fn is_crowded(self, example: usize, [a, b]: [usize; 2]) -> bool {
        self.bounds.crowded[example] & (1 << a | 1 << b) != 0
    }

    /// Whether an example has exactly one entry in each field of both groups.
    #[inline(always)]
    pub(super) fn is_complete(self, example: usize, [a, b]: [usize; 2]) -> bool {
        !self.bounds.complete[example] & (1 << a | 1 << b) == 0
    }

    /// Whether all examples are complete, and all or none of them uniform.
    #[inline(always)]
    pub(super) fn is_regular(self) -> bool {
        self.bounds.is_regular
    }

    /// Whether the entries of an example all have the same value, as one-hot features do.
    #[inline(always)]
    pub(super) fn is_uniform(self, example: usize) -> bool {
        self.bounds.uniform[example]
    }

    #[inline(always)]
    fn between(self, first: usize, end: usize) -> &'a [Entry] {
        &self.entries[self.starts[first]..self.starts[end]]
    }
}
