//! The libffm text format: a line per example, `label field:feature:value ...`.

use std::mem;
use std::path::Path;

use super::examples::{FfmExamples, FfmLabelled, is_label};
use crate::runtime::text::{TextFile, Token};
use crate::runtime::{Error, Result, TryGrow, try_copy};

/// Examples that were read from a file, with their labels if it has any.
#[derive(Debug)]
pub struct FfmData {
    offsets: Vec<usize>,
    fields: Vec<u32>,
    features: Vec<u32>,
    values: Vec<f32>,
    labels: Vec<f32>,
}

impl FfmData {
    /// Reads a libffm file. A label is 1, or else 0 or -1, which become 0. Either every line has
    /// one or none has.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(path, None, |_, _| Ok(()), || Ok(()))
    }

    /// [`Self::read`], which also calls `add_entry` with each entry's field and feature, and
    /// `count` after each example. `labelled` says whether the lines have labels. If it is `None`,
    /// the first line decides.
    pub(super) fn read_with(
        path: &Path,
        mut labelled: Option<bool>,
        mut add_entry: impl FnMut(u32, u32) -> Result<()>,
        mut count: impl FnMut() -> Result<()>,
    ) -> Result<Self> {
        let mut data = Self {
            offsets: try_copy(&[0])?,
            fields: vec![],
            features: vec![],
            values: vec![],
            labels: vec![],
        };
        let mut starts_line = true;
        crate::runtime::text::tokens(TextFile::open(path)?.with_commas(), |token, line| {
            let malformed = |word: &str, rule| {
                Error::malformed_line(path, line, format_args!("`{word:.60}` is not {rule}"))
            };
            let is_first = mem::replace(&mut starts_line, token == Token::EndOfLine);
            match token {
                Token::Word(word) if is_first && *labelled.get_or_insert(!word.contains(':')) => {
                    let label = word.parse().ok().filter(|&label| is_label(label));
                    let label = label.ok_or_else(|| malformed(word, "a label: 0, 1, -1 or +1"))?;
                    data.labels.try_push(if label > 0.0 { 1.0 } else { 0.0 })
                }
                Token::Word(word) => {
                    let (field, feature, value) =
                        entry(word).map_err(|rule| malformed(word, rule))?;
                    add_entry(field, feature).map_err(|error| {
                        error.within(format_args!("{}, line {line}: `{word:.60}`", path.display()))
                    })?;
                    data.fields.try_push(field)?;
                    data.features.try_push(feature)?;
                    data.values.try_push(value)
                }
                Token::EndOfLine => count().and_then(|()| data.offsets.try_push(data.values.len())),
            }
        })?;
        if data.examples().count() == 0 {
            return Err(Error::malformed(path, "the file holds no example"));
        }
        Ok(data)
    }

    /// The examples, in the order of the file.
    pub fn examples(&self) -> FfmExamples<'_> {
        let Self { offsets, fields, features, values, .. } = self;
        FfmExamples { offsets, fields, features, values }
    }

    /// The examples with their labels, 0 or 1. A file without labels gives none, and fitting then
    /// refuses them.
    pub fn labelled(&self) -> FfmLabelled<'_> {
        FfmLabelled { examples: self.examples(), labels: &self.labels, weights: None }
    }
}

/// Parses `field:feature:value`, or says what the word should have been.
fn entry(word: &str) -> std::result::Result<(u32, u32, f32), &'static str> {
    const INDICES: &str = "an entry whose field and feature are integers from 0 to 4294967295";
    let parts = word.split_once(':').and_then(|(field, rest)| Some((field, rest.split_once(':')?)));
    let (field, (feature, value)) = parts.ok_or("an entry of the form field:feature:value")?;
    let value = value.parse().ok().filter(|value: &f32| value.is_finite());
    let value = value.ok_or("an entry whose value is a finite number, such as 0.5")?;
    Ok((field.parse().or(Err(INDICES))?, feature.parse().or(Err(INDICES))?, value))
}
