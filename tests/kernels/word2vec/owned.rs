//! The owner of a model handle.

use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;

use lanekit::ffi::lanekit::LkStatus;
use lanekit::ffi::word2vec::*;

use crate::support::{Array, Placement, TextFile, assert_ok, bits, default_options};

pub fn defaults() -> LkWord2VecOptions {
    default_options(lk_word2vec_options_init)
}

/// Options under which every word of a tiny corpus is trained, at little cost.
pub fn quick() -> LkWord2VecOptions {
    LkWord2VecOptions { vector_size: 5, min_count: 1, sample: 0.0, epochs: 2, ..defaults() }
}

pub struct Embedding(pub *mut LkWord2Vec);

// Many threads may read one model.
unsafe impl Sync for Embedding {}

impl Embedding {
    /// The status of `lk_word2vec_new`, and what it stored.
    pub fn try_new(options: *const LkWord2VecOptions, corpus: *const c_char) -> (LkStatus, Self) {
        let mut model = null_mut();
        (unsafe { lk_word2vec_new(options, corpus, &mut model) }, Self(model))
    }

    pub fn new(options: *const LkWord2VecOptions, corpus: &TextFile) -> Self {
        let (status, embedding) = Self::try_new(options, corpus.ptr());
        assert_ok(status);
        embedding
    }

    pub fn trained(options: *const LkWord2VecOptions, corpus: &TextFile) -> Self {
        let embedding = Self::new(options, corpus);
        assert_ok(embedding.train(corpus.ptr()));
        embedding
    }

    pub fn train(&self, corpus: *const c_char) -> LkStatus {
        unsafe { lk_word2vec_train(self.0, corpus) }
    }

    pub fn words(&self) -> Vec<String> {
        let text = |word| unsafe { CStr::from_ptr(lk_word2vec_word(self.0, word)) };
        let count = unsafe { lk_word2vec_word_count(self.0) } as u32;
        (0..count).map(|word| text(word).to_str().unwrap().to_owned()).collect()
    }

    pub fn vectors(&self) -> Vec<Vec<f32>> {
        unsafe {
            let (count, size) = (lk_word2vec_word_count(self.0), lk_word2vec_vector_size(self.0));
            let all = std::slice::from_raw_parts(lk_word2vec_vectors(self.0), count * size);
            all.chunks(size).map(<[f32]>::to_vec).collect()
        }
    }

    /// The words and the bits of their vectors.
    pub fn content(&self) -> (Vec<String>, Vec<u32>) {
        (self.words(), bits(&self.vectors().concat()))
    }

    pub fn find(&self, text: &str) -> u32 {
        let (text, mut word) = (CString::new(text).unwrap(), u32::MAX);
        assert_ok(unsafe { lk_word2vec_find(self.0, text.as_ptr(), &mut word) });
        word
    }

    /// The number and the similarity of each neighbour.
    pub fn nearest(&self, word: u32, capacity: usize) -> Vec<(u32, f32)> {
        let (room, mut found) = (Array::new(vec![[0u32; 2]; capacity], Placement::End), usize::MAX);
        let neighbours = room.ptr().cast();
        assert_ok(unsafe { lk_word2vec_nearest(self.0, word, neighbours, capacity, &mut found) });
        room[..found].iter().map(|&[word, similarity]| (word, f32::from_bits(similarity))).collect()
    }
}

impl Drop for Embedding {
    fn drop(&mut self) {
        unsafe { lk_word2vec_free(self.0) }
    }
}
