//! The settings and sizes at the start of a `.bin` file.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::word2vec::ngrams::Ngrams;
use crate::word2vec::vectors::files::MAX_SIZE;
use crate::word2vec::vectors::subword_rows::MAX_N;

/// What a file starts with, unless it has the older form.
pub const MAGIC: [u8; 4] = 793_712_314i32.to_le_bytes();
/// They differ only for supervised models. The last is the one that is written.
pub const VERSIONS: RangeInclusive<i32> = 11..=12;

/// The fields as they lie in the file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Header {
    pub size: i32,
    pub window: i32,
    pub epochs: i32,
    pub min_count: i32,
    pub negative: i32,
    pub word_ngrams: i32,
    pub loss: i32,
    pub model: i32,
    pub bucket: i32,
    pub min_n: i32,
    pub max_n: i32,
    /// The words between two updates of the learning rate.
    pub rate_interval: i32,
    pub sample: f64,
    /// The words and the labels together.
    pub entries: i32,
    pub words: i32,
    pub labels: i32,
    pub corpus_words: i64,
}

impl Header {
    pub const HIERARCHICAL_SOFTMAX: i32 = 1;
    pub const NEGATIVE_SAMPLING: i32 = 2;
    const ONE_VERSUS_ALL: i32 = 4;

    pub const CBOW: i32 = 1;
    pub const SKIP_GRAM: i32 = 2;
    pub const SUPERVISED: i32 = 3;

    /// Says which field is out of range, if any is. The other methods need a valid header.
    pub fn check(self) -> Result<(), String> {
        let Self { size, loss, model, bucket, min_n, max_n, entries, words, labels, .. } = self;
        let fields = [
            ("the size of a vector", size, 1..=MAX_SIZE as i32),
            ("the kind of loss", loss, Self::HIERARCHICAL_SOFTMAX..=Self::ONE_VERSUS_ALL),
            ("the kind of model", model, Self::CBOW..=Self::SUPERVISED),
            ("the number of buckets", bucket, 0..=i32::MAX),
            ("min_n", min_n, 0..=i32::MAX),
            ("max_n", max_n, 0..=MAX_N as i32),
            ("the number of words", words, i32::from(model != Self::SUPERVISED)..=i32::MAX),
            ("the number of labels", labels, 0..=i32::MAX),
        ];
        for (name, value, range) in fields {
            if !range.contains(&value) {
                let (least, most) = range.into_inner();
                return Err(format!("{name} is {value}, which is outside {least} to {most}"));
            }
        }
        if words.checked_add(labels) != Some(entries) {
            return Err(format!("{words} words and {labels} labels are not {entries} entries"));
        }
        Ok(())
    }

    pub fn ngrams(self) -> Ngrams {
        Ngrams { min_n: self.min_n as u32, max_n: self.max_n as u32, buckets: self.bucket as u32 }
    }

    /// The rows and columns of the input matrix.
    pub fn input_shape(self) -> [i64; 2] {
        [i64::from(self.words) + i64::from(self.bucket), self.size.into()]
    }

    /// Those of the output matrix.
    pub fn output_shape(self) -> [i64; 2] {
        [self.words.into(), self.size.into()]
    }
}
