//! The reader of FastText's `.bin` files.

use std::collections::HashSet;
use std::ffi::CString;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::word2vec::*;

use super::Outcome;
use super::embedding::Embedding;
use super::support::*;
use super::text::MAX_WORD_BYTES;

const MAGIC: [u8; 4] = 793_712_314i32.to_le_bytes();

struct Model<'a> {
    size: usize,
    lengths: std::ops::RangeInclusive<usize>,
    buckets: usize,
    words: Vec<&'a [u8]>,
    inputs: Vec<f32>,
    /// The file as it should be saved.
    saved: Vec<u8>,
}

/// The input is a file.
pub fn check(input: &[u8]) -> Outcome {
    let (mut rng, file) = (settings_for(input), File::inflating_to(input));
    let loaded = Embedding::load(&file, LK_WORD2VEC_FASTTEXT);
    let Some((model, names)) = parse(input).and_then(|it| names(&it.words).map(|all| (it, all)))
    else {
        file.assert_refused(status_of(&loaded), LK_MALFORMED_FILE, Place::Anywhere);
        return Outcome::Refused;
    };
    let loaded = accepted(loaded);
    assert_eq!(loaded.words(), names);
    let vectors = (0..names.len()).flat_map(|word| model.vector(model.words[word], Some(word)));
    assert!(same_floats(loaded.vectors(), &Vec::from_iter(vectors)));

    let unknown = rng.choice(&names).unwrap().clone() + "é!";
    if !names.contains(&unknown) {
        let (text, mut vector) = (CString::new(&*unknown).unwrap(), vec![0.0; model.size]);
        let status =
            unsafe { lk_word2vec_text_vector(loaded.ptr, text.as_ptr(), vector.as_mut_ptr()) };
        if model.buckets == 0 || model.lengths.is_empty() {
            refusal(status, LK_INVALID_ARGUMENT);
        } else {
            assert_ok(status);
            assert!(same_floats(&vector, &model.vector(unknown.as_bytes(), None)));
        }
    }
    assert_ok(unsafe { lk_word2vec_save(loaded.ptr, file.ptr(), LK_WORD2VEC_FASTTEXT) });
    assert_eq!(file.content(), model.saved);
    loaded.check_uses(&mut rng);
    Outcome::Accepted
}

impl Model<'_> {
    fn vector(&self, word: &[u8], own_row: Option<usize>) -> Vec<f32> {
        let whole = [b"<", word, b">"].concat();
        let letters = Vec::from_iter(whole.chunk_by(|_, next| next & 0xC0 == 0x80));
        let mut rows = Vec::new();
        for start in (0..letters.len()).filter(|_| self.buckets > 0 && word != b"</s>") {
            for end in self.lengths.clone().map(|len| start + len) {
                if end <= letters.len() && end != 1 && start + 1 != letters.len() {
                    let bytes = letters[start..end].concat().into_iter();
                    let hash = bytes.fold(2_166_136_261u32, |hash, byte| {
                        (hash ^ byte as i8 as u32).wrapping_mul(16_777_619)
                    });
                    rows.push(self.words.len() + hash as usize % self.buckets);
                }
            }
        }
        let count = (rows.len() + own_row.iter().len()).max(1) as f32;
        let mean = |col| {
            let value = |row: usize| self.inputs[row * self.size + col];
            rows.iter().fold(own_row.map_or(0.0, value), |sum, &row| sum + value(row)) / count
        };
        (0..self.size).map(mean).collect()
    }
}

fn integer(bytes: &[u8], index: usize) -> i32 {
    i32::from_le_bytes(bytes.as_chunks().0[index])
}

fn parse(mut rest: &[u8]) -> Option<Model<'_>> {
    let is_newer = rest.starts_with(&MAGIC);
    if is_newer && !(11..=12).contains(&integer(rest.split_off(..8)?, 1)) {
        return None;
    }
    let header = rest.split_off(..76)?;
    let field = |index| usize::try_from(integer(header, index)).ok();
    let (size, loss, kind, buckets) = (field(0)?, field(6)?, field(7)?, field(8)?);
    let (min_n, max_n, words, labels) = (field(9)?, field(10)?, field(15)?, field(16)?);
    let is_valid = (1..=65_536).contains(&size)
        && (1..=4).contains(&loss)
        && (1..=2).contains(&kind)
        && max_n <= 255
        && words > 0
        && field(14)? == words + labels;
    if !is_valid || (is_newer && integer(rest.split_off(..8)?, 1) >= 0) {
        return None;
    }
    let mut saved = [&MAGIC[..], &12i32.to_le_bytes(), header, &[0xFF; 8]].concat();

    let mut entries = vec![];
    for number in 0..words + labels {
        let len = rest.iter().position(|&byte| byte == 0).filter(|&len| len <= MAX_WORD_BYTES)?;
        let entry =
            rest.split_off(..len + 10).filter(|it| it[len + 9] == u8::from(number >= words))?;
        entries.push(&entry[..len]);
        saved.extend(entry);
    }
    entries.truncate(words);

    let mut matrix = |rows: usize, flag_counts: bool| {
        let is_quantised = is_newer && rest.split_off(..1)? != [0] && flag_counts;
        let shape = [rows as u64, size as u64].map(u64::to_le_bytes).concat();
        let bytes = rest.split_off(..16 + 4 * rows * size).filter(|_| !is_quantised)?;
        saved.extend([&[0], bytes].concat());
        bytes.strip_prefix(&shape[..])
    };
    let (inputs, _) = (matrix(words + buckets, true)?, matrix(words, false)?);
    let inputs = inputs.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let lengths = min_n.max(1)..=max_n;
    rest.is_empty().then_some(Model { size, lengths, buckets, words: entries, inputs, saved })
}

/// The text of each word, unless two are the same or one is too long.
fn names(words: &[&[u8]]) -> Option<Vec<String>> {
    let mut names: Vec<String> = vec![];
    for (number, &word) in words.iter().enumerate() {
        let mut name = String::new();
        for chunk in word.utf8_chunks() {
            name += chunk.valid();
            name.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:x}")));
        }
        if name.as_bytes() != word && (words.contains(&name.as_bytes()) || names.contains(&name)) {
            name += &format!("#{number}");
        }
        names.push(name);
    }
    let good = names.iter().filter(|name| name.len() <= MAX_WORD_BYTES);
    (HashSet::<&String>::from_iter(good).len() == names.len()).then_some(names)
}
