//! Owners of a model handle and of its examples.

use std::ptr::null_mut;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::LkStatus;

use super::call::{Entry, random_entries};
use crate::support::{Array, Placement, assert_ok, default_options};

pub fn defaults() -> LkFfmOptions {
    default_options(lk_ffm_options_init)
}

/// The arrays behind an `LkFfmExamples`.
pub struct Examples {
    pub count: usize,
    pub offsets: Array<usize>,
    pub fields: Array<u32>,
    pub features: Array<u32>,
    pub values: Array<f32>,
    pub labels: Array<f32>,
}

impl Examples {
    /// From each example's label and entries.
    pub fn new(rows: &[(f32, Vec<Entry>)]) -> Self {
        let entries = || rows.iter().flat_map(|row| &row.1);
        let mut offsets = vec![0];
        rows.iter().for_each(|row| offsets.push(offsets[offsets.len() - 1] + row.1.len()));
        Self {
            count: rows.len(),
            offsets: Array::new(offsets, Placement::End),
            fields: Array::new(entries().map(|entry| entry.0 as u32), Placement::End),
            features: Array::new(entries().map(|entry| entry.1 as u32), Placement::End),
            values: Array::new(entries().map(|entry| entry.2), Placement::End),
            labels: Array::new(rows.iter().map(|row| row.0), Placement::End),
        }
    }

    /// Eight examples of four entries in three fields, labelled 0 and 1 in turn.
    pub fn small() -> Self {
        Self::new(&Vec::from_iter((0..8).map(|i| ((i % 2) as f32, random_entries(i, 3, 4)))))
    }

    pub fn raw(&self) -> LkFfmExamples {
        LkFfmExamples {
            count: self.count,
            offsets: self.offsets.ptr(),
            fields: self.fields.ptr(),
            features: self.features.ptr(),
            values: self.values.ptr(),
            labels: self.labels.ptr(),
        }
    }
}

pub struct Machine(pub *mut LkFfm);

// Many threads may predict with one model.
unsafe impl Sync for Machine {}

impl Machine {
    /// The status of `lk_ffm_new`, and what it stored.
    pub fn try_new(options: *const LkFfmOptions) -> (LkStatus, Self) {
        let mut model = null_mut();
        (unsafe { lk_ffm_new(options, &mut model) }, Self(model))
    }

    pub fn new(options: *const LkFfmOptions) -> Self {
        let (status, machine) = Self::try_new(options);
        assert_ok(status);
        machine
    }

    pub fn fitted(options: *const LkFfmOptions, examples: &Examples) -> Self {
        let machine = Self::new(options);
        assert_ok(machine.fit(examples));
        machine
    }

    pub fn fit(&self, examples: &Examples) -> LkStatus {
        unsafe { lk_ffm_fit(self.0, &examples.raw()) }
    }

    pub fn predict(&self, examples: &Examples) -> Vec<f32> {
        let probabilities = Array::new(vec![f32::NAN; examples.count], Placement::End);
        assert_ok(unsafe { lk_ffm_predict(self.0, &examples.raw(), probabilities.ptr()) });
        probabilities.to_vec()
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        unsafe { lk_ffm_free(self.0) }
    }
}
