//! The routes from a plane of lanes to a kernel. Here each row of a matrix is a lane.

use super::formula::Formula;
use super::short::Order;
use super::stage::{Buffers, Direct, Operands, STAGED};
use super::{across, along, integers, long, narrow, short};
use crate::math::Exponential;
use crate::runtime::{Result, scratch};
use crate::tensor::{Layout, Loop, Plan};
use crate::view::{Axis, blocks};

/// Fewer lanes side by side would leave vectors part empty.
const ENOUGH: usize = 8;
/// The lanes that one sweep across takes. Their scratch stays in L1.
const STRIP: usize = 1024;
/// The lanes that use whole cache lines of a transposed input.
const LINE_OF_LANES: usize = 16;

/// Whether `count` neighbouring lanes of `len` elements would take longer to set up for a sweep
/// across than to compute.
#[inline(always)]
pub fn is_small(len: usize, count: usize) -> bool {
    len <= short::MAX_LEN && len * count <= 96
}

/// The order of additions for a lane with this stride, if it has neighbours. The stride is how many
/// of those there can be. The lane's length has no say, so that padding changes no bit.
#[inline(always)]
pub fn order(stride: usize) -> Order {
    if stride >= ENOUGH { Order::Across } else { Order::Along }
}

/// A formula's kernel for each route. The code around them is then the same for all formulas.
struct Kernels<W> {
    forward: bool,
    across: fn(&Operands, usize, Buffers<W>, &mut [W]),
    short: fn(&Direct<W>, Order),
    along: fn(&Direct<W>),
    long: fn(&Operands, usize) -> Result<()>,
}

/// How a plane of lanes is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The output's lanes lie side by side.
    Across,
    /// The lanes are short, so they are laid side by side in a buffer.
    Short(Order),
    /// The lanes are contiguous, or are made so in a buffer.
    Along,
    /// The same, but piece by piece.
    Long,
}

impl Route {
    /// The route for an output with this `lane` and these `other` axes.
    #[inline]
    pub fn choose(lane: Axis, other: &Layout) -> Self {
        let neighbours = other.runs().find(|run| run.stride.unsigned_abs() == 1);
        match neighbours.filter(|_| order(lane.stride.unsigned_abs()) == Order::Across) {
            Some(run) if is_small(lane.extent, run.extent) => Self::Short(Order::Across),
            Some(_) => Self::Across,
            None => Self::for_rows(other.count(), lane.extent),
        }
    }

    /// The route for `lanes` lanes of `len` elements that do not lie side by side.
    #[inline(always)]
    pub fn for_rows(lanes: usize, len: usize) -> Self {
        match len {
            ..=short::MAX_LEN if lanes >= ENOUGH => Self::Short(Order::Along),
            ..=long::PIECE => Self::Along,
            _ => Self::Long,
        }
    }

    /// Takes the loop over lanes that this route runs itself from a plan for the output and the
    /// inputs. It also says how many of those lanes should stay with one thread.
    #[inline]
    pub fn take_lanes(self, plan: &mut Plan<3>, lanes: [Axis; 3]) -> (Loop<3>, usize) {
        match self {
            Self::Across => (plan.take_innermost(0), narrow::FEW),
            Self::Short(_) => (plan.take_long(0, LINE_OF_LANES), LINE_OF_LANES),
            // Several lanes at once also serve to read a strided input by whole cache lines.
            Self::Along | Self::Long => {
                let strided = (1..3).find(|&input| lanes[input].stride != 1);
                let taken =
                    plan.take_long(strided.unwrap_or(0), along::BLOCK.div_ceil(lanes[0].extent));
                let transposed = strided.is_some_and(|input| taken.strides[input] == 1);
                (taken, if transposed { 4 * LINE_OF_LANES } else { 1 })
            }
        }
    }

    /// Computes the lanes. `threads` share each one, if it is long.
    pub fn run<F: Formula, W: Exponential>(self, lanes: &Operands, threads: usize) -> Result<()> {
        if let (Self::Along, Some(lanes)) = (self, &lanes.direct::<W>()) {
            along::run::<F, W>(lanes);
            return Ok(());
        }
        let kernels = Kernels::<W> {
            forward: F::FORWARD,
            across: across::run::<F, W>,
            short: short::run::<F, W>,
            along: along::run::<F, W>,
            long: long::run::<F, W>,
        };
        self.run_staged(&kernels, lanes, threads)
    }

