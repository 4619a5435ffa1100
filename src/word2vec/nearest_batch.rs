//! A model's answers to many queries in one call.

use super::model::Word2Vec;
use super::vectors::{Neighbour, Word2VecQueries};
use crate::runtime::{Result, TryGrow, try_copy, try_zeroed};

impl Word2Vec {
    /// For each query, what [`Self::nearest`], [`Self::analogy`] or [`Self::nearest_to_vector`]
    /// gives, bit for bit. It is several times faster, and uses the library's threads.
    pub fn nearest_batch(
        &self,
        queries: Word2VecQueries,
        count: usize,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let (rows, capacity) = (queries.count(self.vector_size()), count.min(self.word_count()));
        let mut neighbours = try_zeroed(rows.saturating_mul(capacity))?;
        let mut found = try_zeroed(rows)?;
        self.space().nearest_batch(queries, capacity, &mut neighbours, &mut found)?;
        let mut answers = Vec::new();
        for (row, &len) in found.iter().enumerate() {
            answers.try_push(try_copy(&neighbours[row * capacity..][..len])?)?;
        }
        Ok(answers)
    }
}
