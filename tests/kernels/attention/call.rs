//! The inputs of a call.

use std::ptr::{from_ref, null};

use lanekit::ffi::attention::*;
use lanekit::ffi::lanekit::LkStatus;

use crate::support::tensor::*;
use crate::support::*;

/// The extents of a call without batch axes.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Those of the queries, and those of the keys.
    pub heads: [i64; 2],
    pub queries: i64,
    pub keys: i64,
    /// That of a key, and that of a value.
    pub sizes: [i64; 2],
}

/// A shape for each way through the kernels. Each has more than one block of 128 keys.
pub const ROUTES: [Shape; 5] = [
    // Up to eight queries of a key head read keys and values where they lie.
    Shape { heads: [2, 2], queries: 1, keys: 300, sizes: [16, 32] },
    Shape { heads: [2, 1], queries: 2, keys: 140, sizes: [8, 112] },
    Shape { heads: [1, 1], queries: 7, keys: 133, sizes: [8, 24] },
    // They copy what does not fill a vector.
    Shape { heads: [3, 1], queries: 1, keys: 261, sizes: [7, 19] },
    // More queries copy all.
    Shape { heads: [2, 1], queries: 11, keys: 135, sizes: [12, 21] },
];

impl Shape {
    /// Those of q, k and v.
    pub fn of_inputs(self) -> [[i64; 3]; 3] {
        let Self { heads: [heads, key_heads], queries, keys, sizes: [size, value_size] } = self;
        [[heads, queries, size], [key_heads, keys, size], [key_heads, keys, value_size]]
    }
}

#[derive(Clone, Debug)]
pub struct Attention {
    pub q: Strided,
    pub k: Strided,
    pub v: Strided,
    pub mask: Option<Strided>,
    pub causal: bool,
    /// 0 for the default.
    pub scale: f32,
}

impl Attention {
    pub fn of([q, k, v]: [Strided; 3]) -> Self {
        Self { q, k, v, mask: None, causal: false, scale: 0.0 }
    }

    /// Queries in f32, and a cache of that type. The weights are far from even.
    pub fn seeded(shape: Shape, cache: Dtype, layout: Arrangement) -> Self {
        let [q, k, v] = shape.of_inputs();
        let q = Strided::new(Dtype::F32, &q, layout, &floats_around(0.0, 6.0, 1, count(&q)));
        Self::of([q, Strided::seeded(cache, &k, layout, 2), Strided::seeded(cache, &v, layout, 3)])
    }

    pub fn dense(shape: Shape) -> Self {
        Self::seeded(shape, Dtype::F32, Arrangement::IMPLICIT)
    }

    pub fn causal(self) -> Self {
        Self { causal: true, ..self }
    }

    /// With a mask that shows a key if `sees` says so of its row-major index. A mask of floats adds
    /// seeded values to the scores of those.
    pub fn masked(self, dtype: Dtype, shape: &[i64], sees: impl Fn(i64) -> bool) -> Self {
        let element = |(added, index)| match (dtype, sees(index)) {
            (Dtype::Bool, seen) => f64::from(seen),
            (_, true) => 3.0 * added,
            (_, false) => f64::NEG_INFINITY,
        };
        let values = Vec::from_iter(spread(4, count(shape)).into_iter().zip(0..).map(element));
        Self { mask: Some(Strided::dense(dtype, shape, &values)), ..self }
    }

    /// The shape of q, but with `last` in place of the size.
    pub fn shape_ending_in(&self, last: i64) -> Vec<i64> {
        [self.q.shape().split_last().unwrap().1, &[last]].concat()
    }

    pub fn output(&self, dtype: Dtype, layout: Arrangement) -> Strided {
        Strided::unwritten(dtype, &self.shape_ending_in(*self.v.shape().last().unwrap()), layout)
    }

    pub fn tensors<'a>(&'a self, out: &'a Strided) -> Vec<&'a Strided> {
        [&self.q, &self.k, &self.v, out].into_iter().chain(&self.mask).collect()
    }

    pub fn status(&self, out: &Strided) -> LkStatus {
        let (causal, scale) = (self.causal.into(), self.scale);
        let defaults = default_options(lk_attention_options_init);
        self.status_with(&LkAttentionOptions { causal, scale, ..defaults }, out)
    }

    pub fn status_with(&self, options: *const LkAttentionOptions, out: &Strided) -> LkStatus {
        let [q, k, v, out] = [&self.q, &self.k, &self.v, out].map(Strided::descriptor);
        let mask = self.mask.as_ref().map(Strided::descriptor);
        unsafe { lk_attention(&q, &k, &v, mask.as_ref().map_or(null(), from_ref), options, &out) }
    }

    /// The result in f32.
    #[track_caller]
    pub fn run(&self) -> Strided {
        let out = self.output(Dtype::F32, Arrangement::IMPLICIT);
        assert_ok(self.status(&out));
        out
    }

    /// Asserts that the call writes the model's result to `out`, and nothing else.
    #[track_caller]
    pub fn check_into(&self, out: &Strided) {
        let expected = super::model::expected(self);
        assert_ok(writing_only(&[out], &self.tensors(out), || self.status(out)));
        assert_matches(out, &expected, format_args!("{self:?} into {out:?}"));
    }

    #[track_caller]
    pub fn check(&self) {
        self.check_into(&self.output(Dtype::F32, Arrangement::IMPLICIT));
    }
}
