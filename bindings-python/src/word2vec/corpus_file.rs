//! A `corpus_file` as gensim reads it: any bytes, split into words at ASCII white space and into
//! sentences at LF alone.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};
use std::path::Path;

use lanekit::bindings::{for_each_space, is_space};

use super::batch::Batch;
use super::lexicon::{Lexicon, Tokens};

/// gensim cuts a line into sentences of this many words, and ends a batch with the sentence that
/// takes it past this many.
const BATCH_WORDS: usize = 10_000;
/// The bytes of one read, and how far a share's boundary moves to reach a line end.
const BLOCK_BYTES: u64 = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct CorpusFile {
    file: File,
    pub len: u64,
}

impl CorpusFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { len: file.metadata()?.len(), file })
    }

    /// Whether it starts with the byte-order mark of UTF-16. Hardly a word of it would be found.
    pub fn is_utf16(&self) -> io::Result<bool> {
        let mut start = Vec::new();
        self.part(0..2)?.read_to_end(&mut start)?;
        Ok(matches!(start[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]))
    }

    /// One of `shares` parts of about the same length, which together hold each word once. They
    /// meet at line ends, or at a space where a line is very long.
    pub fn share(&self, index: usize, shares: usize) -> io::Result<Range<u64>> {
        let start =
            |index| self.boundary((u128::from(self.len) * index as u128 / shares as u128) as u64);
        Ok(start(index)?..start(index + 1)?)
    }

    /// The first line end from `offset` on if one is near, and else the first space.
    fn boundary(&self, offset: u64) -> io::Result<u64> {
        if offset == 0 {
            return Ok(0);
        }
        let ahead = || self.part(offset..u64::MAX).map(BufReader::new);
        let mut distance = ahead()?.take(BLOCK_BYTES).skip_until(b'\n')? - 1;
        if distance as u64 == BLOCK_BYTES - 1 {
            distance = 0;
            for byte in ahead()?.bytes() {
                if is_space(&byte?) {
                    break;
                }
                distance += 1;
            }
        }
        Ok(offset + distance as u64)
    }

    /// These bytes of the file, and an LF after them.
    fn part(&self, bytes: Range<u64>) -> io::Result<impl Read> {
        (&self.file).seek(SeekFrom::Start(bytes.start))?;
        Ok((&self.file).take(bytes.end.saturating_sub(bytes.start)).chain(&b"\n"[..]))
    }

    /// Calls `visit` with the batches that gensim would form of these bytes. One random state runs
    /// through them all, so other boundaries would give other vectors.
    pub fn for_each_batch<B>(
        &self,
        bytes: Range<u64>,
        lexicon: &Lexicon,
        mut visit: impl FnMut(&Batch) -> ControlFlow<B>,
    ) -> io::Result<ControlFlow<B>> {
        let (mut tokens, mut offsets, mut sentence_len) = (Tokens::new(lexicon), vec![0], 0);
        let flow = split(self.part(bytes)?, |mut word, space| {
            // Drop a byte-order mark, unless the model has the word with its mark. That happens if
            // gensim built the vocabulary without lanekit.
            if sentence_len == 0 && word.starts_with(BYTE_ORDER_MARK) && !lexicon.has(word) {
                while let Some(rest) = word.strip_prefix(BYTE_ORDER_MARK) {
                    word = rest;
                }
            }
            if !word.is_empty() {
                tokens.push(word);
                sentence_len += 1;
            }
            if sentence_len == BATCH_WORDS || (sentence_len > 0 && space == b'\n') {
                sentence_len = 0;
                offsets.push(tokens.count() as u64);
                if tokens.count() > BATCH_WORDS {
                    visit(&Batch::new(tokens.take(), std::mem::replace(&mut offsets, vec![0])))?;
                }
            }
            ControlFlow::Continue(())
        })?;
        Ok(if flow.is_break() { flow } else { visit(&Batch::new(tokens.take(), offsets)) })
    }
}

/// Calls `visit` with each space, and the bytes since the one before.
fn split<B>(
    mut text: impl Read,
    mut visit: impl FnMut(&[u8], u8) -> ControlFlow<B>,
) -> io::Result<ControlFlow<B>> {
    let mut buffer = Vec::with_capacity(2 * BLOCK_BYTES as usize);
    loop {
        // The buffer starts with the unfinished word of the last round.
        let (unfinished, mut start) = (buffer.len(), 0);
        if text.by_ref().take(BLOCK_BYTES).read_to_end(&mut buffer)? == 0 {
            return Ok(ControlFlow::Continue(()));
        }
        let bytes = &buffer[..];
        let scan = for_each_space(&bytes[unfinished..], |index, space| {
            let end = unfinished + index;
            let flow = visit(&bytes[start..end], space);
            start = end + 1;
            flow.break_value().map_or(Ok(()), Err)
        });
        if let Err(value) = scan {
            return Ok(ControlFlow::Break(value));
        }
        buffer.drain(..start);
    }
}
