//! A factorization machine of the library's, and a naive one that reads the same files.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroU32;
use std::ptr::null;
use std::str::FromStr;

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::*;
use safetensors::{Dtype, SafeTensors};

use super::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub field: u32,
    pub feature: u32,
    pub value: f32,
}

pub type Machine = Handle<LkFfm>;

pub fn unfitted(options: &LkFfmOptions) -> Machine {
    accepted(Handle::new(lk_ffm_free, |model| unsafe { lk_ffm_new(options, model) }))
}

impl Machine {
    pub(super) fn load(file: &File) -> Result<Self, LkStatus> {
        Self::new(lk_ffm_free, |model| unsafe { lk_ffm_load(file.ptr(), model) })
    }

    /// The counts of fields, features and epochs.
    pub(super) fn sizes(&self) -> [usize; 3] {
        let epochs = unsafe { lk_ffm_epoch_count(self.ptr) } as usize;
        unsafe { [lk_ffm_field_count(self.ptr), lk_ffm_feature_count(self.ptr), epochs] }
    }

    /// With AdaGrad's sums, if the model has them.
    pub(super) fn saved(&self) -> File {
        let file = File::new(b"");
        assert_ok(unsafe { lk_ffm_save_checkpoint(self.ptr, file.ptr()) });
        file
    }

    /// Saves the model and returns what the file says, which must predict as the model does, both
    /// by the formula and when it is loaded.
    pub(super) fn check_saving(&self, example: &[Entry]) -> Naive {
        let (file, example) = (self.saved(), &example[..example.len().min(30)]);
        let (loaded, got) = (accepted(Self::load(&file)), self.predict(example));
        assert!(same_floats(&[loaded.predict(example)], &[got]));

        let naive = Naive::parse(&file.content()).unwrap();
        assert_eq!(self.sizes(), [naive.fields, naive.features.len(), naive.epochs as usize]);
        if let Some((want, bound)) = naive.predict(example) {
            assert!((f64::from(got) - want).abs() <= bound, "{got}, not {want}");
        }
        naive
    }

    fn predict(&self, example: &[Entry]) -> f32 {
        let (fields, features, values): (Vec<_>, Vec<_>, Vec<_>) =
            example.iter().map(|entry| (entry.field, entry.feature, entry.value)).collect();
        let (offsets, mut prediction) = ([0, example.len()], -1.0);
        let examples = LkFfmExamples {
            count: 1,
            offsets: offsets.as_ptr(),
            fields: fields.as_ptr(),
            features: features.as_ptr(),
            values: values.as_ptr(),
            labels: null(),
            weights: null(),
        };
        let status = unsafe { lk_ffm_predict(self.ptr, &examples, &mut prediction) };
        if prediction.is_nan() {
            assert!(refusal(status, LK_INVALID_ARGUMENT).contains("overflows"));
        } else {
            assert_ok(status);
        }
        prediction
    }
}

/// All that a model's file says.
#[derive(Debug, PartialEq)]
pub struct Naive {
    pub features: Vec<u32>,
    pub fields: usize,
    dim: usize,
    intercept: f32,
    linear: Vec<f32>,
    latent: Vec<f32>,
    epochs: u32,
    normalize: bool,
    unseen_in_norm: bool,
    /// The most epochs, the rate, the penalties, `shuffle`, the seed and the patience.
    training: (u32, f32, [f32; 2], bool, u64, u32),
    later: Later,
}

/// What version 3 adds.
#[derive(Debug, PartialEq)]
struct Later {
    /// The offset and the scale of a regression's labels.
    labels: Option<[f64; 2]>,
    /// The metric, the share that is held out, `min_count` and the examples fitted.
    training: (String, f32, u32, u64),
    sums: Option<Vec<f32>>,
    attachment: Vec<u8>,
}

impl Later {
    /// What an earlier file means.
    fn absent() -> Self {
        Self { labels: None, training: ("loss".into(), 0.0, 1, 0), sums: None, attachment: vec![] }
    }

    /// All but the tensors.
    fn parse(metadata: &Metadata) -> Option<Self> {
        let offset = setting(metadata, "label_offset").filter(|it: &f64| it.is_finite())?;
        let scale =
            setting(metadata, "label_scale").filter(|it: &f64| it.is_finite() && *it > 0.0)?;
        let metric = metadata.get("metric")?;
        let labels = match (metadata.get("objective")?.as_str(), metric.as_str()) {
            ("classification", "loss" | "auc" | "rmse") if [offset, scale] == [0.0, 1.0] => None,
            ("regression", "loss" | "rmse") => Some([offset, scale]),
            _ => return None,
        };
        let training = (
            metric.clone(),
            setting(metadata, "validation_fraction").filter(|it| (0.0..1.0).contains(it))?,
            setting::<NonZeroU32>(metadata, "min_count")?.get(),
            setting(metadata, "examples_fitted")?,
        );
        Some(Self { labels, training, ..Self::absent() })
    }
}

type Metadata = HashMap<String, String>;

fn setting<T: FromStr>(metadata: &Metadata, key: &str) -> Option<T> {
    metadata.get(key)?.parse().ok()
}

