//! The rules that a caller's model and sentences must meet.

use std::fmt::{self, Display};

use super::family::Family;
use super::model::{Model, Tree};
use super::negatives::NegativeSampling;
use super::windows::Sentences;
use crate::runtime::{Result, require, require_rising};

/// What the caller calls each argument, for messages. A name that ends in `[]` gets the index of
/// the bad element between its brackets.
#[derive(Clone, Copy)]
pub struct Names {
    /// The number of words, as it reads after "be below".
    pub word_count: &'static str,
    /// An element of [`Sentences::tokens`].
    pub token: &'static str,
    /// Text to add to the refusal of a token.
    pub token_hint: &'static str,
    /// The setting that switches hierarchical softmax on.
    pub has_tree: &'static str,
    /// An element of [`Tree::offsets`].
    pub path_offset: &'static str,
    /// An element of [`Tree::nodes`].
    pub path_node: &'static str,
    /// An element of [`NegativeSampling::cumulative`].
    pub cumulative: &'static str,
    /// The length of [`NegativeSampling::cumulative`].
    pub cumulative_len: &'static str,
    /// The length of [`Model::locks`].
    pub locks_len: &'static str,
}

/// One of the [`Names`], with the index of an element.
struct Element(&'static str, usize);

impl Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0.strip_suffix("[]") {
            Some(array) => write!(formatter, "{array}[{}]", self.1),
            None => formatter.write_str(self.0),
        }
    }
}

impl Model<'_> {
    /// Refuses a model that cannot be trained, whatever the sentences are.
    pub fn validate(&self, names: &Names) -> Result<()> {
        if !matches!(self.family, Family::Doc2Vec(_)) {
            window(self.window)?;
        }
        locks(self.locks, names)?;
        let Some(sampling) = &self.negative else { return Ok(()) };
        let (len, words) = (sampling.cumulative.len(), self.word_count());
        require!(
            len <= words,
            names.cumulative_len,
            len,
            "be at most {}, {words}",
            names.word_count
        );
        negative_sampling(sampling, names)
    }
}

pub fn window(window: u32) -> Result<()> {
    require!(window >= 1, "window", window, "be at least 1");
    Ok(())
}

#[inline(always)]
pub fn locks(locks: &[f32], names: &Names) -> Result<()> {
    require!(!locks.is_empty(), names.locks_len, 0, "be at least 1");
    Ok(())
}

/// Refuses a table from which nothing can be drawn, unless no draw is asked for.
#[inline(always)]
pub fn negative_sampling(sampling: &NegativeSampling, names: &Names) -> Result<()> {
    let (table, len) = (sampling.cumulative, sampling.cumulative.len());
    if sampling.draws > 0 {
        require!(len >= 1, names.cumulative_len, len, "be at least 1");
        require!(table[len - 1] != 0, Element(names.cumulative, len - 1), 0, "be at least 1");
    }
    Ok(())
}

/// Refuses offsets that fall or leave the tokens, and a token that is not below `words`.
pub fn sentences(sentences: Sentences, words: usize, names: &Names) -> Result<()> {
    let ([first, last], len) = (require_rising(sentences.offsets)?, sentences.tokens.len());
    require!(
        last <= len as u64,
        Element("offsets[]", sentences.offsets.len() - 1),
        last,
        "be at most the number of tokens, {len}"
    );
    for (index, &token) in (first as usize..).zip(sentences.all()) {
        require!(
            i64::from(token) < words as i64,
            Element(names.token, index),
            token,
            "be below {}, {words}{}",
            names.word_count,
            names.token_hint
        );
    }
    Ok(())
}

/// Checks the paths of some valid tokens. Checking those of all words would take longer than a
/// short batch does.
pub fn paths(tree: Tree, tokens: &[i32], names: &Names) -> Result<()> {
    let (words, last) = (tree.outputs.rows(), tree.nodes.len() as u64);
    for word in tokens.iter().filter_map(|&token| usize::try_from(token).ok()) {
        let (start, end) = (tree.offsets[word], tree.offsets[word + 1]);
        require!(
            (start..=last).contains(&end),
            Element(names.path_offset, word + 1),
            end,
            "lie in {start} to {last}"
        );
        for (index, &node) in (start as usize..).zip(&tree.nodes[start as usize..end as usize]) {
            require!(
                (node as usize) < words,
                Element(names.path_node, index),
                node,
                "be below {}, {words}",
                names.word_count
            );
        }
    }
    Ok(())
}

/// Refuses a reduction that would leave no window.
pub fn reduced_windows(reductions: &[u32], window: u32) -> Result<()> {
    for (index, &reduction) in reductions.iter().enumerate() {
        require!(
            reduction < window,
            Element("reduced_windows[]", index),
            reduction,
            "be below `window`, {window}"
        );
    }
    Ok(())
}
