//! The kernel of [`super::dots`]: tiles of a few rows by one quad of dot products.
//!
//! A short tile takes as long as its instructions take to issue, and checked views would double
//! their number. So a block is only addresses, and the distances from one tile to the next.

#![allow(unsafe_op_in_unsafe_fn, reason = "every access lies in a tile, or in what it needs")]

use std::iter::zip;
use std::ops::Range;

use super::PANEL;
use crate::isa::{self, Isa, Register, Vector, outline, reread};

/// The dot products in a row of a tile.
pub const QUAD: usize = 4;

/// Where an operand has what the first element of a block needs, and how many floats further on it
/// has that for the next row, the next column of a tile, and the next tile to the right.
#[derive(Clone, Copy)]
pub struct Place {
    pub first: *mut f32,
    pub to_row: isize,
    pub to_col: isize,
    pub to_tile: isize,
}

/// `c` = `alpha` dots + `bias` + `beta` `addend`, for the dots of `p`'s rows with `q`'s columns.
pub struct Block {
    pub p: Place,
    pub q: Place,
    pub c: Place,
    pub bias: Place,
    pub addend: Place,
    /// Whether there is an addend.
    pub adds: bool,
    pub alpha: f32,
    pub beta: f32,
    /// The terms of a dot product, and those of one of its blocks.
    pub len: usize,
    pub depth: usize,
    pub cols: usize,
}

impl Place {
    /// The floats from the first column of a tile of that `width` to each of the four. A narrow tile
    /// repeats its first columns, so it needs no code of its own.
    #[inline(always)]
    fn columns(&self, width: usize) -> [isize; QUAD] {
        let second = if width > 1 { self.to_col } else { 0 };
        [
            0,
            second,
            if width > 2 { 2 * second } else { 0 },
            if width > 3 { 3 * second } else { second },
        ]
    }

    #[inline(always)]
    fn row(&self, row: usize) -> *mut f32 {
        self.first.wrapping_offset(row as isize * self.to_row)
    }
}

impl Block {
    /// Computes that many `rows`.
    ///
    /// # Safety
    /// All places are valid for them, and `depth` is a positive multiple of sixteen.
    #[inline(always)]
    pub unsafe fn run<I: Isa>(&self, isa: I, rows: usize) {
        let mut top = 0;
        while top < rows {
            // Each dot product takes sixteen lanes of the registers, and each row of a factor some
            // too. A single row is slow, so the last two tiles share theirs evenly.
            let (height, tiles) = match rows - top {
                left if const { !I::UNROLLS } => (1, left),
                left @ ..=3 => (left, 1),
                5 => (3, 1),
                left if const { I::F32::LANES == PANEL } => {
                    (4, left / 4 - usize::from(left % 4 == 1))
                }
                4 => (2, 2),
                left => (3, left / 3 - usize::from(left % 3 == 1)),
            };
            let own = top..top + height * tiles;
            top = own.end;
            match height {
                4 if const { I::F32::LANES == PANEL } => {
                    outline!(isa, self.tiles::<I, 4>(isa, own))
                }
                3 if const { I::UNROLLS } => outline!(isa, self.tiles::<I, 3>(isa, own)),
                2 if const { I::UNROLLS } => outline!(isa, self.tiles::<I, 2>(isa, own)),
                _ => outline!(isa, self.tiles::<I, 1>(isa, own)),
            }
        }
    }

