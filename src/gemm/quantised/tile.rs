//! The micro-kernel for quantised weights.
//!
//! One step loads a line of each panel, which has four codes of each column. It broadcasts the four
//! matching codes of each row of A, and adds the four products in each lane. After the eight steps
//! of a block, the integer sums are scaled and added to the float sums.
//!
//! The integer sums take the registers, so the float sums stay in L1. The tallest tile is 2 x 16 on
//! SSE2, 4 x 16 on AVX2 and NEON, and 4 x 32 on AVX-512.

use std::array::from_fn;
use std::convert::identity;
use std::iter::zip;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};

use super::BLOCK;
use super::inputs::{self, InputBlock};
use crate::gemm::format::WeightFormat;
use crate::gemm::panels::Panels;
use crate::gemm::prefetch::PrefetchCursor;
use crate::gemm::sums::Sums;
use crate::gemm::tile::{self, Band, MAX_ROWS};
use crate::gemm::{PANEL, PanelRow};
use crate::isa::{self, Integers, Isa, Register, Vector, dispatch_integers, outline_integers};
use crate::view::{Chunk, F16, Matrix};

/// Four bytes of codes for each column of a panel.
pub type Line = PanelRow<[u8; 4]>;

/// The most registers that a line takes on any back end.
const MAX_REGISTERS: usize = 4;

/// The bytes by which a single tile prefetches ahead.
const LEAD: usize = 4096;

/// How a byte holds codes.
pub enum Codes {
    /// Byte i is the signed code of weight i.
    Bytes,
    /// Byte i has weight i in its low half and weight i + 16 in its high half, each plus 8.
    Nibbles,
}

impl Codes {
    /// Adds the products of `inputs` and a register of codes. Of nibbles it takes one `half`.
    #[inline(always)]
    fn add_products<V: Integers>(self, sums: V, codes: V, half: usize, inputs: V) -> V {
        match self {
            Self::Bytes => sums.add_signed_products(codes, inputs),
            Self::Nibbles => sums.add_nibble_products(codes.nibbles()[half], inputs),
        }
    }
}

/// A block of a panel: sixteen scales, and then its lines.
pub trait PanelBlock: Pod {
    const CODES: Codes;

    #[inline(always)]
    fn scales(&self) -> &[F16] {
        cast_slice(&bytes_of(self)[..size_of::<PanelRow<F16>>()])
    }

    #[inline(always)]
    fn lines(&self) -> &[Line] {
        cast_slice(&bytes_of(self)[size_of::<PanelRow<F16>>()..])
    }
}

/// Quantises a band of A into `scratch`, and multiplies it by `b`.
#[inline(always)]
pub fn multiply<Q>(a: Matrix, b: Panels<Q>, scratch: &mut [f32], sums: &mut Sums)
where
    Q: PanelBlock + WeightFormat<Block = Q>,
{
    let (rows, blocks) = (a.rows(), a.cols().div_ceil(BLOCK));
    let inputs = cast_slice_mut(&mut scratch[..rows * blocks * Q::INPUT_LEN]);
    dispatch_integers!(|zero| {
        inputs::quantise(a, offset::<_, Q>(zero), inputs);
        let band = QuantisedBand { zero, inputs, rows, blocks, format: PhantomData };
        tile::in_strips(band, b, None, sums);
    });
}

/// By how much the codes are too large, as they are multiplied.
#[inline(always)]
fn offset<V: Integers, Q: PanelBlock>(_: V) -> i32 {
    match Q::CODES {
        Codes::Bytes => V::SIGNED_OFFSET,
        Codes::Nibbles => 8,
    }
}

#[derive(Clone, Copy)]
struct QuantisedBand<'a, V, Q> {
    zero: V,
    inputs: &'a [InputBlock],
    rows: usize,
    blocks: usize,
    format: PhantomData<Q>,
}

impl<V: Integers, Q: PanelBlock + WeightFormat<Block = Q>> Band for QuantisedBand<'_, V, Q> {
    type Isa = V::Isa;
    type Format = Q;

    const MAX_PANELS: [usize; MAX_ROWS] = match (V::BYTES, V::Isa::REGISTERS) {
        // On Zen 5, one row is a tenth faster from memory with two panels than with four, and a
        // tenth slower from L2. A model's weights come from memory.
        (64, _) => [2, 2, 2, 2, 0, 0],
        (32, _) | (_, 32) => [4, 2, 1, 1, 0, 0],
        _ => [1, 1, 0, 0, 0, 0],
    };

    #[inline(always)]
    fn isa(self) -> V::Isa {
        self.zero.isa()
    }

    #[inline(always)]
    fn rows(self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn blocks(self) -> usize {
        self.blocks
    }

    #[inline(always)]
    fn outline(self, kernel: impl FnOnce()) {
        outline_integers!(self.zero, kernel());
    }

    /// The cursor is that of the first panel. A tile prefetches as far ahead of each of the others.
    #[inline(always)]
    fn ahead(b: Panels<Q>, first: usize, panels: usize, tiles: usize) -> PrefetchCursor {
        let blocks = b.depth().div_ceil(BLOCK);
        let panel_bytes = blocks * size_of::<Q>();
        // Several tiles fetch the next strip between them, and a single one runs ahead of itself.
        // But AVX-512 uses Q8_0 as fast as memory gives it, which the CPU then follows best alone,
        // so that cursor stands still.
        let (start, bytes) = match (tiles, V::BYTES, Q::CODES) {
            (1, 64, Codes::Bytes) => (b.address(first), 0),
            (1, ..) => (b.address(first).wrapping_add(LEAD), panel_bytes),
            _ => (b.address(first + panels), panel_bytes),
        };
        PrefetchCursor::over_bytes(start, bytes, tiles, blocks * requests::<Q>())
    }

    #[inline(always)]
    fn tile<const ROWS: usize, const PANELS: usize>(
        self,
        top: usize,
        b: [&[Q]; PANELS],
        spare: &mut [PanelRow],
        (mut ahead, step): (*const u8, isize),
    ) -> [[<V::Isa as Isa>::F32x16; ROWS]; PANELS] {
        let Self { zero, inputs, blocks, .. } = self;
        let rows: [_; ROWS] = from_fn(|row| &inputs[(top + row) * blocks..][..blocks]);
        let sums = spare.as_chunks_mut().0.first_chunk_mut::<PANELS>().expect("there is room");
        sums.fill([[0.0; PANEL]; ROWS]);
        let offsets: [_; PANELS] = from_fn(|panel| b[panel].as_ptr().addr() - b[0].as_ptr().addr());
        for block in Chunk::split(1, blocks).0 {
            // One or two rows leave it to the CPU to follow their panels.
            for _ in 0..if ROWS > 2 { requests::<Q>() } else { 0 } {
                for offset in offsets {
                    isa::prefetch::<2>(ahead.wrapping_add(offset));
                }
                ahead = ahead.wrapping_offset(step);
            }
            let a: [_; ROWS] = from_fn(|row| block.of(rows[row]));
            let b: [_; PANELS] = from_fn(|panel| block.of(b[panel]));
            add_scaled(block_sums(zero, a, b), a, b, sums);
        }
        tile::load(self.isa(), sums)
    }
}

