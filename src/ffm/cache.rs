//! Examples that do not fit in memory, in blocks in a temporary file.
//!
//! The file has no name, so the system removes it however the process ends. A block holds five
//! arrays of 32-bit words, one after the other:
//!
//! | For each | The word |
//! |---|---|
//! | Example | The number of its entries |
//! | Example | The bits of its label |
//! | Entry | Its field, less its place in the example |
//! | Entry | Its feature |
//! | Entry | The bits of its value |
//!
//! An array is stored as its least word, and each word's distance from that in 0 to 4 bytes. So in
//! one-hot data with an entry for each field, only the features and the labels take any room.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::iter::zip;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};

use super::arrays::{Arrays, held_bytes};
use crate::runtime::{Error, Result, Team, TryGrow, require, require_headroom, scratch};
use crate::system::files;

/// The buffer should hold this many blocks, so that it has a fair sample even of a sorted file.
const BLOCKS_IN_BUFFER: usize = 1024;
/// The least and the most [`held_bytes`] at which a block ends.
const BLOCK_BYTES: [usize; 2] = [1 << 12, 1 << 20];

/// Some examples that follow each other.
#[derive(Clone, Copy, Default)]
pub struct Block {
    /// The number of the first, counted from 0.
    pub first: usize,
    pub examples: usize,
    pub entries: usize,
    /// Where it starts in the file, and its length there.
    start: u64,
    bytes: usize,
}

/// The temporary file.
pub struct Cache {
    file: Mutex<File>,
    folder: PathBuf,
    block_bytes: usize,
    /// The blocks, which may be put in any order once all are written.
    pub blocks: Vec<Block>,
    /// The latest block, as it is stored.
    packed: Vec<u8>,
}

impl Cache {
    /// An empty cache, whose blocks suit a buffer of that many bytes.
    pub fn new(buffer_size: usize) -> Result<Self> {
        require_headroom()?;
        let (folder, file) = files::large_temporary();
        Ok(Self {
            file: file.map_err(|source| failure("make", &folder, source))?.into(),
            folder,
            block_bytes: (buffer_size / BLOCKS_IN_BUFFER).clamp(BLOCK_BYTES[0], BLOCK_BYTES[1]),
            blocks: vec![],
            packed: vec![],
        })
    }

    /// Moves whole blocks from the start of `arrays` to the file, and with `is_end` the rest too.
    /// So where blocks end does not depend on how many examples come at a time.
    pub fn take(&mut self, arrays: &mut Arrays, is_end: bool) -> Result<()> {
        let mut first = 0;
        for end in 1..=arrays.count() {
            let bytes = held_bytes(end - first, arrays.offsets[end] - arrays.offsets[first]);
            if bytes >= self.block_bytes || (is_end && end == arrays.count()) {
                self.write(arrays, [first, end])?;
                first = end;
            }
        }
        if first > 0 {
            arrays.remove_first(first);
        }
        Ok(())
    }

    /// Appends a block. It spoils the fields of those examples.
    fn write(&mut self, arrays: &mut Arrays, [first, end]: [usize; 2]) -> Result<()> {
        let (offsets, packed) = (&arrays.offsets[first..=end], &mut self.packed);
        let own = offsets[0]..offsets[end - first];
        let entries = own.len();
        require!(entries <= u32::MAX as usize, "a line's entries", entries, "be below 2^32");
        for &[start, end] in offsets.array_windows() {
            let fields = zip(&mut arrays.fields[start..end], 0..);
            fields.for_each(|(field, place)| *field = field.wrapping_sub(place));
        }
        packed.clear();
        scratch::with(end - first, |lens: &mut [u32]| {
            let examples = zip(&mut *lens, offsets.array_windows());
            examples.for_each(|(len, [start, end])| *len = (end - start) as u32);
            pack(lens, packed)
        })??;
        pack(cast_slice(&arrays.labels[first..end]), packed)?;
        pack(&arrays.fields[own.clone()], packed)?;
        pack(&arrays.features[own.clone()], packed)?;
        pack(cast_slice(&arrays.values[own]), packed)?;

        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.write_all(packed).map_err(|source| failure("write", &self.folder, source))?;
        let last = self.blocks.last().copied().unwrap_or_default();
        self.blocks.try_push(Block {
            first: last.first + last.examples,
            examples: end - first,
            entries,
            start: last.start + last.bytes as u64,
            bytes: packed.len(),
        })
    }

    /// Replaces the content of `arrays` by some blocks.
    pub fn read(&self, team: &mut Team, blocks: &[Block], arrays: &mut Arrays) -> Result<()> {
        let total = |count: fn(&Block) -> usize| blocks.iter().map(count).sum();
        arrays.resize(total(|block| block.examples), total(|block| block.entries))?;
        let (mut ends, mut labels) = (&mut arrays.offsets[1..], cast_slice_mut(&mut arrays.labels));
        let mut entries =
            [&mut arrays.fields[..], &mut arrays.features, cast_slice_mut(&mut arrays.values)];
        let (mut places, mut start) = (Vec::new(), 0);
        for block in blocks {
            let place = Place {
                start,
                ends: take_first(&mut ends, block.examples),
                labels: take_first(&mut labels, block.examples),
                entries: entries.each_mut().map(|words| take_first(words, block.entries)),
            };
            places.try_push(place)?;
            start += block.entries;
        }
        team.for_each(&mut places, |at, place| self.read_block(blocks[at], place), None)
    }