    /// # Safety
    /// As for [`Self::run`], and the rows are a multiple of `ROWS`.
    #[inline(always)]
    unsafe fn tiles<I: Isa, const ROWS: usize>(&self, isa: I, rows: Range<usize>) {
        let is_contiguous = self.c.to_col == 1
            && (!self.adds || self.addend.to_col == 1)
            && matches!((self.bias.to_col, self.bias.to_row, ROWS), (0 | 1, 0, _) | (0, _, 1));
        let (mut this, mut top) = (self, rows.start);
        while top < rows.end {
            this = reread(this);
            let (p, mut q, mut left) = (this.p.row(top), this.q.first, this.cols);
            let (mut c, mut bias, mut addend) =
                (this.c.row(top), this.bias.row(top), this.addend.row(top));
            while left > 0 {
                this = reread(this);
                let (width, to_row) = (left.min(QUAD), this.p.to_row);
                let mut columns = this.q.columns(QUAD);
                if left < QUAD {
                    isa::out_of_line();
                    columns = this.q.columns(left);
                }
                let sums =
                    this.products::<I, ROWS>(isa, Factors { p, q, to_row, columns }, left > 2);
                this = reread(this);
                match is_contiguous && left >= QUAD {
                    true => this.finish_quads(sums, c, bias, addend),
                    false => this.finish_spaced(sums, c, bias, addend, width),
                }
                (q, c) = (q.wrapping_offset(this.q.to_tile), c.wrapping_offset(this.c.to_tile));
                bias = bias.wrapping_offset(this.bias.to_tile);
                (addend, left) = (addend.wrapping_offset(this.addend.to_tile), left - width);
            }
            top += ROWS;
        }
    }

    /// Finishes a tile of four adjacent columns, whose rows have the same bias.
    #[inline(always)]
    unsafe fn finish_quads<V: Vector, const ROWS: usize>(
        &self,
        mut sums: [V; ROWS],
        c: *mut f32,
        bias: *mut f32,
        addend: *mut f32,
    ) {
        let (isa, alpha) = (sums[0].isa(), sums[0].constant(self.alpha));
        let bias =
            if self.bias.to_col == 0 { V::splat(isa, *bias) } else { V::load(isa, bias, QUAD) };
        for sums in &mut sums {
            *sums = alpha.mul_add(*sums, bias);
        }
        if self.adds {
            for (row, sums) in (0..).zip(&mut sums) {
                let addend = V::load(isa, addend.offset(row * self.addend.to_row), QUAD);
                *sums = sums.constant(self.beta).mul_add(addend, *sums);
            }
        }
        for (row, sums) in (0..).zip(sums) {
            sums.store(c.offset(row * self.c.to_row), QUAD);
        }
    }

    /// Finishes any tile. A repeated column gets the same value again.
    #[inline(always)]
    unsafe fn finish_spaced<V: Vector, const ROWS: usize>(
        &self,
        mut sums: [V; ROWS],
        c: *mut f32,
        bias: *mut f32,
        addend: *mut f32,
        width: usize,
    ) {
        let (isa, alpha) = (sums[0].isa(), sums[0].constant(self.alpha));
        if self.bias.to_col == 0 {
            for (row, sums) in (0..).zip(&mut sums) {
                *sums = alpha.mul_add(*sums, V::splat(isa, *bias.offset(row * self.bias.to_row)));
            }
        } else {
            let bias = gather(isa, bias, self.bias.columns(width));
            for sums in &mut sums {
                *sums = alpha.mul_add(*sums, bias);
            }
        }
        if self.adds {
            let columns = self.addend.columns(width);
            for (row, sums) in (0..).zip(&mut sums) {
                let addend = gather(isa, addend.offset(row * self.addend.to_row), columns);
                *sums = sums.constant(self.beta).mul_add(addend, *sums);
            }
        }
        let (mut c, columns) = (c, self.c.columns(width));
        for sums in sums {
            let mut lanes = [0.0; QUAD];
            sums.store(lanes.as_mut_ptr(), QUAD);
            for (column, lane) in zip(columns, lanes) {
                *c.offset(column) = lane;
            }
            c = isa::opaque(c.wrapping_offset(self.c.to_row));
        }
    }

