//! Turns a caller's examples into the kernels' arguments: it looks up the rows, normalises the
//! values, and sorts the entries into groups.

use std::iter::zip;
use std::ops::{DerefMut, Range};

use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};

use super::entry::{Entry, Lookup};
use super::slots::{Slot, SlotLists, Slots};
use super::tiling::{MAX_GROUPS, Tiling};
use crate::ffm::examples::FfmExamples;
use crate::runtime::{Result, TryGrow, sort_by_key, try_zeroed};

/// The most examples of a batch: 254 to learn, and one for [`crate::ffm::pace`] to watch.
pub const MAX_BATCH: usize = 255;
/// How many examples ahead the entries are prefetched. In a shuffled order each misses the cache.
const AHEAD: usize = 4;
/// The room of a batch has this many 32-bit words for each entry, in four arrays:
///
/// ```text
/// | rows | values | slots | each as an `Entry`, with its field |
/// ```
///
/// The loops of [`super::quads`] read only the first three, which take a quarter of the cache lines.
/// So an example that no other loop will take is left out of the last.
pub const WORDS_PER_ENTRY: usize = 7;

/// Some examples, whose entries lie in `Room`.
pub struct Batch<Room = Vec<u32>, Starts = Vec<usize>> {
    bounds: Bounds,
    room: Room,
    /// Where the entries of each group of each example start, and where the last ones end.
    starts: Starts,
    slots: Slots,
}

/// The four arrays of a room.
fn arrays_of(room: &mut [u32]) -> (&mut [u32], &mut [f32], &mut [u32], &mut [Entry]) {
    let len = room.len() / WORDS_PER_ENTRY;
    let (rows, rest) = room.split_at_mut(len);
    let (xs, rest) = rest.split_at_mut(len);
    let (slots, entries) = rest.split_at_mut(len);
    (rows, cast_slice_mut(xs), slots, cast_slice_mut(entries))
}

/// What kind of example a place of a batch has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It is complete and uniform, the blocks are quads, and the array of [`Entry`] lacks it.
    OneHot,
    /// It is dense, and its entries all have the same value.
    Uniform,
    /// It is dense, with any values.
    Dense,
    Sparse,
}

impl Kind {
    #[inline(always)]
    fn is_uniform(self) -> bool {
        matches!(self, Self::OneHot | Self::Uniform)
    }

    #[inline(always)]
    fn has_dense_entries(self) -> bool {
        matches!(self, Self::Uniform | Self::Dense)
    }
}

/// Unsafe code relies on these: an entry of a group has a field of that group and a row of the
/// tiling. In the dense examples that are learnt, it also has one of the group's slots, if any.
struct Bounds {
    tiling: Tiling,
    len: usize,
    /// How many of the examples, from the first, are learnt.
    learnt: usize,
    has_slots: [bool; MAX_GROUPS],
    /// The examples that are not [sparse](crate::ffm::layout::Shape::is_sparse), in order.
    dense: ArrayVec<u8, MAX_BATCH>,
    /// For each example, a bit for each group that has exactly one entry in each field.
    complete: [u8; MAX_BATCH],
    /// The same for the groups that have over twice as many entries as fields.
    crowded: [u8; MAX_BATCH],
    kinds: [Kind; MAX_BATCH],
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
        let more = (WORDS_PER_ENTRY * entries).saturating_sub(self.room.len());
        self.room.make_room(more).map(|()| self.room.resize(self.room.len() + more, 0))
    }

    /// Prepares the first examples to be learnt, whose penalties have these weights. A sparse one
    /// gets slots only if that is above 0. Only the tiles of the groups that are `wanted` can then
    /// learn them.
    pub fn assign_slots(&mut self, weights: &[f32], wanted: [bool; MAX_GROUPS]) -> Result<()> {
        let Self { bounds, room, starts, slots } = self;
        let (groups, features) = (bounds.tiling.groups(), bounds.tiling.features());
        let (rows, _, slot_of_entry, entries) = arrays_of(room);
        assert!(weights.len() <= bounds.len);
        (bounds.learnt, bounds.has_slots) = (0, wanted);
        let with_slots: ArrayVec<u8, MAX_BATCH> = (0..weights.len() as u8)
            .filter(|&it| {
                bounds.kinds[usize::from(it)] != Kind::Sparse || weights[usize::from(it)] > 0.0
            })
            .collect();
        for (group, &is_wanted) in wanted[..groups].iter().enumerate() {
            let examples = if is_wanted { &with_slots[..] } else { &[] };
            let own =
                |example| starts[example * groups + group]..starts[example * groups + group + 1];
            let examples =
                examples.iter().map(|&it| (own(usize::from(it)), weights[usize::from(it)]));
            slots.assign(group, (rows, slot_of_entry), examples, features)?;
        }
        for example in (0..weights.len()).filter(|&it| bounds.kinds[it].has_dense_entries()) {
            let own = starts[example * groups]..starts[(example + 1) * groups];
            let own = zip(&mut entries[own.clone()], &slot_of_entry[own]);
            own.for_each(|(entry, &slot)| entry.slot = slot);
        }
        bounds.learnt = weights.len();
        Ok(())
    }
}

