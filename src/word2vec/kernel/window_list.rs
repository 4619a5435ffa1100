//! The memory behind some [`Windows`].

use super::model::Model;
use super::random::Random;
use super::windows::{ReducedWindows, Sentences, Windows, find_windows};
use crate::runtime::{Result, TryGrow};

/// The kept words of sentences or of documents, with their windows.
#[derive(Default)]
pub struct WindowList {
    words: Vec<u32>,
    reaches: Vec<[u32; 2]>,
    tag_spans: Vec<[u32; 2]>,
    tags: Vec<u32>,
}

impl WindowList {
    pub fn clear(&mut self) {
        self.words.clear();
        self.reaches.clear();
        self.tag_spans.clear();
        self.tags.clear();
    }

    /// Makes room for that many more tokens at once. Growing by steps would take twice the memory.
    pub fn reserve(&mut self, tokens: usize, has_tags: bool) -> Result<()> {
        self.words.make_room(tokens)?;
        self.reaches.make_room(tokens)?;
        self.tag_spans.make_room(if has_tags { tokens } else { 0 })
    }

    pub fn windows(&self) -> Windows<'_> {
        let Self { words, reaches, tag_spans, tags } = self;
        Windows { words, reaches, tag_spans, all_tags: tags }
    }

    /// Appends valid sentences.
    pub fn push_sentences(
        &mut self,
        model: &Model,
        sentences: Sentences,
        reduced: ReducedWindows,
        random: &mut Random,
    ) -> Result<()> {
        let (start, tokens) = (self.words.len(), sentences.all().len());
        self.reserve(tokens, false)?;
        let Self { words, reaches, .. } = self;
        words.resize(start + tokens, 0);
        reaches.resize(start + tokens, [0; 2]);
        let kept = find_windows(
            model,
            sentences,
            reduced,
            random,
            &mut words[start..],
            &mut reaches[start..],
        );
        words.truncate(start + kept);
        reaches.truncate(start + kept);
        Ok(())
    }

    /// Appends a document of valid tokens and tags, unless the model skips it. `reduction` gives
    /// the amount by which each kept word's window is narrowed, if the model narrows any.
    ///
    /// It returns what gensim counts for the document: its kept words and its tags.
    pub fn push_document(
        &mut self,
        model: &Model,
        (tokens, tags): (&[i32], &[u32]),
        random: &mut Random,
        mut reduction: impl FnMut(&mut Random) -> u32,
    ) -> Result<usize> {
        if model.skips_document(tags.len()) {
            return Ok(0);
        }
        let (start, offsets) = (self.words.len(), &[0, tokens.len() as u64]);
        self.push_sentences(model, Sentences { tokens, offsets }, ReducedWindows::None, random)?;
        if model.can_reduce_windows() {
            for reach in &mut self.reaches[start..] {
                let most = model.window - reduction(random);
                *reach = reach.map(|room| room.min(most));
            }
        }
        let (kept, first_tag) = (self.words.len() - start, self.tags.len());
        self.tags.make_room(tags.len())?;
        self.tags.extend_from_slice(tags);
        self.tag_spans.make_room(kept)?;
        self.tag_spans.resize(start + kept, [first_tag, self.tags.len()].map(|at| at as u32));
        Ok(kept + tags.len())
    }
}
