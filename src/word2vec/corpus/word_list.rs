//! Many words in one allocation.

use crate::runtime::{Result, TryGrow};

/// Words, in the order in which they were pushed.
#[derive(Default, Hash)]
pub struct WordList {
    text: String,
    /// Where each word ends in `text`.
    ends: Vec<usize>,
}

impl WordList {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of all words together.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn push(&mut self, word: &str) -> Result<()> {
        self.text.make_room(word.len())?;
        self.ends.try_push(self.text.len() + word.len()).map(|()| self.text.push_str(word))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.ends.iter().scan(0, |start, &end| Some(&self.text[std::mem::replace(start, end)..end]))
    }
}