impl<Room: DerefMut<Target = [u32]>, Starts: DerefMut<Target = [usize]>> Batch<Room, Starts> {
    /// A batch without examples. `starts` must have a place for each group of each example, and
    /// one more.
    pub fn new(tiling: Tiling, room: Room, starts: Starts) -> Self {
        let bounds = Bounds {
            tiling,
            len: 0,
            learnt: 0,
            has_slots: [false; _],
            dense: ArrayVec::new(),
            complete: [0; _],
            crowded: [0; _],
            kinds: [Kind::Sparse; _],
            is_regular: false,
        };
        Self { bounds, room, starts, slots: Slots::default() }
    }

    /// Replaces the content by the `chosen` examples, for whose entries there is room.
    pub fn fill(&mut self, examples: FfmExamples, chosen: &[usize], lookup: Lookup) {
        let (bounds, starts) = (&mut self.bounds, &mut *self.starts);
        let (rows, xs, _, room) = arrays_of(&mut self.room);
        let (tiling, has_quads) = (bounds.tiling, bounds.tiling.shape().dim == 4);
        (bounds.len, bounds.learnt, starts[0]) = (0, 0, 0);
        bounds.dense.clear();
        let prefetch = |&example: &usize| match has_quads && lookup.is_one_hot {
            true => examples.prefetch_features(example),
            false => examples.prefetch(example),
        };
        chosen.iter().take(AHEAD).for_each(prefetch);
        for (place, &example) in chosen.iter().enumerate() {
            chosen.get(place + AHEAD).into_iter().for_each(prefetch);
            if let (Some(index), Some(&next)) = (lookup.features, chosen.get(place + 1)) {
                examples.entries(next).features.iter().for_each(|&feature| index.prefetch(feature));
            }
            let (entries, starts) =
                (examples.entries(example), &mut starts[place * tiling.groups()..]);
            let (rows, xs) = (&mut rows[starts[0]..], &mut xs[starts[0]..]);
            if has_quads && lookup.one_hot(&tiling, entries, (rows, xs)) {
                bounds.push_one_hot(starts);
                continue;
            }
            let (known, rising, uniform) = lookup.any(&tiling, entries, &mut room[starts[0]..]);
            bounds.push(known, (rising, uniform), starts);
            zip(known, zip(rows, xs))
                .for_each(|(entry, (row, x))| (*row, *x) = (entry.row, entry.x));
        }
        let mut forms =
            zip(&bounds.complete[..bounds.len], bounds.kinds.iter().map(|it| it.is_uniform()));
        bounds.is_regular = forms.all(|form| form == (&u8::MAX, bounds.kinds[0].is_uniform()));
    }

    pub fn view(&self) -> BatchView<'_> {
        let Self { bounds, slots, room, starts } = self;
        let (len, groups) = (room.len() / WORDS_PER_ENTRY, bounds.tiling.groups());
        BatchView {
            bounds,
            slots,
            columns: &room[..3 * len],
            entries: cast_slice(&room[3 * len..]),
            starts,
            groups,
        }
    }
}

impl Bounds {
    /// [`Self::push`] for an example that has taken the fast path.
    #[inline(always)]
    fn push_one_hot(&mut self, starts: &mut [usize]) {
        for group in 0..self.tiling.groups() {
            starts[group + 1] = starts[0] + self.tiling.fields(group).end;
        }
        let at = self.len;
        (self.complete[at], self.crowded[at], self.len) = (u8::MAX, 0, at + 1);
        self.kinds[at] = Kind::OneHot;
        self.dense.push(at as u8);
    }