    #[inline(never)]
    fn run_staged<W: Exponential>(
        self,
        kernels: &Kernels<W>,
        lanes: &Operands,
        threads: usize,
    ) -> Result<()> {
        let Staging { group, fold, lent, buffer_len } =
            Staging::choose::<W>(self, lanes, kernels.forward);
        let state_len = if self == Self::Across { across::scratch_len(group, fold) } else { 0 };
        scratch::with(buffer_len + state_len, |scratch| {
            let (buffers, state) = scratch.split_at_mut(buffer_len);
            let buffers = Buffers::<W>::new(buffers, kernels.forward, fold > 1);
            for rows in blocks(0..lanes.output.rows(), group) {
                let mut lanes = lanes.row_block(rows);
                if integers::are_wide(lanes.inputs[0].dtype()) {
                    integers::centre(lanes.inputs[0], lanes.output);
                    lanes = Operands::in_place(lanes.output);
                } else if lent {
                    lanes.inputs[0].copy_to(lanes.output);
                    lanes = Operands::in_place(lanes.output);
                }
                match self {
                    Self::Across => (kernels.across)(&lanes.transposed(), fold, buffers, state),
                    Self::Short(order) => {
                        buffers.compute(&lanes.transposed(), |lanes| (kernels.short)(lanes, order));
                    }
                    Self::Along => buffers.compute(&lanes, kernels.along),
                    Self::Long => (0..lanes.output.rows()).try_for_each(|row| {
                        (kernels.long)(&lanes.row_block(row..row + 1), threads)
                    })?,
                }
            }
            Ok(())
        })?
    }
}

/// How the lanes of a plane pass through the buffers.
struct Staging {
    /// The lanes that go together.
    group: usize,
    /// See [`narrow::fold`].
    fold: usize,
    /// Whether the output stands in for the buffer of a lone input, as it has room for any lanes.
    lent: bool,
    buffer_len: usize,
}

impl Staging {
    fn choose<W: Exponential>(route: Route, lanes: &Operands, forward: bool) -> Self {
        let (count, len) = (lanes.output.rows(), lanes.output.cols());
        let sideways = matches!(route, Route::Across | Route::Short(_));
        let turned = if sideways { lanes.transposed() } else { *lanes };
        let direct = turned.direct::<W>().is_some();
        let fold = if route == Route::Across { narrow::fold::<W>(turned.output) } else { 1 };
        let transposed = !sideways && lanes.inputs.iter().any(|input| input.is_transposed());

        // The lanes whose buffers fill about half of L2, in whole cache lines of them.
        let fitting = Buffers::<W>::CAPACITY / len;
        let room = fitting / if forward { 2 } else { 4 } / LINE_OF_LANES * LINE_OF_LANES;
        let cramped = (route == Route::Across || transposed) && room == 0 && fold == 1;
        let lent = cramped && forward && !direct && turned.output.direct::<W>().is_some();
        let group = count.min(match route {
            Route::Across if fold > 1 => count,
            Route::Across if !direct && room >= 2 * LINE_OF_LANES => room.min(STRIP),
            Route::Across => STRIP,
            // A power of two would crowd the transposed rows into few sets of the cache.
            Route::Short(_) => ((STAGED / len / LINE_OF_LANES) | 1) * LINE_OF_LANES,
            _ if lent => LINE_OF_LANES,
            _ if cramped => fitting.clamp(1, LINE_OF_LANES),
            _ if transposed => room.min(4 * LINE_OF_LANES),
            _ => (STAGED / len).max(1),
        });
        // Long lanes have buffers of their own, on each thread.
        let buffered = (!direct || fold > 1) && !lent && route != Route::Long;
        let buffer_len = if buffered { Buffers::<W>::len(group * len, forward) } else { 0 };
        Self { group, fold, lent, buffer_len }
    }
}
