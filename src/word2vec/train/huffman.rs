//! The Huffman tree of hierarchical softmax, with ties broken as gensim breaks them.

use crate::runtime::{Result, TryGrow, try_zeroed};

/// Each word's path. Node m is made by the m-th merge, so the root is the last.
pub struct HuffmanTree {
    /// Word w owns `offsets[w]..offsets[w + 1]` of the other two.
    pub offsets: Vec<u64>,
    /// The nodes from the root down.
    pub nodes: Vec<u32>,
    /// The bit taken at each node.
    pub bits: Vec<u8>,
}

impl HuffmanTree {
    /// The tree for words with these counts, of which there is at least one.
    pub fn new(counts: &[u64]) -> Result<Self> {
        let words = counts.len();
        // For the words and then the nodes: the parent's node number, and the bit that leads here.
        let mut parents: Vec<[u32; 2]> = try_zeroed(2 * words - 2)?;
        let mut heap = Heap::new(counts)?;
        for node in 0..words - 1 {
            let children = [heap.remove(), heap.remove()];
            for (bit, child) in (0..).zip(children) {
                parents[child.id] = [node as u32, bit];
            }
            heap.insert(Item { weight: children[0].weight + children[1].weight, id: words + node });
        }

        let mut tree = Self { offsets: vec![0], nodes: vec![], bits: vec![] };
        for word in 0..words {
            let (start, mut id) = (tree.nodes.len(), word);
            while let Some(&[node, bit]) = parents.get(id) {
                tree.nodes.try_push(node)?;
                tree.bits.try_push(bit as u8)?;
                id = words + node as usize;
            }
            tree.nodes[start..].reverse();
            tree.bits[start..].reverse();
            tree.offsets.try_push(tree.nodes.len() as u64)?;
        }
        Ok(tree)
    }
}

#[derive(Clone, Copy)]
struct Item {
    weight: u64,
    id: usize,
}

/// A binary min-heap that compares only weights. Which of two equal items comes out first depends
/// on the heap's exact moves, and the tree must match gensim's. So the standard library's heap will
/// not do.
struct Heap(Vec<Item>);

impl Heap {
    fn new(weights: &[u64]) -> Result<Self> {
        let mut heap = Self(Vec::new());
        for (id, &weight) in weights.iter().enumerate() {
            heap.0.try_push(Item { weight, id })?;
        }
        (0..weights.len() / 2).rev().for_each(|at| heap.sift_down(at));
        Ok(heap)
    }

    fn remove(&mut self) -> Item {
        let lightest = self.0.swap_remove(0);
        self.sift_down(0);
        lightest
    }

    /// It is only called after two removals, so it never allocates.
    fn insert(&mut self, item: Item) {
        self.0.push(item);
        self.sift_up(self.0.len() - 1, 0);
    }

    /// Moves an item all the way down to a leaf, taking the right child on a tie, and then back up
    /// to its place.
    fn sift_down(&mut self, start: usize) {
        let mut at = start;
        while let Some(left) = self.0.get(2 * at + 1) {
            let goes_right =
                self.0.get(2 * at + 2).is_some_and(|right| right.weight <= left.weight);
            let child = 2 * at + 1 + usize::from(goes_right);
            self.0.swap(at, child);
            at = child;
        }
        self.sift_up(at, start);
    }

    fn sift_up(&mut self, mut at: usize, top: usize) {
        while at > top && self.0[at].weight < self.0[(at - 1) / 2].weight {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }
}
