//! The BLAS routines and their aliases against float64.

use std::iter::zip;

use lanekit::ffi::lanekit::LK_INVALID_ARGUMENT;
use lanekit::ffi::word2vec::*;
use proptest::prelude::*;

use super::model::assert_close;
use crate::support::Placement::{self, End};
use crate::support::{
    Array, Fault, assert_accepted, assert_refused, assert_same_anywhere, bits, each_backend,
    floats, placements, seeded,
};

const DOTS: [&str; 5] = ["w2v_sdot", "w2v_dsdot", "our_dot", "our_dot_float", "our_dot_double"];
const AXPYS: [&str; 3] = ["w2v_saxpy", "our_saxpy", "our_saxpy_noblas"];
const OTHERS: [&str; 4] = ["w2v_scopy", "w2v_snrm2", "w2v_sscal", "our_dot_noblas"];

fn routines() -> impl Iterator<Item = &'static str> {
    DOTS.into_iter().chain(AXPYS).chain(OTHERS)
}

/// The arguments of any routine.
pub struct Blas {
    pub n: i32,
    pub alpha: f32,
    pub x: Array<f32>,
    pub inc_x: i32,
    pub y: Array<f32>,
    pub inc_y: i32,
}

/// The offset of each element, in the order in which they act.
fn offsets(n: i32, inc: i32) -> impl Iterator<Item = usize> + Clone {
    (0..n).map(move |t| if inc >= 0 { t * inc } else { (n - 1 - t) * -inc } as usize)
}

impl Blas {
    fn random(seed: u64, n: i32, [inc_x, inc_y]: [i32; 2], at: Placement) -> Self {
        let [x, y] = [(seed, inc_x), (!seed, inc_y)].map(|(seed, inc)| {
            Array::new(floats(seed, offsets(n, inc).max().map_or(0, |last| last + 1)), at)
        });
        Self { n, alpha: -0.7, x, inc_x, y, inc_y }
    }

    /// Calls a routine, and returns its result if it has one.
    pub fn call(&self, routine: &str) -> Option<f64> {
        let Self { n, alpha, inc_x, inc_y, .. } = self;
        let (x, y) = (self.x.ptr(), self.y.ptr());
        unsafe {
            match routine {
                "w2v_scopy" => w2v_scopy(n, x, inc_x, y, inc_y),
                "w2v_sscal" => w2v_sscal(n, alpha, x, inc_x),
                "w2v_saxpy" => w2v_saxpy(n, alpha, x, inc_x, y, inc_y),
                "our_saxpy" => our_saxpy(n, alpha, x, inc_x, y, inc_y),
                "our_saxpy_noblas" => our_saxpy_noblas(n, alpha, x, inc_x, y, inc_y),
                "w2v_snrm2" => return Some(w2v_snrm2(n, x, inc_x)),
                "w2v_dsdot" => return Some(w2v_dsdot(n, x, inc_x, y, inc_y)),
                "w2v_sdot" => return Some(w2v_sdot(n, x, inc_x, y, inc_y).into()),
                "our_dot" => return Some(our_dot(n, x, inc_x, y, inc_y).into()),
                "our_dot_float" => return Some(our_dot_float(n, x, inc_x, y, inc_y).into()),
                "our_dot_double" => return Some(our_dot_double(n, x, inc_x, y, inc_y).into()),
                "our_dot_noblas" => return Some(our_dot_noblas(n, x, inc_x, y, inc_y).into()),
                _ => panic!("{routine} is no routine"),
            }
        }
        None
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        zip(offsets(self.n, self.inc_x), offsets(self.n, self.inc_y))
    }

    fn is_untouched(&self) -> bool {
        self.x.is_untouched() && self.y.is_untouched()
    }
}

/// Runs `check` on vectors of many lengths, increments and addresses.
fn for_any_vectors(check: impl Fn(Blas)) {
    let increments = prop_oneof![Just([1, 1]), [-3..=3, -3..=3]];
    let cases = (any::<u64>(), prop_oneof![-2..=17, 18..=128], increments, placements());
    each_backend(|_| {
        proptest!(seeded(100), |((seed, n, increments, at) in &cases)| {
            check(Blas::random(seed, n, increments, at));
            assert_accepted();
        });
    });
}

#[test]
fn dots_and_norms_follow_the_model() {
    for_any_vectors(|blas| {
        let (x, y) = (|i: usize| f64::from(blas.x[i]), |i: usize| f64::from(blas.y[i]));
        let dot: f64 = blas.pairs().map(|(i, j)| x(i) * y(j)).sum();
        let squares: f64 = blas.pairs().map(|(i, _)| x(i) * x(i)).sum();
        let [single, double, alias, float, rounded] = DOTS.map(|name| blas.call(name).unwrap());
        assert_close("sdot", single, dot);
        // The floats are multiples of 2^-23, so these sums are exact in double in any order.
        assert_eq!([double, blas.call("w2v_snrm2").unwrap()], [dot, squares.sqrt()]);
        assert_eq!([alias, float, rounded], [single, single, f64::from(dot as f32)]);
        assert!(blas.is_untouched());
    });
}

