//! Strided tensors of every type in guarded memory, and what their families' tests share.

mod dtype;
mod expected;
mod faults;
mod geometry;
mod seeded;
mod sharing;
mod strided;
mod threads;

pub use dtype::Dtype;
pub use expected::{Expected, accurate_sum, assert_matches, assert_recorded, rounding_error};
pub use faults::{assert_refuses, check_descriptors};
pub use geometry::{Arrangement, Geometry, count, layouts, shapes};
pub use seeded::{Specials, specials, spread};
pub use sharing::{OVER_2_MB, apart, in_place, interleaved, overlapping, room};
pub use strided::{Strided, writing_only};
pub use threads::assert_right_on_any_threads;