impl Naive {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
        let (tensors, metadata) =
            (SafeTensors::deserialize(bytes).ok()?, header.metadata().as_ref()?);
        let &[count, fields, dim] = tensors.tensor("latent").ok()?.shape() else { return None };
        let words = |name, dtype, shape: &[usize]| {
            let tensor = tensors.tensor(name).ok()?;
            let words = tensor.data().as_chunks().0.iter().copied().map(u32::from_le_bytes);
            (tensor.dtype() == dtype && tensor.shape() == shape).then(|| Vec::from_iter(words))
        };
        let floats = |name, shape: &[usize]| -> Option<Vec<f32>> {
            let floats = words(name, Dtype::F32, shape)?.into_iter().map(f32::from_bits);
            floats.map(|float| float.is_finite().then_some(float)).collect()
        };
        let rate = |key| setting(metadata, key).filter(|rate| (0.0..=f32::MAX).contains(rate));
        let version =
            setting::<usize>(metadata, "format_version").filter(|it| (1..=3).contains(it))?;
        let mut later = if version == 3 { Later::parse(metadata)? } else { Later::absent() };
        let mut tensor_count = if version == 1 { 3 } else { 4 };
        if version == 3 && tensors.tensor("latent_sums").is_ok() {
            let sums = [
                floats("intercept_sum", &[])?,
                floats("linear_sums", &[count])?,
                floats("latent_sums", &[count, fields])?,
            ];
            later.sums = Some(Some(sums.concat()).filter(|it| it.iter().all(|&sum| sum >= 1.0))?);
            tensor_count += 3;
        }
        if let (3, Ok(it)) = (version, tensors.tensor("attachment")) {
            later.attachment =
                (it.dtype() == Dtype::U8 && it.shape().len() == 1).then(|| it.data().into())?;
            tensor_count += 1;
        }
        let model = Self {
            features: words("features", Dtype::U32, &[count])?,
            fields,
            dim,
            intercept: if version == 1 { 0.0 } else { floats("intercept", &[])?[0] },
            linear: floats("linear", &[count])?,
            latent: floats("latent", &[count, fields, dim])?,
            epochs: setting(metadata, "epochs_fitted")?,
            normalize: setting(metadata, "normalize")?,
            unseen_in_norm: metadata
                .get("unseen_in_norm")
                .map_or(Some(false), |it| it.parse().ok())?,
            training: (
                setting(metadata, "epochs")?,
                rate("learning_rate").filter(|&rate| rate > 0.0)?,
                [rate("lambda_linear")?, rate("lambda_latent")?],
                setting(metadata, "shuffle")?,
                setting(metadata, "seed")?,
                setting(metadata, "patience")?,
            ),
            later,
        };
        let valid = metadata.get("format")? == "lanekit-ffm"
            && setting::<NonZeroU32>(metadata, "latent_dim")?.get() as usize == dim
            && (1..=1 << 12).contains(&fields)
            && fields * fields * dim.next_multiple_of(4) <= 1 << 24
            && model.training.0.min(model.epochs) >= 1
            && tensors.len() == tensor_count
            && BTreeSet::from_iter(&model.features).len() == count;
        valid.then_some(model)
    }

    /// The prediction and the most error that floats can give it, unless they may overflow.
    fn predict(&self, example: &[Entry]) -> Option<(f64, f64)> {
        let known = |entry: &Entry| {
            let row = self.features.iter().position(|&feature| feature == entry.feature)?;
            let field = entry.field as usize;
            (field < self.fields).then_some((row, field, f64::from(entry.value)))
        };
        let entries = Vec::from_iter(example.iter().filter_map(known));
        let counts = |entry: &&Entry| {
            known(entry).is_some() || (self.unseen_in_norm && (entry.field as usize) < self.fields)
        };
        let norm =
            example.iter().filter(counts).map(|it| f64::from(it.value).powi(2)).sum::<f64>().sqrt();
        let scale = if self.normalize && norm > 0.0 { 1.0 / norm } else { 1.0 };
        let vector =
            |row, field| &self.latent[(row * self.fields + field) * self.dim..][..self.dim];

        let (mut response, mut magnitude) =
            (f64::from(self.intercept), f64::from(self.intercept.abs()));
        for (i, &(row_i, field_i, x_i)) in entries.iter().enumerate() {
            let linear = f64::from(self.linear[row_i]) * x_i * scale;
            (response, magnitude) = (response + linear, magnitude + linear.abs());
            for (j, &(row_j, field_j, x_j)) in entries.iter().enumerate() {
                for (&v, &w) in vector(row_i, field_j).iter().zip(vector(row_j, field_i)) {
                    let term = f64::from(v) * f64::from(w) * x_i * x_j * scale * scale;
                    response += if i < j { term } else { 0.0 };
                    magnitude += term.abs();
                }
            }
        }
        let moderate = self.linear.iter().chain(&self.latent).all(|weight| weight.abs() < 1e9)
            && norm * scale < 1e9;
        // A term is rounded at most once for each that is added to it. A probability has a slope of
        // at most 1/4.
        let roundings = (entries.len().pow(2) * self.dim + entries.len() + 8) as f64;
        let Some([offset, unit]) = self.later.labels else {
            let probability = 1.0 / (1.0 + (-response).exp());
            return moderate.then_some((probability, U * (4.0 + roundings * magnitude / 4.0)));
        };
        let (label, tiny) = (offset + unit * response, f64::from(f32::MIN_POSITIVE));
        let bound = U * label.abs() + tiny + unit * roundings * (U * magnitude + tiny);
        (moderate && label.abs() + bound < f32::MAX.into()).then_some((label, bound))
    }
}
