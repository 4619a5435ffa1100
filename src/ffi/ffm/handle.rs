//! The handle of a model.

use crate::ffm::Ffm;

/// A model.
pub struct LkFfm(pub(super) Ffm);