    fn read_block(&self, block: Block, place: &mut Place) -> Result<()> {
        let Place { start, ends, labels, entries: [fields, features, values] } = place;
        scratch::with(block.bytes + WORD, |packed: &mut [u8]| {
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            (file.seek(SeekFrom::Start(block.start)))
                .and_then(|_| file.read_exact(&mut packed[..block.bytes]))
                .map_err(|source| failure("read", &self.folder, source))?;
            drop(file);

            // The lengths pass through the room for the labels.
            let (rest, mut end) = (&mut &*packed, *start);
            unpack(rest, labels);
            for (offset, &len) in zip(&mut **ends, &**labels) {
                end += len as usize;
                *offset = end;
            }
            [labels, fields, features, values].into_iter().for_each(|words| unpack(rest, words));
            let mut first = 0;
            for end in ends.iter().map(|end| end - *start) {
                let fields = zip(&mut fields[first..end], 0..);
                fields.for_each(|(field, place)| *field = field.wrapping_add(place));
                first = end;
            }
            Ok(())
        })?
    }
}

/// Where a block goes in the arrays.
struct Place<'a> {
    /// The offset of its first entry.
    start: usize,
    ends: &'a mut [usize],
    labels: &'a mut [u32],
    /// The fields, the features and the values.
    entries: [&'a mut [u32]; 3],
}

fn take_first<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len).expect("the arrays have room for all blocks")
}

#[cold]
fn failure(action: &'static str, folder: &Path, source: io::Error) -> Error {
    let advice = "the examples exceed `buffer_size`, and TMPDIR chooses where they are cached";
    let source = io::Error::new(source.kind(), format!("{source}; {advice}"));
    Error::Io { action, path: folder.join("(a temporary file)"), source }
}

/// The bytes of a word. Each distance is written and read as a whole word, which overlaps the next.
const WORD: usize = size_of::<u32>();

/// Appends the least word, the width of a distance from it, and the distances. Words count as
/// signed, so that small negative ones are near the others.
fn pack(words: &[u32], packed: &mut Vec<u8>) -> Result<()> {
    let widen = |[least, most]: [i32; 2], &word| [least.min(word as i32), most.max(word as i32)];
    let [least, most] = words.iter().fold([i32::MAX, i32::MIN], widen);
    let width = (u32::BITS - most.abs_diff(least).leading_zeros()).div_ceil(8) as usize;
    packed.make_room(2 * WORD + 1 + width * words.len())?;
    packed.extend(least.to_le_bytes());
    packed.push(width as u8);
    if width > 0 {
        let (start, len) = (packed.len(), width * words.len());
        packed.resize(start + len + WORD, 0);
        let distances = &mut packed[start..];
        for (index, word) in words.iter().enumerate() {
            let distance = word.wrapping_sub(least as u32);
            distances[width * index..][..WORD].copy_from_slice(&distance.to_le_bytes());
        }
        packed.truncate(start + len);
    }
    Ok(())
}

/// Undoes [`pack`], and moves past what it has read. A word's worth of any bytes must follow that.
fn unpack(packed: &mut &[u8], words: &mut [u32]) {
    let word_at = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().expect("bytes follow"));
    let (least, width, distances) =
        (word_at(packed), usize::from(packed[WORD]), &packed[WORD + 1..]);
    if width == 0 {
        words.fill(least);
    } else {
        let mask = u32::MAX >> (8 * (WORD - width));
        for (index, word) in words.iter_mut().enumerate() {
            *word = least.wrapping_add(word_at(&distances[width * index..]) & mask);
        }
    }
    *packed = &distances[width * words.len()..];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_come_back_from_the_fewest_bytes() {
        let cases: [(&[u32], usize); 7] = [
            (&[], 0),
            (&[7; 5], 0),
            (&[u32::MAX, 0, 254], 1),
            (&[u32::MAX, 0, 255], 2),
            (&[1 << 20, 9, 1 << 24], 3),
            (&[0, 1 << 24], 4),
            (&[1 << 31, 0, (1 << 31) - 1], 4),
        ];
        let mut packed = vec![];
        for (words, width) in cases {
            let before = packed.len();
            pack(words, &mut packed).unwrap();
            assert_eq!(packed.len() - before, 5 + width * words.len());
        }
        packed.extend([0xFF; WORD]);
        let rest = &mut &packed[..];
        for (words, _) in cases {
            let mut back = vec![0; words.len()];
            unpack(rest, &mut back);
            assert_eq!(back, words);
        }
    }
}
