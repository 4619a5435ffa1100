//! How a range of work is cut into the tasks of a team.
//!
//! Each thread has an equal share, so it gets the same data whenever a call is repeated. A share is
//! cut into parts that halve. Its owner starts with the long ones, which cost the least overhead. A
//! thread that is done early takes the short ones, so that all finish together.
//!
//! ```text
//! |        share of thread 0        |        share of thread 1        |
//! |        0        |   1   | 2 | 3 |        4        |   5   | 6 | 7 |
//! ```

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Parts {
    start: usize,
    len: usize,
    threads: usize,
    per_share: usize,
}

impl Parts {
    /// There is at least one unit for each thread. A part has `least` units or more, unless it is a
    /// whole share.
    pub fn new(whole: Range<usize>, threads: usize, least: usize) -> Self {
        let halvings = (whole.len() / threads / least.max(1)).checked_ilog2().unwrap_or(0);
        Self { start: whole.start, len: whole.len(), threads, per_share: 1 + halvings as usize }
    }

    pub fn count(self) -> usize {
        self.threads * self.per_share
    }

    pub fn get(self, index: usize) -> Range<usize> {
        let (share, part) = (index / self.per_share, index % self.per_share);
        // The first shares take what does not divide. The caller has the first, and starts soonest.
        let (even, rest) = (self.len / self.threads, self.len % self.threads);
        let len = even + usize::from(share < rest);
        let end = self.start + share * even + share.min(rest) + len;
        let left_after = if part + 1 == self.per_share { 0 } else { len >> (part + 1) };
        end - (len >> part)..end - left_after
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_follow_each_other_and_are_long_enough() {
        for (threads, least) in [(1, 1), (2, 0), (2, 1), (3, 7), (5, 100), (16, 2)] {
            for len in threads..300 {
                let parts = Parts::new(5..5 + len, threads, least);
                let all = || (0..parts.count()).map(|index| parts.get(index));
                assert!(all().flatten().eq(5..5 + len));
                assert!(all().all(|part| part.len() >= least.clamp(1, len / threads)));
            }
        }
    }
}