    /// A tile's dot products, with each row in the first quad of a register. Unless it `is_wide`,
    /// it has at most two columns.
    #[inline(always)]
    unsafe fn products<I: Isa, const ROWS: usize>(
        &self,
        isa: I,
        mut factors: Factors,
        is_wide: bool,
    ) -> [I::F32; ROWS] {
        let (mut totals, mut left) = ([I::F32::zero(isa); ROWS], self.len);
        loop {
            let len = left.min(self.depth);
            let mut lanes = [[I::F32::zero(isa); QUAD]; ROWS];
            if const { ROWS == 1 || I::F32::LANES == PANEL } && (is_wide || !I::UNROLLS) {
                lanes = factors.lane_sums(isa, 0, len);
            } else {
                // Where sixteen lanes take several registers, there is room for two columns at a time.
                let left = factors.lane_sums::<I::F32, ROWS, 2>(isa, 0, len);
                let right = if is_wide { factors.lane_sums(isa, 2, len) } else { left };
                for (row, lanes) in lanes.iter_mut().enumerate() {
                    *lanes = [left[row][0], left[row][1], right[row][0], right[row][1]];
                }
            }
            for (total, sums) in zip(&mut totals, Register::sums(lanes)) {
                *total = *total + sums;
            }
            if len == left {
                return totals;
            }
            (factors, left) = (factors.after(len), left - len);
        }
    }
}

/// The floats at four distances from `first`, in the first quad.
#[inline(always)]
unsafe fn gather<V: Vector>(isa: V::Isa, first: *const f32, [a, b, c, d]: [isize; QUAD]) -> V {
    V::load(
        isa,
        [*first.offset(a), *first.offset(b), *first.offset(c), *first.offset(d)].as_ptr(),
        QUAD,
    )
}

/// The terms that are left of a tile's dot products.
#[derive(Clone, Copy)]
struct Factors {
    p: *mut f32,
    q: *mut f32,
    to_row: isize,
    columns: [isize; QUAD],
}

impl Factors {
    #[inline(always)]
    fn after(self, terms: usize) -> Self {
        let [p, q] = [self.p, self.q].map(|it| isa::opaque(it.wrapping_add(terms)));
        Self { p, q, ..self }
    }

    /// The next `len` products of each row with `COLS` columns from `first` on. They are summed over
    /// sixteen lanes, in as many *pieces* as those take registers, and the pieces are then added.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "an index also gives the piece's offset")]
    unsafe fn lane_sums<V: Vector, const ROWS: usize, const COLS: usize>(
        mut self,
        isa: V::Isa,
        first: usize,
        mut len: usize,
    ) -> [[V; COLS]; ROWS] {
        let (mut sums, pieces) = ([[[V::zero(isa); COLS]; ROWS]; 4], PANEL / V::LANES);
        while len >= PANEL {
            for piece in 0..pieces {
                self.add_products(&mut sums[piece], first, piece * V::LANES, V::LANES);
            }
            (self, len) = (self.after(PANEL), isa::opaque_index(len - PANEL));
        }
        for piece in 0..pieces {
            let at = piece * V::LANES;
            if at < len {
                self.add_products(&mut sums[piece], first, at, V::LANES.min(len - at));
            }
        }
        let mut folded = sums[0];
        for (row, folded) in folded.iter_mut().enumerate() {
            for (col, sum) in folded.iter_mut().enumerate() {
                *sum = match pieces {
                    1 => *sum,
                    2 => *sum + sums[1][row][col],
                    _ => (*sum + sums[2][row][col]) + (sums[1][row][col] + sums[3][row][col]),
                };
            }
        }
        folded
    }

    /// Adds the products of `len` terms from `at` on, which fit a register.
    #[inline(always)]
    unsafe fn add_products<V: Vector, const ROWS: usize, const COLS: usize>(
        self,
        sums: &mut [[V; COLS]; ROWS],
        first: usize,
        at: usize,
        len: usize,
    ) {
        let isa = sums[0][0].isa();
        let mut of_p = [V::zero(isa); ROWS];
        for (row, vector) in (0..).zip(&mut of_p) {
            *vector = V::load_masked(isa, self.p.offset(row * self.to_row).add(at), len);
        }
        for col in 0..COLS {
            let of_q = V::load_masked(isa, self.q.offset(self.columns[first + col]).add(at), len);
            for (sums, of_p) in zip(&mut *sums, of_p) {
                sums[col] = of_p.mul_add(of_q, sums[col]);
            }
        }
    }
}
