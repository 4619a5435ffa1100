//! Splits files into sentences, as gensim's readers do.

use std::ops::Range;
use std::path::PathBuf;

use lanekit::bindings::{TryGrow, for_each_space};
use pyo3::prelude::*;

use super::blocks::{Blocks, Failure, require_short};
use super::text::Text;

/// The files of a reader, and where its sentences end. It is `lanekit.gensim._readers.Source`.
#[derive(FromPyObject)]
pub struct Source {
    paths: Vec<PathBuf>,
    /// The most words of a sentence.
    longest: usize,
    /// The most lines of each file.
    limit: usize,
    /// Whether a sentence ends with its line. If not, it can end only at a space or with the file.
    by_lines: bool,
    /// Whether each line is one document, even a blank one.
    pub tagged: bool,
    /// Whether byte-order marks are dropped at the start of a sentence.
    unmarked: bool,
    /// It is called with the number of each file that has been opened.
    on_open: Option<Py<PyAny>>,
}

/// One pass over a [`Source`].
pub struct Sentences {
    pub source: Source,
    file: Option<Blocks>,
    /// The files that have been opened, and those of them that `on_open` has heard of.
    opened: usize,
    announced: usize,
    /// The lines of this file that have ended.
    lines: usize,
    buffer: Text,
    /// The sentences of `buffer` that have been passed.
    passed: usize,
}

impl Sentences {
    pub fn new(source: Source) -> Self {
        let buffer = Text::default();
        Self { source, file: None, opened: 0, announced: 0, lines: 0, buffer, passed: 0 }
    }

    /// The number of words of the sentence that lies `ahead` of the next one, if there is one.
    #[inline]
    pub fn peek(&mut self, ahead: usize) -> Result<Option<usize>, Failure> {
        while self.passed + ahead >= self.buffer.sentences() {
            if !self.read_block()? {
                return Ok(None);
            }
        }
        let at = self.passed + ahead;
        Ok(Some(self.buffer.words_before(at + 1) - self.buffer.words_before(at)))
    }

    /// Passes `count` sentences that [`Self::peek`] has seen, and tells where they lie.
    pub fn advance(&mut self, count: usize) -> (&Text, Range<usize>) {
        self.passed += count;
        (&self.buffer, self.passed - count..self.passed)
    }

    /// Tells `on_open` of the files that have been opened since the latest call.
    pub fn announce_files(&mut self, py: Python) -> PyResult<()> {
        let mut files = std::mem::replace(&mut self.announced, self.opened)..self.opened;
        let Some(on_open) = &self.source.on_open else { return Ok(()) };
        files.try_for_each(|file| on_open.call1(py, (file,)).map(drop))
    }

    /// Returns false after the last file.
    fn read_block(&mut self) -> Result<bool, Failure> {
        let Self { source, file, buffer, lines, .. } = self;
        let Some(blocks) = file else {
            let Some(path) = source.paths.get(self.opened) else { return Ok(false) };
            (*file, *lines) = (Some(Blocks::open(path)?), 0);
            self.opened += 1;
            return Ok(true);
        };
        buffer.remove_first(std::mem::take(&mut self.passed));
        match if *lines < source.limit { blocks.next()? } else { None } {
            Some(block) => {
                require_short(&source.paths[self.opened - 1], buffer.text.len() + block.len())?;
                source.split(block, buffer, lines)?;
            }
            None => {
                if !source.by_lines {
                    source.end_sentence(buffer, buffer.spans.len());
                }
                *file = None;
            }
        }
        Ok(true)
    }
}

impl Source {
    /// Appends the words of a block to `text`, until `lines` reaches the limit.
    fn split(&self, block: &str, text: &mut Text, lines: &mut usize) -> lanekit::Result<()> {
        let base = text.text.len() as u32;
        text.text.make_room(block.len())?;
        text.spans.make_room(block.len() / 2)?;
        text.text.push_str(block);
        let (mut start, mut first_word) = (base, text.words_before(text.sentences()));
        _ = for_each_space(block.as_bytes(), |at, space| {
            let end = base + at as u32;
            if end > start {
                text.spans.push(start..end);
            }
            start = end + 1;
            while text.spans.len() - first_word >= self.longest && (self.by_lines || space == b' ')
            {
                first_word = self.end_sentence(text, first_word + self.longest);
            }
            if space == b'\n' && self.by_lines {
                first_word = self.end_sentence(text, text.spans.len());
                *lines += 1;
                if *lines == self.limit {
                    return Err(());
                }
            }
            Ok(())
        });
        Ok(())
    }

    /// Ends a sentence before word `end`, and returns the number of the next one's first word.
    #[inline]
    fn end_sentence(&self, text: &mut Text, mut end: usize) -> usize {
        let first = text.words_before(text.sentences());
        while self.unmarked && first < end {
            let len = text.at(text.spans[first].clone()).trim_start_matches('\u{feff}').len();
            text.spans[first].start = text.spans[first].end - len as u32;
            if len > 0 {
                break;
            }
            text.spans.remove(first);
            end -= 1;
        }
        if first < end || self.tagged {
            text.ends.push(end);
        }
        end
    }
}
