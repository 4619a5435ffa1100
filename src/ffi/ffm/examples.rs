//! Examples, from the caller's arrays or from a file.

use std::ffi::c_char;
use std::ptr;

use super::options::{LK_FFM_CLASSIFICATION, LkFfmObjective};
use crate::ffi::lanekit::LkStatus;
use crate::ffi::support::arguments::{self, create, destroy, sizes, slice, unless_null};
use crate::ffi::support::with_status;
use crate::ffm::{FfmData, FfmExamples, FfmLabelled};
use crate::runtime::Result;

/// The examples of a file.
pub struct LkFfmData(FfmData);

/// Sparse examples. Example i owns the entries from `offsets[i]` up to `offsets[i + 1]`, in any
/// order. To take a part, advance `offsets`, `labels` and `weights`, and lower `count`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LkFfmExamples {
    /// The number of examples.
    pub count: usize,
    /// `count + 1` offsets that never fall. The first need not be 0.
    pub offsets: *const usize,
    /// Each entry's field, numbered from 0. The model grows with the greatest.
    pub fields: *const u32,
    /// Each entry's feature. Any numbers will do, such as hashes.
    pub features: *const u32,
    /// Each entry's value, which is finite.
    pub values: *const f32,
    /// Each example's label: 1, or else 0 or -1. For a regression it is any finite number. Only
    /// fitting reads them.
    pub labels: *const f32,
    /// NULL, or each example's weight in the loss, which is finite and at least 0. Only their
    /// ratios count, and an example of weight 0 is as if absent. Only fitting reads them.
    pub weights: *const f32,
}

impl LkFfmExamples {
    /// # Safety
    /// The arrays are as long as the offsets say.
    pub(super) unsafe fn view(&self) -> Result<FfmExamples<'_>> {
        sizes([("examples->count", self.count)])?;
        let offsets = arguments::offsets("examples->offsets", self.offsets, self.count)?;
        let entries = offsets.last().copied().unwrap_or(0);
        Ok(FfmExamples {
            offsets,
            fields: slice("examples->fields", self.fields, entries)?,
            features: slice("examples->features", self.features, entries)?,
            values: slice("examples->values", self.values, entries)?,
        })
    }

    /// # Safety
    /// The arrays are as long as the offsets and the count say.
    pub(super) unsafe fn labelled(&self) -> Result<FfmLabelled<'_>> {
        Ok(FfmLabelled {
            examples: self.view()?,
            labels: slice("examples->labels", self.labels, self.count)?,
            weights: unless_null(self.weights, || {
                slice("examples->weights", self.weights, self.count)
            })?,
        })
    }
}

/// Reads a libffm file into `*data`, and describes it in `*examples`, whose arrays `*data` owns.
///
/// Each line is `label field:feature:value ...`. A label is 1, or else 0 or -1, which become 0. A
/// file to predict may have no label on any line, and `labels` is then NULL. gzip, commas, blank
/// lines, tabs, any line ending and a byte-order mark are accepted. Anything else that does not
/// fit, and a file without examples, is `LK_MALFORMED_FILE`, with the line in the message. An entry
/// has at most 65535 bytes; only memory limits a line or the file. It is parsed on up to
/// `lk_get_num_threads` threads, which end with the call.
///
/// # Safety
/// `path` is a C string, and `data` and `examples` are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_data_read(
    path: *const c_char,
    data: *mut *mut LkFfmData,
    examples: *mut LkFfmExamples,
) -> LkStatus {
    with_status("lk_ffm_data_read", || read(path, LK_FFM_CLASSIFICATION, data, examples))
}

/// `lk_ffm_data_read` for either objective. The labels of a regression are any finite numbers.
///
/// # Safety
/// `path` is a C string, and `data` and `examples` are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_data_read_for(
    path: *const c_char,
    objective: LkFfmObjective,
    data: *mut *mut LkFfmData,
    examples: *mut LkFfmExamples,
) -> LkStatus {
    with_status("lk_ffm_data_read_for", || read(path, objective, data, examples))
}

/// # Safety
/// As for [`lk_ffm_data_read_for`].
unsafe fn read(
    path: *const c_char,
    objective: LkFfmObjective,
    data: *mut *mut LkFfmData,
    examples: *mut LkFfmExamples,
) -> Result<()> {
    let (path, examples) =
        (arguments::path("path", path)?, arguments::output("examples", examples)?);
    create("data", data, || FfmData::read_for(path, objective.known()?).map(LkFfmData))?;
    let FfmLabelled { examples: read, labels, .. } = (**data).0.labelled();
    examples.write(LkFfmExamples {
        count: read.count(),
        offsets: read.offsets.as_ptr(),
        fields: read.fields.as_ptr(),
        features: read.features.as_ptr(),
        values: read.values.as_ptr(),
        labels: if labels.is_empty() { ptr::null() } else { labels.as_ptr() },
        weights: ptr::null(),
    });
    Ok(())
}

/// Frees the examples of a file, and ignores NULL.
///
/// # Safety
/// `data` came from `lk_ffm_data_read`, and neither it nor its arrays are used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lk_ffm_data_free(data: *mut LkFfmData) {
    destroy(data)
}
