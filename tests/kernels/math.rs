//! The elementary functions against `f64`.

use lanekit::Elementary::{self, Erf, Exp, Log, Tanh};

use crate::support::*;

fn exact(function: Elementary, x: f64) -> f64 {
    match function {
        Exp => x.exp(),
        Log => x.ln(),
        Tanh => x.tanh(),
        _ => libm::erf(x),
    }
}

/// The distance from `got` to `want`, in units in the last place of `want` as a float.
fn ulps(got: f32, want: f64) -> f64 {
    let rounded = want as f32;
    if got == rounded || (got.is_nan() && want.is_nan()) {
        return 0.0;
    }
    let magnitude = rounded.abs().min(f32::MAX.next_down());
    let error = (f64::from(got) - want).abs() / f64::from(magnitude.next_up() - magnitude);
    if error.is_nan() { f64::INFINITY } else { error }
}

/// Checks every `step`-th float.
fn sweep(step: usize) {
    each_backend(|backend| {
        for function in [Exp, Log, Tanh, Erf] {
            let (mut worst, mut all) =
                ((0.0, 0.0), (0..=u32::MAX).step_by(step).map(f32::from_bits).peekable());
            while all.peek().is_some() {
                let xs: Vec<f32> = all.by_ref().take(4099).collect();
                let mut ys = xs.clone();
                function.apply(&mut ys);
                for (x, y) in xs.into_iter().zip(ys) {
                    let error = ulps(y, exact(function, x.into()));
                    worst = if error > worst.0 { (error, x) } else { worst };
                }
            }
            println!("{function:?} on {backend}: {:.2} ulps at {:e}", worst.0, worst.1);
            assert!(worst.0 <= function.max_ulps().into());
        }
    });
}

#[test]
fn a_sample_of_all_floats_keeps_the_bounds() {
    sweep(65_521);
}

#[test]
#[ignore = "takes several minutes for each back end"]
fn every_float_keeps_the_bounds() {
    sweep(1);
}

#[test]
fn special_values_are_exact() {
    let inputs = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MIN];
    each_backend(|_| {
        for (function, want) in [
            (Exp, "[1.0, 1.0, inf, 0.0, NaN, 0.0]"),
            (Log, "[-inf, -inf, inf, NaN, NaN, NaN]"),
            (Tanh, "[0.0, -0.0, 1.0, -1.0, NaN, -1.0]"),
            (Erf, "[0.0, -0.0, 1.0, -1.0, NaN, -1.0]"),
        ] {
            let mut values = Guarded::new(&inputs, Placement::End);
            function.apply(&mut values);
            assert_eq!(format!("{:?}", &*values), want);
        }
    });
}
