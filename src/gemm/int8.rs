//! The product of unsigned bytes and signed bytes, as dot products of rows in `i32`.
//!
//! Integer sums are the same in any order, so each back end uses its own width.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::cast_slice;

use super::split;
use crate::isa::{Integers, Isa, cpu, dispatch};
use crate::runtime::Result;
use crate::view::{Chunk, MatrixMut, blocks};

/// How the products are added.
#[derive(Clone, Copy, Debug)]
pub enum Summation {
    Exact,
    /// First in pairs, each of which saturates at the range of an `i16`. It is faster on x86.
    SaturatedPairs,
}

/// The rows of A and of B in a tile.
const TILE: [usize; 2] = [2, 4];
/// The most rows of B in a block.
const MAX_BLOCK: usize = 32;
/// The bytes in the widest register.
const MAX_BYTES: usize = 64;

/// `c` = `a` times the transpose of `b`, whose rows are `k` long and have no gaps. Sums wrap.
pub fn multiply(a: &[u8], b: &[i8], k: usize, c: MatrixMut<i32>, how: Summation) -> Result<()> {
    let product = Product { a, b: cast_slice(b), k, c };
    split::run([c.rows(), c.cols(), k / 2], false, |rows, cols| {
        match how {
            Summation::Exact => dispatch!(|isa| product.run::<_, false>(isa, rows, cols)),
            Summation::SaturatedPairs => dispatch!(|isa| product.run::<_, true>(isa, rows, cols)),
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
struct Product<'a> {
    a: &'a [u8],
    b: &'a [u8],
    k: usize,
    c: MatrixMut<'a, i32>,
}

/// A row, and a copy of what follows its last whole register, padded with zeros.
#[derive(Clone, Copy)]
struct Row<'a> {
    bytes: &'a [u8],
    tail: [u8; MAX_BYTES],
}

impl<'a> Row<'a> {
    const EMPTY: Self = Self { bytes: &[], tail: [0; MAX_BYTES] };

    #[inline(always)]
    fn assign<V: Integers>(&mut self, matrix: &'a [u8], k: usize, row: usize) {
        self.bytes = &matrix[row * k..][..k];
        if !k.is_multiple_of(V::BYTES) {
            self.tail[..k % V::BYTES].copy_from_slice(&self.bytes[k - k % V::BYTES..]);
        }
    }
}

impl Product<'_> {
    /// A band of A stays in L2, and a block of B in L1 while the band passes by.
    #[inline(always)]
    fn run<I: Isa, const SATURATE: bool>(self, isa: I, rows: Range<usize>, cols: Range<usize>) {
        let Self { a, b, k, c } = self;
        let fitting = |level: usize| cpu::cache_bytes(level) / 2 / k.max(1);
        let block_len = (fitting(1) / TILE[1] * TILE[1]).clamp(TILE[1], MAX_BLOCK);
        let (mut a_rows, mut b_rows) = ([Row::EMPTY; TILE[0]], [Row::EMPTY; MAX_BLOCK]);
        for band in blocks(rows, fitting(2).max(1).next_multiple_of(TILE[0])) {
            for block in blocks(cols.clone(), block_len) {
                // A tile that overhangs repeats the last row of B.
                let b_rows = &mut b_rows[..block.len().next_multiple_of(TILE[1])];
                for (col, b_row) in (block.start..).zip(&mut *b_rows) {
                    b_row.assign::<I::I32>(b, k, col.min(block.end - 1));
                }
                for rows in blocks(band.clone(), TILE[0]) {
                    for (row, a_row) in rows.clone().zip(&mut a_rows) {
                        a_row.assign::<I::I32>(a, k, row);
                    }
                    let c = c.block(rows, block.clone());
                    match &a_rows {
                        [only, _] if c.rows() == 1 => {
                            tiles::<I::I32, 1, SATURATE>(isa, [only], b_rows, c)
                        }
                        [first, second] => {
                            tiles::<I::I32, 2, SATURATE>(isa, [first, second], b_rows, c)
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn tiles<V: Integers, const ROWS: usize, const SATURATE: bool>(
    isa: V::Isa,
    a: [&Row; ROWS],
    b: &[Row],
    c: MatrixMut<i32>,
) {
    let k = a[0].bytes.len();
    let a_bytes = a.map(|row| &row.bytes[..k]);
    for (cols, b) in blocks(0..c.cols(), TILE[1]).zip(b.as_chunks::<{ TILE[1] }>().0) {
        let b_bytes: [_; TILE[1]] = from_fn(|j| &b[j].bytes[..k]);
        let mut sums = [[V::read(isa, &[0; MAX_BYTES]); TILE[1]]; ROWS];
        let (whole, tail) = Chunk::split(V::BYTES, k);
        for chunk in whole {
            let part = |bytes| chunk.all_of(bytes);
            step::<V, ROWS, SATURATE>(isa, &mut sums, a_bytes.map(part), b_bytes.map(part));
        }
        if tail.is_some() {
            let (a, b) = (a.map(|row| &row.tail[..]), from_fn(|j| &b[j].tail[..]));
            step::<V, ROWS, SATURATE>(isa, &mut sums, a, b);
        }
        for (row, sums) in sums.into_iter().enumerate() {
            let sums = V::sums(sums);
            match cols.len() {
                4 => c.row(row).set_all(cols.start, &sums),
                len => c.row(row).set_all(cols.start, &sums[..len]),
            }
        }
    }
}

#[inline(always)]
fn step<V: Integers, const ROWS: usize, const SATURATE: bool>(
    isa: V::Isa,
    sums: &mut [[V; TILE[1]]; ROWS],
    a: [&[u8]; ROWS],
    b: [&[u8]; TILE[1]],
) {
    for (j, b) in b.into_iter().enumerate() {
        let b = V::read(isa, b);
        for (sums, a) in sums.iter_mut().zip(a) {
            let a = V::read(isa, a);
            sums[j] = if SATURATE {
                sums[j].add_saturated_pairs(a, b)
            } else {
                sums[j].add_products(a, b)
            };
        }
    }
}
