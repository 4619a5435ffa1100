//! Spares FastText's CBOW most of its rows, without changing its steps.
//!
//! A step adds up the rows of all its context's n-grams, over a hundred, and then adds a gradient to
//! each. But within a few dozen words most n-grams belong to only one of them. Such *private* rows
//! are always read together and updated alike, so their sum can stand in for them:
//!
//! ```text
//!              own row     private rows                    shared rows
//! "reading"    reading     <re rea ead adi ...  -> sum     ing ng> ...
//! "writing"    writing     <wr wri rit iti ...  -> sum     ing ng> ...
//! ```
//!
//! A sum of k rows moves by k times the gradient. After the block of words, the gradient that has
//! moved it is added to those rows.

use std::ops::Range;

use super::additions::Additions;
use super::bag::Bag;
use super::context::Context;
use super::family::Subwords;
use super::input_rows::InputRows;
use super::model::Model;
use super::rows::{copy, recover_gradient};
use super::windows::Windows;
use crate::isa::{LINE, dispatch_narrow};
use crate::runtime::{Result, scratch};
use crate::view::{Matrix, MatrixMut, Sharing, even_blocks};

/// The most positions of a block. In a longer one more rows would be shared.
const BLOCK: usize = 32;
/// Rows with the same low bits count as shared, which costs only time.
const SLOTS: usize = 1 << 14;

/// Cuts the positions into blocks. One ends with its sentence, as no context reaches beyond that.
pub fn blocks(windows: &Windows) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let sentences = windows.reaches.split_inclusive(|&[_, right]| right == 0);
    sentences.flat_map(move |sentence| {
        start += sentence.len();
        even_blocks(start - sentence.len()..start, BLOCK)
    })
}

/// The words that the contexts of a block hold, with their n-gram rows in two kinds.
pub struct SplitWords<'a> {
    /// The position of the first word.
    first: usize,
    /// 0, 1, 2 and so on, for each word.
    places: &'a [u32],
    /// The sum of each word's private rows. Its lock factor is the sum of theirs.
    sums: InputRows<'a>,
    private: Lists<'a>,
    shared: Lists<'a>,
}

/// Word i has `rows[starts[i]..starts[i + 1]]`.
#[derive(Clone, Copy)]
struct Lists<'a> {
    starts: &'a [u32],
    rows: &'a [u32],
}

impl<'a> Lists<'a> {
    #[inline(always)]
    fn of(self, words: Range<usize>) -> &'a [u32] {
        &self.rows[self.starts[words.start] as usize..self.starts[words.end] as usize]
    }
}

impl<'a> SplitWords<'a> {
    /// Has `steps` train on the positions `block`, and then updates the private rows.
    pub fn train(
        (subwords, sharing): (&Subwords, impl Sharing),
        windows: &Windows,
        block: Range<usize>,
        steps: impl FnOnce(&SplitWords),
    ) -> Result<()> {
        let covered = windows.covered_by(block);
        let (words, size) = (&windows.words[covered.clone()], subwords.rows.cols());
        let (len, stride) = (words.len(), size.next_multiple_of(LINE));
        // Each row is written to both lists, one past their ends.
        let list_room =
            len + 2 + words.iter().map(|&word| subwords.table.of(word).len()).sum::<usize>();
        scratch::with(
            2 * len * stride + 2 * len + 2 * list_room + SLOTS / 4,
            |room: &mut [f32]| {
                let (matrices, room) = room.split_at_mut(2 * len * stride);
                let (gains, room) = room.split_at_mut(len);
                let (places, room) = bytemuck::cast_slice_mut::<_, u32>(room).split_at_mut(len);
                let (lists, uses) = room.split_at_mut(2 * list_room);
                places.iter_mut().zip(0..).for_each(|(place, number)| *place = number);
                let [private, shared] =
                    split(subwords, words, lists, bytemuck::cast_slice_mut(uses));
                let both = Matrix::with_stride(matrices.into(), 2 * len, size, stride);
                let [sums, before] = [both.row_block(0..len), both.row_block(len..2 * len)];
                let ngrams = &subwords.input_rows();
                gather((ngrams, sharing), private, [sums, before], gains);
                let sums = InputRows { rows: sums, locks: gains };
                steps(&SplitWords { first: covered.start, places, sums, private, shared });
                scatter((ngrams, sharing), private, &sums, before);
            },
        )
    }

