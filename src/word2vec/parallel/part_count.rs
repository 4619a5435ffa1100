//! Chooses the number of parts, from the data alone.

use super::batch::Batch;
use super::parts::{MAX_PARTS, weight};
use crate::runtime::{Result, TryGrow};
use crate::word2vec::kernel::{Architecture, Family, Model, NegativeSampling};

/// The fewest words of a part.
const MIN_WORDS: usize = 256;
/// A word may make up at most this much of an average part: of its targets, and of its negatives.
const MAX_SHARE: f64 = 0.5;

/// With more negatives, CBOW's gradients are so large that holding back even a few overshoots.
const MAX_CBOW_DRAWS: usize = 50;

/// The grids of FastText and Doc2Vec hold little text, so more parts would make their blocks tiny.
const MAX_PARTS_OF_SMALL_GRID: usize = 16;

/// The most parts that a model allows. It is a power of two.
pub fn most_parts(model: Model) -> usize {
    let Some(NegativeSampling { cumulative, draws, .. }) = model.negative else { return 1 };
    let is_cbow = !matches!(model.architecture, Architecture::SkipGram { .. });
    if model.tree.is_some() || draws == 0 || (is_cbow && draws > MAX_CBOW_DRAWS) {
        return 1;
    }
    let heaviest = (0..cumulative.len()).map(|word| weight(cumulative, word)).max().unwrap_or(0);
    let total = cumulative.last().copied().unwrap_or(0);
    let by_words = 1 << (cumulative.len() / MIN_WORDS).max(1).ilog2();
    let has_small_grids = !is_cbow && !matches!(model.family, Family::Word2Vec);
    let by_grids = if has_small_grids { MAX_PARTS_OF_SMALL_GRID } else { MAX_PARTS };
    parts_for_share(heaviest.into(), total.into()).min(by_words).min(by_grids)
}

/// The most parts, a power of two, if one word has `greatest` of a `total`.
fn parts_for_share(greatest: u64, total: u64) -> usize {
    let parts = MAX_SHARE * total as f64 / greatest as f64;
    1 << (parts as usize).clamp(1, MAX_PARTS).ilog2()
}

/// The most parts that the text of some batches allows, judged by a sample of its pairs.
pub fn parts_for_text(model: &Model, batches: &[Batch]) -> Result<usize> {
    const SAMPLE: usize = 8192;
    let (mut targets, mut tags, mut with_itself) = (Vec::new(), Vec::new(), 0);
    targets.make_room(SAMPLE + batches.len())?;
    // In skip-gram's grid, a tag that makes up much of the inputs would be trained on one part of the
    // targets after another, for long each time.
    let is_skip_gram = matches!(model.architecture, Architecture::SkipGram { .. });
    for batch in batches {
        let (windows, mut random) = (batch.windows(), fastrand::Rng::with_seed(!batch.seed));
        let mut below = |end: usize| random.u64(..end as u64) as usize;
        for _ in 0..SAMPLE.div_ceil(batches.len()).min(batch.kept()) {
            let position = below(batch.kept());
            let (target, context) = (windows.words[position], windows.context(position, false));
            targets.push(target);
            if let own @ [_, ..] = windows.tags(position)
                && is_skip_gram
            {
                tags.try_push(own[below(own.len())])?;
            }
            with_itself +=
                usize::from(context.len() > 0 && context.word(below(context.len())) == target);
        }
    }
    // Where words repeat so much that they mostly predict themselves, each would meet the negatives
    // of its own part alone. That gives worse vectors.
    if 2 * with_itself > targets.len() {
        return Ok(1);
    }
    let by_tags = if tags.is_empty() { MAX_PARTS } else { parts_for_sample(&mut tags) };
    Ok(parts_for_sample(&mut targets).min(by_tags))
}

/// [`parts_for_share`] for the commonest row of a sample.
fn parts_for_sample(rows: &mut [u32]) -> usize {
    rows.sort_unstable();
    let greatest = rows.chunk_by(u32::eq).map(<[u32]>::len).max().unwrap_or(0);
    parts_for_share(greatest as u64, rows.len() as u64)
}
