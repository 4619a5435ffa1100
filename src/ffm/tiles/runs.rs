//! Cuts the fields of a group into *runs*, which are short enough for a loop to unroll.

/// The most fields that are taken at a time.
pub const RUN: usize = 8;

/// `for_each_run!(I, fields, |first, N| body)` cuts that many fields into runs of up to [`RUN`], and
/// evaluates the body for each. `N` is the length of the run as a constant, and `I` the back end.
macro_rules! for_each_run {
    ($I:ty, $fields:expr, |$first:ident, $N:ident| $body:expr) => {
        for_each_run!($I, $fields, $first, $N, $body, 1 2 3 4 5 6 7 8)
    };
    ($I:ty, $fields:expr, $first:ident, $N:ident, $body:expr, $($len:literal)*) => {
        for run in $crate::view::blocks(0..$fields, if <$I>::UNROLLS { RUN } else { 2 }) {
            let $first = run.start;
            match run.len() {
                $($len if const { <$I>::UNROLLS || $len <= 2 } => {
                    const $N: usize = $len;
                    $body
                })*
                _ => unreachable!(),
            }
        }
    };
}

pub(super) use for_each_run;
