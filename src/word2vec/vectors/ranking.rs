//! The best neighbours that a query has met so far.

use super::neighbours::{Neighbour, better_first};
use crate::view::SpanMut;

/// Keeps the best of the neighbours that it is offered, in the place of the query's answer. Once
/// that place is full, it is a binary heap with the worst one at its root.
pub struct Ranking<'a> {
    /// Not empty.
    pub places: SpanMut<'a, Neighbour>,
    /// The places in use.
    pub len: usize,
}

impl Ranking<'_> {
    /// The similarity that a new neighbour has to reach, if all places are taken.
    pub fn worst(&self) -> Option<f32> {
        (self.len == self.places.len()).then(|| self.places.get(0).similarity)
    }

    pub fn offer(&mut self, neighbour: Neighbour) {
        if self.len < self.places.len() {
            self.places.set(self.len, neighbour);
            self.len += 1;
            if self.len == self.places.len() {
                self.make_heap();
            }
        } else if better_first(&neighbour, &self.places.get(0)).is_lt() {
            self.sift_down(neighbour, 0, self.len);
        }
    }

    /// Puts the best first.
    pub fn sort(self) {
        self.make_heap();
        for end in (1..self.len).rev() {
            let last = self.places.get(end);
            self.places.set(end, self.places.get(0));
            self.sift_down(last, 0, end);
        }
    }

    fn make_heap(&self) {
        for place in (0..self.len / 2).rev() {
            self.sift_down(self.places.get(place), place, self.len);
        }
    }

    /// Puts `neighbour` at `place` or below it, in the heap of the first `end` places.
    fn sift_down(&self, neighbour: Neighbour, mut place: usize, end: usize) {
        while 2 * place + 1 < end {
            let (left, right) = (2 * place + 1, (2 * place + 2).min(end - 1));
            let right_is_worse =
                better_first(&self.places.get(left), &self.places.get(right)).is_lt();
            let child = if right_is_worse { right } else { left };
            if better_first(&self.places.get(child), &neighbour).is_lt() {
                break;
            }
            self.places.set(place, self.places.get(child));
            place = child;
        }
        self.places.set(place, neighbour);
    }
}
