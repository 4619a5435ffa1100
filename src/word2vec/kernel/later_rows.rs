//! Finds the rows that the next positions of a text will need.

use super::model::Model;
use super::prefetch::PrefetchQueue;
use crate::isa::prefetch;
use crate::view::Span;

/// How many positions ahead rows are queued. The speed is the same from 1 to 5.
pub const LATER: usize = 2;

/// Queues the rows that will first be needed a few positions from now. `words` starts at the
/// current position.
#[inline(always)]
pub fn queue_later_rows(model: &Model, words: &[u32], queue: &mut PrefetchQueue) {
    /// Only the last nodes of a path are queued. Those nearer to the root are shared by many words,
    /// and so are in the cache already.
    const DEEP_NODES: usize = 8;
    // The input row of the word that will enter the window then. The queue's rows are as long as an
    // input, so those that are only a slice of one stay out.
    if model.can_reduce_windows()
        && let Some(&entering) = words.get(LATER + model.window as usize)
    {
        queue.push(model.inputs, &[entering]);
    }
    let Some(&[word, next, after]) = words.get(LATER..LATER + 3) else { return };
    if let Some(sampling) = &model.negative {
        queue.push(sampling.outputs, &[word]);
    }
    if let Some(tree) = &model.tree {
        let nodes = tree.path(word).rows;
        queue.push(tree.outputs, &nodes[nodes.len().saturating_sub(DEEP_NODES)..]);
        // Queueing those nodes reads the word's path, and finding the path reads its offset. So
        // prefetch the path one position earlier, and the offset two.
        let path = tree.path(next);
        Span::from(path.rows).prefetch_ends();
        Span::from(path.bits).prefetch_ends();
        prefetch::<1>(&tree.offsets[after as usize]);
    }
}
