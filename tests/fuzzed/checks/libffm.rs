//! The reader of libffm files.

use std::collections::BTreeSet;
use std::ptr::{null, null_mut};
use std::slice::from_raw_parts;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::*;

use super::machine::{Entry, unfitted};
use super::support::*;
use super::{Outcome, text};

const MEMORY_LIMIT: u64 = 1 << 16;

/// A label if the file has any, and the entries. A classifier's label is 0 or 1.
type Example = (Option<f32>, Vec<Entry>);

/// The input is a file, with [repeats](expanded). The outcome is that for a regression, which takes
/// more labels.
pub fn check(input: &[u8]) -> Outcome {
    check_for(input, LK_FFM_CLASSIFICATION);
    check_for(input, LK_FFM_REGRESSION)
}

fn check_for(input: &[u8], objective: LkFfmObjective) -> Outcome {
    let (mut rng, bytes) = (settings_for(input), expanded(input));
    let file = File::inflating_to(&bytes);
    let mut raw: LkFfmExamples = unsafe { std::mem::zeroed() };
    let read = |data| unsafe { lk_ffm_data_read_for(file.ptr(), objective, data, &mut raw) };
    let data = Handle::new(lk_ffm_data_free, read);
    match parse(&bytes, objective) {
        Ok(examples) => {
            let _data = accepted(data);
            assert_eq!(unsafe { copied(&raw) }, examples);
            check_fit(&file, objective, (&raw, far_labels(&bytes)), &examples, &mut rng);
            Outcome::Accepted
        }
        Err(place) => {
            file.assert_refused(status_of(&data), LK_MALFORMED_FILE, place);
            assert!(raw.count == 0 && raw.offsets.is_null());
            Outcome::Refused
        }
    }
}

fn parse(bytes: &[u8], objective: LkFfmObjective) -> Result<Vec<Example>, Place> {
    let entry = |word: &str| {
        let [field, feature, value] = Vec::from_iter(word.split(':'))[..] else { return None };
        let value = value.parse().ok().filter(|value: &f32| value.is_finite())?;
        Some(Entry { field: field.parse().ok()?, feature: feature.parse().ok()?, value })
    };
    let mut labelled = None;
    text::parse_lines(&without_commas(bytes), |words| {
        if !*labelled.get_or_insert(!words[0].contains(':')) {
            return Some((None, words.iter().map(|word| entry(word)).collect::<Option<_>>()?));
        }
        let label = match (objective, words[0].parse::<f32>().ok()?) {
            (LK_FFM_REGRESSION, label) if label.is_finite() => label,
            (_, label @ (-1.0 | 0.0 | 1.0)) => label.max(0.0),
            _ => return None,
        };
        Some((Some(label), words[1..].iter().map(|word| entry(word)).collect::<Option<_>>()?))
    })
}

fn without_commas(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|&it| if it == b',' { b' ' } else { it }).collect()
}

/// If the first label is far from 0, that and each label's distance from it. A fit to the file takes
/// those, which keep digits that the floats of its arrays have lost.
fn far_labels(bytes: &[u8]) -> Option<(f64, Vec<f32>)> {
    let labels =
        text::parse_lines(&without_commas(bytes), |words| words[0].parse::<f64>().ok()).ok()?;
    let first = Some(labels[0]).filter(|it| (1024.0..1e20).contains(&it.abs()))?;
    Some((first, labels.iter().map(|label| (label - first) as f32).collect()))
}

/// A saved model with `origin` added to its `label_offset`: its header, unpadded, and its tensors.
fn shifted(saved: &[u8], origin: f64) -> (String, &[u8]) {
    const KEY: &str = r#""label_offset":""#;
    let (len, rest) = saved.split_first_chunk().unwrap();
    let (header, tensors) = rest.split_at(u64::from_le_bytes(*len) as usize);
    let (before, after) = str::from_utf8(header).unwrap().trim_end().split_once(KEY).unwrap();
    let (offset, after) = after.split_once('"').unwrap();
    (format!("{before}{} {after}", offset.parse::<f64>().unwrap() + origin), tensors)
}

unsafe fn copied(raw: &LkFfmExamples) -> Vec<Example> {
    assert!(raw.weights.is_null());
    unsafe {
        let entry = |at| Entry {
            field: *raw.fields.add(at),
            feature: *raw.features.add(at),
            value: *raw.values.add(at),
        };
        let ranges = from_raw_parts(raw.offsets, raw.count + 1).array_windows();
        let entries = ranges.map(|&[start, end]| (start..end).map(entry).collect());
        (0..raw.count)
            .map(|at| (!raw.labels.is_null()).then(|| *raw.labels.add(at)))
            .zip(entries)
            .collect()
    }
}

/// Fits a model to the file, which must be the model of its arrays, and a sound one.
fn check_fit(
    file: &File,
    objective: LkFfmObjective,
    (raw, far): (&LkFfmExamples, Option<(f64, Vec<f32>)>),
    examples: &[Example],
    rng: &mut fastrand::Rng,
) {
    let mut options: LkFfmOptions = unsafe { std::mem::zeroed() };
    assert_ok(unsafe { lk_ffm_options_init(&mut options, size_of_val(&options)) });
    (options.epochs, options.workers, options.memory_limit) = (2, 1, MEMORY_LIMIT);
    options.objective = objective;
    (options.latent_dim, options.normalize) = (rng.u32(1..10), rng.u16(..2));

    let entries = || examples.iter().flat_map(|(_, entries)| entries);
    let k = BTreeSet::from_iter(entries().map(|entry| entry.feature)).len() as u128;
    let m = entries().map(|entry| u128::from(entry.field) + 1).max().unwrap_or(0);
    let d = u128::from(options.latent_dim.next_multiple_of(4));
    let bytes = 4 * k * (m * d + 1) + 4 * k * (m + 1) + 24 * k + 4 * m * m * d;
    // A squared error diverges at far smaller values than a log-loss does.
    let safe = if objective == LK_FFM_REGRESSION { 1.0 } else { 1e3 };
    let may_overflow = options.normalize == 0 && entries().any(|entry| entry.value.abs() > safe);

    let [model, of_arrays] = [(); 2].map(|()| unfitted(&options));
    let status = unsafe { lk_ffm_fit_file(model.ptr, file.ptr(), null(), None, null_mut()) };
    if k == 0 || raw.labels.is_null() {
        file.assert_refused(status, LK_MALFORMED_FILE, Place::Anywhere);
    } else if bytes > MEMORY_LIMIT.into() {
        file.assert_refused(status, LK_INVALID_ARGUMENT, Place::Anywhere);
    } else if may_overflow && status != LK_OK {
        let message = refusal(status, LK_INVALID_ARGUMENT);
        assert!(message.contains("`normalize`"), "{message}");
    } else {
        assert_ok(status);
        assert_eq!(model.sizes(), [m as usize, k as usize, 2]);
        let (origin, labels) = far.as_ref().map_or((0.0, raw.labels), |it| (it.0, it.1.as_ptr()));
        let raw = &LkFfmExamples { labels, ..*raw };
        assert_ok(unsafe { lk_ffm_fit(of_arrays.ptr, raw, null(), None, null_mut()) });
        model.check_saving(&examples[0].1);
        let [of_arrays, of_file] = [of_arrays.saved().content(), model.saved().content()];
        assert!(shifted(&of_arrays, origin) == shifted(&of_file, 0.0));
        return;
    }
    assert_eq!(model.sizes(), [0; 3]);
}