    /// The rows that predict the word at a position of the block.
    #[inline(always)]
    pub fn bag(&self, model: &'a Model, windows: &Windows<'a>, position: usize) -> Bag<'a> {
        let (words, place) = (windows.context(position, false), position - self.first);
        let sides = [place - words.before.len()..place, place + 1..place + 1 + words.after.len()];
        let around = |[before, after]: [&'a [u32]; 2]| Context { before, after, mean: false };
        let [private, shared] =
            [self.private, self.shared].map(|lists| around(sides.clone().map(|it| lists.of(it))));
        let sums = Some((self.sums, around(sides.map(|side| &self.places[side]))));
        Bag {
            model,
            words,
            further: shared,
            sums,
            rows: words.len() + private.len() + shared.len(),
        }
    }
}

/// Lists the private and the shared rows, in a half of `room` each.
fn split<'r>(
    subwords: &Subwords,
    words: &[u32],
    room: &'r mut [u32],
    uses: &mut [u8],
) -> [Lists<'r>; 2] {
    let uses = &mut uses[..SLOTS];
    uses.fill(0);
    for &row in words.iter().flat_map(|&word| subwords.table.of(word)) {
        uses[row as usize % SLOTS] = uses[row as usize % SLOTS].saturating_add(1);
    }
    let (first, second) = room.split_at_mut(room.len() / 2);
    let [(private_starts, private), (shared_starts, shared)] =
        [first, second].map(|half| half.split_at_mut(words.len() + 1));
    let (mut privates, mut shareds) = (0, 0);
    (private_starts[0], shared_starts[0]) = (0, 0);
    for (next, &word) in (1..).zip(words) {
        for &row in subwords.table.of(word) {
            (private[privates], shared[shareds]) = (row, row);
            let is_private = usize::from(uses[row as usize % SLOTS] == 1);
            (privates, shareds) = (privates + is_private, shareds + 1 - is_private);
        }
        (private_starts[next], shared_starts[next]) = (privates as u32, shareds as u32);
    }
    [Lists { starts: private_starts, rows: private }, Lists { starts: shared_starts, rows: shared }]
}

/// Writes each word's sum to both matrices, and its gain.
fn gather(
    (ngrams, sharing): (&InputRows, impl Sharing),
    private: Lists,
    [sums, before]: [MatrixMut; 2],
    gains: &mut [f32],
) {
    dispatch_narrow!(|isa| {
        let mut additions = Additions::new(sharing);
        for (place, gain) in gains.iter_mut().enumerate() {
            let (rows, sum) = (private.of(place..place + 1), sums.row(place));
            *gain = rows.iter().map(|&row| ngrams.lock_factor(row)).sum();
            sum.clear(isa);
            additions.add_rows(isa, sum, 1.0, ngrams.rows, rows);
        }
        additions.finish(isa);
        for place in 0..sums.rows() {
            copy(isa, sharing, sums.row(place), before.row(place));
        }
    });
}

/// Adds the gradient of each word's sum to its rows.
fn scatter(
    (ngrams, sharing): (&InputRows, impl Sharing),
    private: Lists,
    sums: &InputRows,
    before: MatrixMut,
) {
    dispatch_narrow!(|isa| {
        let mut additions = Additions::new(sharing);
        for (place, &gain) in sums.locks.iter().enumerate() {
            if recover_gradient(isa, before.row(place), sums.rows.row(place), gain) {
                additions.add_gradient(
                    isa,
                    before.row(place),
                    ngrams,
                    private.of(place..place + 1),
                    |_| 1.0,
                );
            }
        }
        additions.finish(isa);
    });
}