/// How many prefetches cover a block.
const fn requests<Q>() -> usize {
    size_of::<Q>().div_ceil(size_of::<Line>())
}

/// For each panel and row, the registers of sixteen integer sums.
type IntegerSums<V, const ROWS: usize, const PANELS: usize> = [[[V; MAX_REGISTERS]; ROWS]; PANELS];

/// The sums of the products of one block's codes, still without [`InputBlock::correction`] if they
/// are nibbles. This is the inner loop, where the time goes.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the indices name the registers of a tile")]
fn block_sums<V: Integers, Q: PanelBlock, const ROWS: usize, const PANELS: usize>(
    zero: V,
    a: [&InputBlock; ROWS],
    b: [&Q; PANELS],
) -> IntegerSums<V, ROWS, PANELS> {
    let registers = size_of::<Line>() / V::BYTES;
    let mut sums = [[[zero; MAX_REGISTERS]; ROWS]; PANELS];
    if matches!(Q::CODES, Codes::Bytes) && V::SIGNED_OFFSET != 0 {
        for sums in &mut sums {
            zip(sums, a).for_each(|(sums, a)| *sums = [zero.splat(a.correction); _]);
        }
    }
    let mut add_half = identity(
        #[inline(always)]
        |line: usize, half: usize| {
            for row in 0..ROWS {
                let inputs = zero.splat(a[row].codes[line + half * BLOCK / 8]);
                for panel in 0..PANELS {
                    let bytes = b[panel].lines()[line].as_flattened();
                    for register in 0..registers {
                        let sum = &mut sums[panel][row][register];
                        let codes = zero.read(&bytes[register * V::BYTES..]);
                        *sum = Q::CODES.add_products(*sum, codes, half, inputs).in_order();
                    }
                }
            }
        },
    );
    let mut add_line = identity(
        #[inline(always)]
        |line: usize| {
            // As a loop, this would choose each half through the stack on NEON.
            add_half(line, 0);
            if matches!(Q::CODES, Codes::Nibbles) {
                add_half(line, 1);
            }
        },
    );
    let lines = b[0].lines().len();
    if V::Isa::UNROLLS {
        // Written out, as the compiler finds the body too large to unroll.
        macro_rules! add_lines {
            ($($line:literal)*) => { $(if $line < lines { add_line($line); })* };
        }
        add_lines!(0 1 2 3 4 5 6 7);
    } else {
        (0..lines).for_each(add_line);
    }
    sums
}

/// Scales the integer sums of a block, and adds them to the float `sums`.
#[inline(always)]
fn add_scaled<V: Integers, Q: PanelBlock, const ROWS: usize, const PANELS: usize>(
    integers: IntegerSums<V, ROWS, PANELS>,
    a: [&InputBlock; ROWS],
    b: [&Q; PANELS],
    sums: &mut [[PanelRow; ROWS]],
) {
    type Floats<V> = <<V as Integers>::Isa as Isa>::F32;
    let (isa, lanes) = (integers[0][0][0].isa(), Floats::<V>::LANES);
    for panel in 0..PANELS {
        let mut scales = [Floats::<V>::zero(isa); MAX_REGISTERS];
        for (scale, halves) in zip(&mut scales, b[panel].scales().chunks_exact(lanes)) {
            *scale = Register::read_f16(isa, cast_slice(halves));
        }
        for (row, a) in a.iter().enumerate() {
            let (integers, scale) = (integers[panel][row], Floats::<V>::splat(isa, a.scale));
            let correction = integers[0].splat(a.correction);
            for (register, sums) in sums[panel][row].chunks_exact_mut(lanes).enumerate() {
                let exact = match Q::CODES {
                    Codes::Bytes => integers[register],
                    Codes::Nibbles => integers[register].nibble_sums_plus(correction),
                };
                // The weights' scale comes first, as that product cannot overflow or underflow.
                let product = exact.to_floats() * scales[register];
                product.mul_add(scale, Vector::read(isa, sums)).write(sums);
            }
        }
    }
}
