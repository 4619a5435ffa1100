//! Which kernel computes a product.

use super::epilogue::Epilogue;
use super::input::Input;
use super::split::{self, Grain};
use super::{
    CHAIN, Operand, Order, PANEL, blocked, matvec, short_columns, single, sweeps, tile, unpacked,
};
use crate::runtime::Result;
use crate::view::Shared;

/// Computes the product and hands it to `epilogue`, whose output overlaps neither factor. It is
/// inlined, so that a small product's views go from the caller's registers straight to the kernel.
#[inline(always)]
pub fn multiply(a: Input, b: Operand, epilogue: &Epilogue) -> Result<()> {
    let ([m, n], k) = (epilogue.output.shape(), a.cols());
    if try_single(a, b, epilogue) {
        return Ok(());
    }
    if split::is_small([m, n, k])
        && let Route::Unpacked(order) = Route::choose(b, [m, n, k])
        && unpacked::try_as_it_is(a, b.as_matrix(), order, epilogue.linear())
    {
        return Ok(());
    }
    share(&{ a }, &{ b }, &{ *epilogue })
}

/// Computes the product and returns true, if it has one element and needs no conversion. It then
/// reads all its inputs before it writes, so they may overlap the output.
#[inline(always)]
pub fn try_single(a: Input, b: Operand, epilogue: &Epilogue) -> bool {
    if epilogue.output.shape() == [1, 1]
        && a.cols() > 0
        && let (Some(a), Some(b), Some(finish)) = (a.in_place(), b.only_column(), epilogue.linear())
    {
        single::multiply(a.row(0), b, finish);
        return true;
    }
    false
}

#[inline(never)]
fn share(a: &Input, b: &Operand, epilogue: &Epilogue) -> Result<()> {
    let ([m, n], k) = (epilogue.output.shape(), a.cols());
    assert_eq!(a.rows(), m);
    let route = Route::choose(*b, [m, n, k]);
    #[allow(unsafe_code)]
    // SAFETY: the parts cover different elements of C, which overlaps neither factor. Each reads
    // only its own elements of the addend.
    let shared = unsafe { Shared::new((a, b, route, epilogue)) };
    split::run(
        // Quantised weights take about half the time of floats.
        [m, n, if b.input_len() > 0 { k / 2 } else { k }],
        || route.grain(*b),
        #[inline(always)]
        move |rows, cols| {
            let (&a, &b, route, epilogue) = shared.get();
            match route {
                Route::Unpacked(order) => {
                    unpacked::multiply(a, b.as_matrix(), order, epilogue, [rows, cols])
                }
                Route::Blocked { chained } => {
                    blocked::multiply(a, b, epilogue, [rows, cols], chained)
                }
            }
        },
    )
}

/// How a product is computed. It is chosen before the work is split, so that the number of threads
/// cannot change it.
#[derive(Clone, Copy)]
enum Route {
    /// With B as an ordinary matrix.
    Unpacked(Order),
    /// With B in panels: chains for that many columns, and dots for the rest.
    Blocked { chained: usize },
}

impl Route {
    #[inline(always)]
    fn choose(b: Operand, [m, n, k]: [usize; 3]) -> Self {
        let b = match b {
            Operand::Packed(b) => {
                return b.order().map_or(Self::Blocked { chained: b.chained() }, Self::Unpacked);
            }
            Operand::Plain(b) => b,
        };
        let (by_rows, by_columns) = (b.in_place().is_some(), b.transposed().in_place().is_some());
        if k == 0 {
            return Self::Blocked { chained: n };
        }
        // A single column has one order, whether or not it is contiguous.
        if n == 1
            && let Some(order) = Order::of_light(k, n)
        {
            return Self::Unpacked(order);
        }
        if by_columns && !by_rows && !repays_transposing(b, m) {
            return Self::Unpacked(Order::dots(n));
        }
        let least_depth = if n <= matvec::NARROW { 8 * PANEL } else { 2 * PANEL };
        let is_large = n >= 8 * PANEL && (k > CHAIN || k * n > unpacked::BLOCK);
        if by_rows && m == 1 && k >= least_depth && (n <= matvec::NARROW || is_large) {
            return Self::Unpacked(Order::OneRow { is_narrow: n <= matvec::NARROW });
        }
        Self::Unpacked(match Order::of_light(k, n) {
            Some(Order::Dots(_)) if by_rows && !by_columns && !repays_columns([m, n, k]) => {
                Order::Chains
            }
            Some(order) => order,
            None if by_rows && (m <= sweeps::MAX_ROWS || k * n <= unpacked::BLOCK) => Order::Chains,
            None => return Self::Blocked { chained: Order::chained_columns(k, n) },
        })
    }

    #[inline(always)]
    fn grain(self, b: Operand) -> Grain {
        match (self, b) {
            // Each part packs all of B again, which only many rows repay.
            (Self::Blocked { .. }, Operand::Plain(_)) => {
                Grain { rows: 32 * tile::MAX_ROWS, ..Grain::FINE }
            }
            // Each part quantises its rows of A again.
            (Self::Blocked { .. }, b) if b.input_len() > 0 => Grain { cols: 256, ..Grain::FINE },
            // The hardware's prefetcher follows only long runs of B's rows.
            (Self::Unpacked(Order::Chains | Order::OneRow { .. }), _) => {
                Grain { cols: 1024, ..Grain::FINE }
            }
            _ => Grain::FINE,
        }
    }
}

/// Whether a B with contiguous columns is faster as chains than as dots, for `m` rows of A. Each dot
/// product ends in a sum across lanes, which takes the longer the shorter K is.
#[inline(always)]
fn repays_transposing(b: Input, m: usize) -> bool {
    let (k, n) = (b.rows(), b.cols());
    match b {
        Input::F32(b) if m == 1 => short_columns::suits(b),
        // Dots read B again for every four rows, which a large one makes slow.
        _ if m > 64 || (m > 20 && k * n > unpacked::BLOCK / 2) => true,
        _ => {
            // These are about thirtieths of a Zen 5's cycles.
            let dots = m * n.next_multiple_of(4) * (k.next_multiple_of(PANEL) + 48);
            3000 + 10 * n * k + m * n.next_multiple_of(PANEL) * k < dots
        }
    }
}

/// Whether a narrow B with contiguous rows is faster as dots, for which its columns must be copied,
/// than as chains. The costs are about the cycles of a Zen 5.
#[inline(always)]
fn repays_columns([m, n, k]: [usize; 3]) -> bool {
    // Each step of a tile waits for the one before.
    let chains =
        m.div_ceil(tile::MAX_ROWS).saturating_mul(if n <= PANEL { 4 * k } else { 6 * k } + 16);
    let copy = 100 + n * k / if n < 4 { 2 } else { 3 };
    (m * n).saturating_mul(k.next_multiple_of(PANEL) + 48) / 21 + copy < chains
}
