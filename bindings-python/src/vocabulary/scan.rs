//! The pass that counts the words of a corpus.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::counts::{Counted, Counts};
use super::object_counts::ObjectCounts;
use super::pause;
use super::tags::Tags;
use super::text_counts::TextCounts;
use crate::readers::{Failure, Sentences, Source};
use crate::shutdown::ShutdownGuard;

/// The words of text that are looked up at once, and those between two looks for Ctrl-C.
const BATCH_WORDS: usize = 1 << 11;
const STRETCH_WORDS: usize = 1 << 21;

/// How to scan. It is `lanekit.gensim._vocab.scan.Rules`, which describes the fields.
#[derive(FromPyObject)]
pub struct Rules<'py> {
    progress_per: usize,
    most_words: usize,
    keeps: Option<Bound<'py, PyAny>>,
    on_progress: Bound<'py, PyAny>,
    on_prune: Bound<'py, PyAny>,
}

/// How far a scan has come.
#[derive(Default)]
struct Totals {
    words: usize,
    sentences: usize,
    prunings: u64,
}

impl<'py> Rules<'py> {
    /// Drops the rare words if too many are held. Each time, a word needs a count of one more.
    fn prune(&self, table: &mut impl Counts<'py>, totals: &mut Totals) -> PyResult<()> {
        let (py, before) = (self.on_prune.py(), table.len());
        if before <= self.most_words {
            return Ok(());
        }
        totals.prunings += 1;
        let least = totals.prunings;
        let stays = |(number, count): (usize, u64)| match &self.keeps {
            Some(keeps) => keeps.call1((table.word(py, number), count, least))?.is_truthy(),
            None => Ok(count >= least),
        };
        let keeps = table.counts().enumerate().map(stays).collect::<PyResult<Vec<_>>>()?;
        table.retain(&keeps)?;
        self.on_prune.call1((least, before, table.len())).map(drop)
    }

    fn is_due(&self, totals: &Totals) -> bool {
        totals.sentences.is_multiple_of(self.progress_per)
    }

    fn report(&self, totals: &Totals, distinct: usize, named_tags: usize) -> PyResult<()> {
        self.on_progress.call1((totals.sentences, totals.words, distinct, named_tags)).map(drop)
    }
}

/// Counts the words of an iterable of sentences, or with `tagged` of documents. It returns the
/// counts, the numbers of words and sentences, and the tags.
#[pyfunction]
pub fn scan_objects<'py>(
    corpus: &Bound<'py, PyAny>,
    tagged: bool,
    rules: Rules<'py>,
) -> PyResult<(Counted<'py>, (usize, usize), Tags<'py>)> {
    let _guard = ShutdownGuard::new();
    let py = corpus.py();
    let (mut table, mut tags, mut totals) =
        (ObjectCounts::new(py), Tags::new(py)?, Totals::default());
    for item in corpus.try_iter()? {
        let item = item?;
        let sentence = if tagged { item.getattr(intern!(py, "words"))? } else { item.clone() };
        if rules.is_due(&totals) {
            table.flush()?;
            rules.report(&totals, table.len(), tags.named())?;
        }
        match sentence.cast_exact::<PyList>() {
            Ok(list) => list.iter().try_for_each(|word| table.add(word))?,
            Err(_) => sentence.try_iter()?.try_for_each(|word| table.add(word?))?,
        }
        let words = sentence.len()?;
        if tagged {
            for tag in item.getattr(intern!(py, "tags"))?.try_iter()? {
                tags.add(tag?, words as u64)?;
            }
        }
        totals.words += words;
        totals.sentences += 1;
        if table.most_len() > rules.most_words {
            table.flush()?;
            rules.prune(&mut table, &mut totals)?;
        }
        pause(py, totals.sentences)?;
    }
    table.flush()?;
    Ok((table.finish(py)?, (totals.words, totals.sentences), tags))
}

/// Counts the words of a reader's files without the GIL. It returns the counts, and the numbers of
/// words and sentences.
#[pyfunction]
pub fn scan_text<'py>(
    py: Python<'py>,
    source: Source,
    rules: Rules<'py>,
) -> PyResult<(Counted<'py>, (usize, usize))> {
    let _guard = ShutdownGuard::new();
    let (mut sentences, mut table) = (Sentences::new(source), TextCounts::new());
    let (mut totals, Rules { progress_per, most_words, .. }) = (Totals::default(), &rules);
    loop {
        let next = py.detach(|| sentences.peek(0));
        sentences.announce_files(py)?;
        if next?.is_none() {
            break;
        }
        if rules.is_due(&totals) {
            rules.report(&totals, table.len(), 0)?;
        }
        let until = (totals.sentences + 1).next_multiple_of(*progress_per);
        py.detach(|| count_stretch(&mut sentences, &mut table, &mut totals, until, *most_words))?;
        py.check_signals()?;
        rules.prune(&mut table, &mut totals)?;
    }
    Ok((table.finish(py)?, (totals.words, totals.sentences)))
}

/// Counts at least one sentence. It stops before sentence `until`, after one that leaves more than
/// `most_words` distinct words, or after about [`STRETCH_WORDS`].
fn count_stretch(
    sentences: &mut Sentences,
    table: &mut TextCounts,
    totals: &mut Totals,
    until: usize,
    most_words: usize,
) -> Result<(), Failure> {
    let start = totals.words;
    loop {
        let (mut count, mut words) = (0, 0);
        // Only the last sentence of a batch can leave the table past its limit.
        while (count == 0 || (words < BATCH_WORDS && table.len() + words <= most_words))
            && totals.sentences + count < until
            && let Some(len) = sentences.peek(count)?
        {
            (count, words) = (count + 1, words + len);
        }
        let (text, batch) = sentences.advance(count);
        table.add(text.words(batch))?;
        totals.words += words;
        totals.sentences += count;
        if count == 0 || table.len() > most_words || totals.words - start > STRETCH_WORDS {
            return Ok(());
        }
    }
}
