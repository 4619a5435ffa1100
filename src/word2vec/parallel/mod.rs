//! Training on a team of threads, with the same bits for any number of them.
//!
//! The words are dealt into [`parts`], and a target's negatives come from its own part. So the
//! steps of two parts write no output row in common. What is left is to keep them from each other's
//! input rows: [`skip_gram`] does that with blocks of pairs, and [`cbow`] with two phases.
//!
//! The parts, the order of the steps and every random draw follow from the data and the seed. The
//! threads only decide who computes what.
//!
//! Doc2Vec's tags are dealt like words, and take part in both. FastText trains the sums of its words'
//! rows in the same two ways; see [`subwords`].
//!
//! Where there is only one part, the steps are taken in the order of the text. So are those of
//! hierarchical softmax, whose root belongs to every word. See [`in_order`].

mod batch;
mod block;
mod cbow;
mod in_order;
mod losses;
mod part_count;
mod parts;
mod rounds;
mod skip_gram;
mod sorted;
mod subwords;
#[cfg(test)]
mod tests;

pub use batch::Batch;
pub use rounds::Rounds;