    /// [`Self::push`] for a sparse example, whose entries are sorted.
    #[inline(never)]
    fn push_sparse(&mut self, entries: &[Entry], starts: &mut [usize]) {
        // Counting takes no branch, unlike a search.
        let (mut ends, limits, at) = ([0; MAX_GROUPS], self.tiling.limits(), self.len);
        for entry in entries {
            zip(&mut ends, limits).for_each(|(end, limit)| *end += u32::from(entry.field < limit));
        }
        let (first, later) = (starts[0], &mut starts[1..=self.tiling.groups()]);
        zip(later, ends).for_each(|(start, end)| *start = first + end as usize);
        (self.complete[at], self.crowded[at], self.len) = (0, 0, at + 1);
        self.kinds[at] = Kind::Sparse;
    }

    /// Adds an example, whose entries follow those of the one before, from `starts[0]` on.
    #[inline(always)]
    fn push(
        &mut self,
        entries: &mut [Entry],
        (rising, uniform): (bool, bool),
        starts: &mut [usize],
    ) {
        let Self { ref tiling, len, .. } = *self;
        if !rising {
            sort_by_key(entries, |it| u64::from(it.field) << 32 | u64::from(it.slot));
        }
        if tiling.shape().is_sparse(entries.len()) {
            return self.push_sparse(entries, starts);
        }
        self.kinds[len] = if uniform { Kind::Uniform } else { Kind::Dense };
        self.dense.push(len as u8);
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
    /// The rows, the values and the slots.
    columns: &'a [u32],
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

    /// The examples that are not sparse, in order.
    #[inline(always)]
    pub(super) fn dense(self) -> impl Iterator<Item = usize> {
        self.bounds.dense.iter().map(|&example| example.into())
    }

    pub fn has_dense(self) -> bool {
        !self.bounds.dense.is_empty()
    }

    pub fn has_sparse(self) -> bool {
        self.bounds.dense.len() < self.len()
    }

    #[inline(always)]
    pub fn is_sparse(self, example: usize) -> bool {
        self.bounds.kinds[example] == Kind::Sparse
    }

    /// The entries of a sparse example, sorted by field. A dense one has none.
    #[inline(always)]
    pub(super) fn sparse_entries(self, example: usize) -> &'a [Entry] {
        if self.is_sparse(example) { &self.entries[self.places(example)] } else { &[] }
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

    /// For a batch that is not learnt, lists the row of every dense entry as a slot. `room` has a
    /// place for each entry.
    pub fn list_rows(self, mut room: &mut [Slot]) -> SlotLists<'_> {
        let mut lists = SlotLists::default();
        for (group, list) in lists[..self.groups].iter_mut().enumerate() {
            let mut len = 0;
            for example in self.dense() {
                let rows = &self.rows()[self.places_in(example, group)];
                zip(&mut room[len..], rows).for_each(|(slot, &row)| slot.row = row);
                len += rows.len();
            }
            *list = room.split_off_mut(..len).expect("there is a place for each entry");
        }
        lists
    }

    /// The row of each entry.
    #[inline(always)]
    pub(super) fn rows(self) -> &'a [u32] {
        &self.columns[..self.entries.len()]
    }

    /// The normalised value of each entry.
    #[inline(always)]
    pub(super) fn values(self) -> &'a [f32] {
        cast_slice(&self.columns[self.entries.len()..2 * self.entries.len()])
    }

    /// The slot of each entry that has one.
    #[inline(always)]
    pub(super) fn slot_of_entry(self) -> &'a [u32] {
        &self.columns[2 * self.entries.len()..]
    }

    /// Where those arrays have the entries of an example, sorted by field.
    #[inline(always)]
    pub(super) fn places(self, example: usize) -> Range<usize> {
        self.starts[example * self.groups]..self.starts[(example + 1) * self.groups]
    }

    /// Where they have those in one group.
    #[inline(always)]
    pub(super) fn places_in(self, example: usize, group: usize) -> Range<usize> {
        let at = example * self.groups + group;
        self.starts[at]..self.starts[at + 1]
    }

    /// For each example, the start of [`Self::places_in`] each group.
    #[inline(always)]
    pub(super) fn starts(self) -> &'a [usize] {
        &self.starts[..self.len() * self.groups]
    }

    /// The entries that a dense example has in one group, unless it has taken the fast path.
    #[inline(always)]
    pub(super) fn entries_in(self, example: usize, group: usize) -> &'a [Entry] {
        assert!(self.bounds.kinds[..self.len()][example].has_dense_entries());
        &self.entries[self.places_in(example, group)]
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
        self.bounds.kinds[example].is_uniform()
    }
}
