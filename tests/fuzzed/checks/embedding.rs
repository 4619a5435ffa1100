//! Word vectors of the library's, and what must hold for any.

use std::ffi::{CStr, CString};

use lanekit::ffi::lanekit::*;
use lanekit::ffi::word2vec::*;

use super::support::*;

pub const FORMATS: [LkWord2VecFormat; 3] =
    [LK_WORD2VEC_TEXT, LK_WORD2VEC_BINARY, LK_WORD2VEC_HEADERLESS];

pub type Embedding = Handle<LkWord2Vec>;

impl Embedding {
    pub(super) fn load(file: &File, format: LkWord2VecFormat) -> Result<Self, LkStatus> {
        Self::new(lk_word2vec_free, |model| unsafe { lk_word2vec_load(file.ptr(), format, model) })
    }

    pub(super) fn words(&self) -> Vec<&str> {
        let word = |number| unsafe { CStr::from_ptr(lk_word2vec_word(self.ptr, number)) };
        (0..self.count() as u32).map(|number| word(number).to_str().unwrap()).collect()
    }

    pub(super) fn vectors(&self) -> &[f32] {
        let len = self.count() * unsafe { lk_word2vec_vector_size(self.ptr) };
        unsafe { std::slice::from_raw_parts(lk_word2vec_vectors(self.ptr), len) }
    }

    fn count(&self) -> usize {
        unsafe { lk_word2vec_word_count(self.ptr) }
    }

    /// Asks about one word, and saves in one format.
    pub(super) fn check_uses(&self, rng: &mut fastrand::Rng) {
        let (number, mut found) = (rng.usize(..self.count()), u32::MAX);
        let word = CString::new(self.words()[number]).unwrap();
        assert_ok(unsafe { lk_word2vec_find(self.ptr, word.as_ptr(), &mut found) });
        assert_eq!(found as usize, number);
        self.check_nearest(number, rng.usize(..5));
        self.check_saving(rng.choice(FORMATS).unwrap());
    }

    fn check_nearest(&self, word: usize, capacity: usize) {
        let (mut nearest, mut found) = (vec![LkWord2VecNeighbour::default(); capacity], usize::MAX);
        assert_ok(unsafe {
            lk_word2vec_nearest(self.ptr, word as u32, nearest.as_mut_ptr(), capacity, &mut found)
        });

        let size = self.vectors().len() / self.count();
        let rows = Vec::from_iter(self.vectors().chunks(size));
        let cosines = Vec::from_iter(rows.iter().map(|row| cosine(rows[word], row)));
        let others = cosines.iter().enumerate().filter(|(at, it)| *at != word && !it.is_nan());
        let mut best = Vec::from_iter(others.map(|(_, cosine)| cosine));
        best.sort_by(|a, b| b.total_cmp(a));
        assert_eq!(found, capacity.min(best.len()));
        for (near, best) in nearest[..found].iter().zip(best) {
            assert_ne!(near.word as usize, word);
            for want in [cosines[near.word as usize], *best] {
                let error = (f64::from(near.similarity) - want).abs();
                assert!(error <= (size + 4) as f64 * U, "{near:?}, not {want}");
            }
        }
    }

    fn check_saving(&self, format: LkWord2VecFormat) {
        let (file, words) = (File::new(b"old"), self.words());
        let status = unsafe { lk_word2vec_save(self.ptr, file.ptr(), format) };
        let unclear_start = words[0].contains(['\u{feff}', '\t']);
        let may_be_refused = words.iter().any(|word| word.contains([' ', '\n', '\r']))
            || (format == LK_WORD2VEC_HEADERLESS && unclear_start);
        if may_be_refused && status != LK_OK {
            let message = refusal(status, LK_INVALID_ARGUMENT);
            assert!(message.contains("the word \""), "{message}");
            assert_eq!(file.content(), b"old");
        } else {
            assert_ok(status);
            let loaded = accepted(Self::load(&file, format));
            assert_eq!(loaded.words(), words);
            assert!(same_floats(loaded.vectors(), self.vectors()));
        }
    }
}

/// NaN unless both are finite, and else 0 if either is all zeros.
fn cosine(a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| -> f64 {
        a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
    };
    let norms = dot(a, a).sqrt() * dot(b, b).sqrt();
    if norms == 0.0 { 0.0 } else { dot(a, b) / norms }
}
