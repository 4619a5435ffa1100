//! Streams of items with planted topics, such as a shop's sessions.

use super::owned::Embedding;

/// The items of a topic.
const TOPIC: usize = 10;

/// Sessions that each draw on one topic. Item n is spelt as that number, and is of topic n / 10.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub items: usize,
    pub tokens: usize,
    /// The tokens of a line.
    pub line: usize,
    /// Whether half of the tokens are ten further items, which have no topic.
    pub has_hits: bool,
    /// How often each token comes in a row.
    pub repeats: usize,
}

impl Stream {
    pub fn new(items: usize, tokens: usize) -> Self {
        Self { items, tokens, line: 20, has_hits: false, repeats: 1 }
    }

    pub fn text(self) -> String {
        let mut random = fastrand::Rng::with_seed(1);
        let mut below = |end: usize| random.u32(..end as u32) as usize;
        let (mut text, mut topic, mut word) = (String::new(), 0, String::new());
        for token in 0..self.tokens {
            if token % (20 * self.repeats) == 0 {
                topic = below(self.items / TOPIC);
            }
            if token % self.repeats == 0 {
                word = match self.has_hits && below(2) == 0 {
                    true => format!("hit{}", below(10)),
                    false => (topic * TOPIC + below(TOPIC)).to_string(),
                };
            }
            text += &word;
            text.push(if (token + 1) % self.line == 0 { '\n' } else { ' ' });
        }
        text
    }
}

/// The share of some items whose nearest neighbour is of their own topic.
pub fn share_in_topic(model: &Embedding) -> f64 {
    let words = model.words();
    let topic = |word: u32| words[word as usize].parse().ok().map(|item: usize| item / TOPIC);
    let all = (0..words.len() as u32).filter(|&word| topic(word).is_some());
    let some = Vec::from_iter(all.step_by(words.len().div_ceil(200)));
    let right = some.iter().filter(|&&word| topic(model.nearest(word, 1)[0].0) == topic(word));
    right.count() as f64 / some.len() as f64
}
