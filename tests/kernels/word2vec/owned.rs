//! The owner of a model handle.

use std::ffi::{CStr, CString, c_char};
use std::iter::zip;
use std::path::Path;
use std::ptr::null_mut;

use lanekit::ffi::lanekit::{LK_INVALID_ARGUMENT, LK_OK, LkStatus};
use lanekit::ffi::word2vec::*;

use crate::support::{
    Array, Placement, TextFile, assert_ok, assert_refused, bits, c_path, default_options,
};

pub fn defaults() -> LkWord2VecOptions {
    default_options(lk_word2vec_options_init)
}

/// Options under which every word of a tiny corpus is trained, at little cost.
pub fn quick() -> LkWord2VecOptions {
    LkWord2VecOptions { vector_size: 5, min_count: 1, sample: 0.0, epochs: 2, ..defaults() }
}

/// The same with n-grams, many of which share a bucket.
pub fn with_ngrams() -> LkWord2VecOptions {
    LkWord2VecOptions { max_n: 6, bucket: 500, ..quick() }
}

/// The formats that hold vectors alone.
pub const FORMATS: [LkWord2VecFormat; 3] =
    [LK_WORD2VEC_TEXT, LK_WORD2VEC_BINARY, LK_WORD2VEC_HEADERLESS];

/// The number and the similarity of each neighbour.
pub type Neighbours = Vec<(u32, f32)>;

/// A binary vector file, in which `values` are divided among `words`.
pub fn binary_file(words: &[impl AsRef<[u8]>], values: &[f32]) -> Vec<u8> {
    let size = values.len() / words.len();
    let mut file = format!("{} {size}\n", words.len()).into_bytes();
    for (word, vector) in zip(words, values.chunks(size)) {
        file.extend([word.as_ref(), b" "].concat());
        file.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
    }
    file
}

/// The words `w0`, `w1` and so on.
pub fn numbered_words(count: usize) -> Vec<String> {
    (0..count).map(|word| format!("w{word}")).collect()
}

pub struct Embedding(pub *mut LkWord2Vec);

// Many threads may read one model.
unsafe impl Sync for Embedding {}

impl Embedding {
    /// The status of `create`, and what it stored, which is a model only if it succeeded.
    pub fn try_with(create: impl FnOnce(*mut *mut LkWord2Vec) -> LkStatus) -> (LkStatus, Self) {
        let mut model = null_mut();
        let status = create(&mut model);
        assert_eq!(model.is_null(), status != LK_OK);
        (status, Self(model))
    }

    #[track_caller]
    pub fn accepted((status, embedding): (LkStatus, Self)) -> Self {
        assert_ok(status);
        embedding
    }

    pub fn try_new(options: *const LkWord2VecOptions, corpus: *const c_char) -> (LkStatus, Self) {
        Self::try_with(|model| unsafe { lk_word2vec_new(options, corpus, model) })
    }

    pub fn new(options: *const LkWord2VecOptions, corpus: &TextFile) -> Self {
        Self::accepted(Self::try_new(options, corpus.ptr()))
    }

    pub fn try_load(path: *const c_char, format: LkWord2VecFormat) -> (LkStatus, Self) {
        Self::try_with(|model| unsafe { lk_word2vec_load(path, format, model) })
    }

    #[track_caller]
    pub fn load(content: impl AsRef<[u8]>, format: LkWord2VecFormat) -> Self {
        Self::accepted(Self::try_load(TextFile::new(content).ptr(), format))
    }

    /// A model in which `values` are divided among `words`.
    #[track_caller]
    pub fn of(words: &[impl AsRef<[u8]>], values: &[f32]) -> Self {
        Self::load(binary_file(words, values), LK_WORD2VEC_BINARY)
    }

    pub fn save(&self, path: impl AsRef<Path>, format: LkWord2VecFormat) -> LkStatus {
        unsafe { lk_word2vec_save(self.0, c_path(path).as_ptr(), format) }
    }

    /// The content of a saved file.
    #[track_caller]
    pub fn saved(&self, format: LkWord2VecFormat) -> Vec<u8> {
        let file = TextFile::new("");
        assert_ok(self.save(file.path(), format));
        std::fs::read(file.path()).unwrap()
    }

    /// The loss of each epoch that the latest training finished.
    pub fn losses(&self) -> Vec<f64> {
        let losses = Vec::from_iter((0..).map_while(|epoch| {
            let mut loss = f64::NAN;
            (unsafe { lk_word2vec_loss(self.0, epoch, &mut loss) } == LK_OK).then_some(loss)
        }));
        assert_refused(LK_INVALID_ARGUMENT, "`epoch`");
        assert_eq!(unsafe { lk_word2vec_epoch_count(self.0) } as usize, losses.len());
        losses
    }

    pub fn is_finite(&self) -> bool {
        self.vectors().concat().iter().all(|value| value.is_finite())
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

    pub fn bucket_count(&self) -> usize {
        unsafe { lk_word2vec_bucket_count(self.0) }
    }

    pub fn text_vector(&self, text: &str) -> Vec<f32> {
        let (text, size) =
            (CString::new(text).unwrap(), unsafe { lk_word2vec_vector_size(self.0) });
        let vector = Array::new(vec![f32::NAN; size], Placement::End);
        assert_ok(unsafe { lk_word2vec_text_vector(self.0, text.as_ptr(), vector.ptr()) });
        vector.to_vec()
    }

    pub fn nearest_to_text(&self, text: &str, capacity: usize) -> Neighbours {
        let text = CString::new(text).unwrap();
        search(capacity, |room, found| unsafe {
            lk_word2vec_nearest_to_text(self.0, text.as_ptr(), room, capacity, found)
        })
    }

    pub fn nearest(&self, word: u32, capacity: usize) -> Neighbours {
        search(capacity, |room, found| unsafe {
            lk_word2vec_nearest(self.0, word, room, capacity, found)
        })
    }

    pub fn analogy(&self, [a, b, c]: [u32; 3], capacity: usize) -> Neighbours {
        search(capacity, |room, found| unsafe {
            lk_word2vec_analogy(self.0, a, b, c, room, capacity, found)
        })
    }

    pub fn nearest_to_vector(&self, vector: &[f32], capacity: usize) -> Neighbours {
        let vector = Array::new(vector.to_vec(), Placement::End);
        search(capacity, |room, found| unsafe {
            lk_word2vec_nearest_to_vector(self.0, vector.ptr(), room, capacity, found)
        })
    }
}

fn search(
    capacity: usize,
    query: impl FnOnce(*mut LkWord2VecNeighbour, *mut usize) -> LkStatus,
) -> Neighbours {
    let (room, mut found) = (Array::new(vec![[0u32; 2]; capacity], Placement::End), usize::MAX);
    assert_ok(query(room.ptr().cast(), &mut found));
    room[..found].iter().map(|&[word, similarity]| (word, f32::from_bits(similarity))).collect()
}

impl Drop for Embedding {
    fn drop(&mut self) {
        unsafe { lk_word2vec_free(self.0) }
    }
}