#[test]
fn axpy_follows_the_model() {
    for_any_vectors(|mut blas| {
        let (mut want, mut named) = (vec![0.0; blas.y.len()], vec![false; blas.y.len()]);
        for (i, j) in blas.pairs() {
            want[j] += f64::from(blas.alpha) * f64::from(blas.x[i]);
            named[j] = true;
        }
        let before = blas.y.to_vec();
        let [got, aliases @ ..] = AXPYS.map(|routine| {
            blas.y.edit(|y| y.copy_from_slice(&before));
            blas.call(routine);
            blas.y.to_vec()
        });
        for j in 0..got.len() {
            assert_close(j, got[j].into(), f64::from(before[j]) + want[j]);
            assert!(named[j] || got[j] == before[j], "the gap at {j} changed");
        }
        assert!(aliases.iter().all(|alias| bits(alias) == bits(&got)) && blas.x.is_untouched());
    });
}

#[test]
fn copy_and_scale_are_exact() {
    for_any_vectors(|blas| {
        let (mut x, mut y) = (blas.x.to_vec(), blas.y.to_vec());
        blas.pairs().for_each(|(i, j)| y[j] = x[i]);
        blas.call("w2v_scopy");
        if blas.inc_x > 0 {
            blas.pairs().for_each(|(i, _)| x[i] *= blas.alpha);
        }
        blas.call("w2v_sscal");
        assert_eq!((bits(&blas.x), bits(&blas.y)), (bits(&x), bits(&y)));
    });
}

#[test]
fn dot_noblas_ignores_the_increments() {
    each_backend(|_| {
        let blas = Blas::random(1, 37, [1, 1], End);
        let want = blas.call("w2v_sdot");
        assert_eq!(Blas { inc_x: 3, inc_y: -2, ..blas }.call("our_dot_noblas"), want);
    });
}

#[test]
fn axpy_takes_one_vector_twice_and_skips_an_alpha_of_zero() {
    each_backend(|_| {
        let mut blas = Blas { alpha: 0.0, ..Blas::random(1, 37, [1, 1], End) };
        let y = blas.y.ptr();
        blas.x.edit(|x| x.fill(f32::NAN));
        AXPYS.iter().for_each(|routine| _ = blas.call(routine));
        assert!(blas.is_untouched());
        unsafe { w2v_saxpy(&37, &1.0, y, &1, y, &1) };
        assert!(zip(blas.y.iter(), blas.y.before()).all(|(&got, before)| got == 2.0 * before));
    });
}

/// gensim reads a float result as a double, which loses bits and turns infinity into NaN.
#[test]
fn results_have_the_range_of_their_types() {
    let (large, tiny) = (2f32.powi(127), f32::from_bits(1));
    let cases = [
        ("w2v_snrm2", large, 6.0 * f64::from(large)),
        ("w2v_snrm2", tiny, 6.0 * f64::from(tiny)),
        ("w2v_dsdot", large, 36.0 * f64::from(large).powi(2)),
        ("w2v_dsdot", tiny, 36.0 * f64::from(tiny).powi(2)),
        ("our_dot", large, f64::INFINITY),
        ("our_dot", f32::INFINITY, f64::INFINITY),
        ("our_dot_double", large, f64::INFINITY),
    ];
    each_backend(|_| {
        for (routine, value, want) in cases {
            let [x, y] = [(); 2].map(|()| Array::new([value; 36], End));
            let blas = Blas { n: 36, alpha: 1.0, x, inc_x: 1, y, inc_y: 1 };
            assert_eq!(blas.call(routine), Some(want), "{routine} of {value}");
        }
    });
}

#[test]
fn addresses_change_no_bit() {
    each_backend(|_| {
        assert_same_anywhere(|at| {
            let blas = Blas::random(1, 1001, [1, 1], at);
            Vec::from_iter(routines().map(|routine| (blas.call(routine), bits(&blas.y))))
        });
    });
}

#[test]
fn bad_pointers_are_refused() {
    let faults: [Fault<Blas>; 3] = [
        ("`X` is NULL", |blas| blas.x.pass_null()),
        ("`X`", |blas| blas.x.pass_misaligned()),
        ("`Y` is NULL", |blas| blas.y.pass_null()),
    ];
    for routine in routines() {
        let takes_y = !["w2v_snrm2", "w2v_sscal"].contains(&routine);
        for (words, spoil) in &faults[..2 + usize::from(takes_y)] {
            let mut blas = Blas::random(1, 5, [1, 1], End);
            spoil(&mut blas);
            assert!(blas.call(routine).is_none_or(f64::is_nan), "{routine}");
            assert_refused(LK_INVALID_ARGUMENT, words);
            assert!(blas.is_untouched(), "{routine}");
            blas.n = 0;
            assert!(blas.call(routine).is_none_or(|result| result == 0.0), "{routine}");
            assert_accepted();
        }
    }
}

#[test]
fn null_scalars_are_refused() {
    let blas = Blas::random(1, 5, [1, 1], End);
    for missing in ["`N`", "`alpha`", "`incX`", "`incY`"] {
        let [n, inc_x, inc_y] =
            [("`N`", &5), ("`incX`", &1), ("`incY`", &1)].map(|(name, value)| {
                if name == missing { std::ptr::null() } else { &raw const *value }
            });
        let alpha = if missing == "`alpha`" { std::ptr::null() } else { &raw const blas.alpha };
        unsafe { w2v_saxpy(n, alpha, blas.x.ptr(), inc_x, blas.y.ptr(), inc_y) };
        assert_refused(LK_INVALID_ARGUMENT, missing);
    }
    assert!(blas.is_untouched());
}
