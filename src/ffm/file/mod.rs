//! A model as a safetensors file. The manual lists its tensors and its metadata.
//!
//! | Version | What it adds | Without that |
//! |---|---|---|
//! | 2 | `intercept`, `unseen_in_norm` | 0, false |
//! | 3 | Regression, `examples_fitted` and three settings; optional sums and attachment | Defaults |
//!
//! Tensors pass straight between the file and the model, so neither way needs memory for a second
//! copy.

mod reader;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use reader::{FORMAT, Header, Reader, VERSION};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

use super::feature_index::FeatureIndex;
use super::fitted::Fitted;
use super::layout::Shape;
use super::objective::{FfmObjective, Targets};
use super::options::FfmOptions;
use super::store::Store;
use super::tiles::Tiling;
use crate::runtime::{Error, Result, require, require_headroom, try_zeroed};

const _: () = assert!(cfg!(target_endian = "little"), "safetensors are little-endian");

/// What decides the tensors of a file.
#[derive(Clone, Copy)]
struct Contents {
    version: u32,
    features: usize,
    fields: usize,
    latent_dim: u32,
    has_sums: bool,
    /// The bytes of the attachment, if there is one.
    attachment: Option<usize>,
}

impl Contents {
    /// The name, type and shape of each tensor, in the order in which they are written.
    fn tensors(self) -> impl Iterator<Item = (&'static str, Dtype, Vec<usize>)> {
        let Self { features: k, fields: m, has_sums, attachment, .. } = self;
        let all = [
            (self.version >= 2, ("intercept", Dtype::F32, vec![])),
            (true, ("features", Dtype::U32, vec![k])),
            (true, ("linear", Dtype::F32, vec![k])),
            (true, ("latent", Dtype::F32, vec![k, m, self.latent_dim as usize])),
            (has_sums, ("intercept_sum", Dtype::F32, vec![])),
            (has_sums, ("linear_sums", Dtype::F32, vec![k])),
            (has_sums, ("latent_sums", Dtype::F32, vec![k, m])),
            (attachment.is_some(), ("attachment", Dtype::U8, vec![attachment.unwrap_or(0)])),
        ];
        all.into_iter().filter_map(|(is_there, tensor)| is_there.then_some(tensor))
    }

    /// Those of a header whose tensors are exactly those of a model.
    fn of(header: &Header, version: u32, latent_dim: u32) -> Result<Self> {
        let mut others = header.metadata.tensors();
        let extent = |name: &str, axis| others.get(name)?.shape.get(axis).copied();
        let contents = Self {
            version,
            features: extent("features", 0).unwrap_or(0),
            fields: extent("latent", 1).unwrap_or(0).max(1),
            latent_dim,
            has_sums: version >= 3 && others.contains_key("latent_sums"),
            attachment: extent("attachment", 0).filter(|_| version >= 3),
        };
        let malformed = |name: &str, problem: &str| {
            Error::malformed(header.path, format_args!("the tensor `{name:.60}` {problem}"))
        };
        for (name, dtype, shape) in contents.tensors() {
            let found = others.remove(name).ok_or_else(|| malformed(name, "is missing"))?;
            if (found.dtype, &found.shape) != (dtype, &shape) {
                let extents = format!("{:?}", found.shape);
                let problem = format!("is {} {extents:.80}, not {dtype} {shape:?}", found.dtype);
                return Err(malformed(name, &problem));
            }
        }
        others.keys().min().map_or(Ok(contents), |name| Err(malformed(name, "is unknown")))
    }
}

/// Makes `write_settings` and `read_settings` from one list, so that the two cannot disagree. Each
/// group of settings follows the version that added it.
macro_rules! saved_settings {
    ($($since:literal: $($name:ident),*;)*) => {
        fn write_settings(options: &FfmOptions) -> impl Iterator<Item = (&'static str, String)> {
            [$($((stringify!($name), options.$name.to_string()),)*)*].into_iter()
        }

        fn read_settings(header: &Header, version: u32) -> Result<FfmOptions> {
            let mut options = FfmOptions::default();
            $(if version >= $since {
                $(options.$name = header.get(stringify!($name))?;)*
            })*
            Ok(options)
        }
    };
}

// `workers`, `memory_limit` and `buffer_size` describe the machine and not the model.
saved_settings! {
    1: latent_dim, epochs, learning_rate, lambda_linear, lambda_latent, normalize, shuffle, seed,
        patience;
    3: objective, metric, validation_fraction, min_count;
}

/// The start of a file, up to its tensors, and the bytes of those.
fn header(
    options: &FfmOptions,
    fitted: &Fitted,
    with_sums: bool,
    attachment: &[u8],
) -> io::Result<(Vec<u8>, usize)> {
    let facts = [
        ("format", FORMAT.to_owned()),
        ("format_version", VERSION.to_string()),
        ("epochs_fitted", fitted.epochs.to_string()),
        ("examples_fitted", fitted.examples.to_string()),
        ("unseen_in_norm", fitted.unseen_in_norm.to_string()),
        ("label_offset", fitted.targets.offset.to_string()),
        ("label_scale", fitted.targets.scale.to_string()),
    ];
    let texts = write_settings(options).chain(facts).map(|(key, text)| (key.to_owned(), text));
    let contents = Contents {
        version: VERSION,
        features: fitted.features.by_row().len(),
        fields: fitted.fields(),
        latent_dim: options.latent_dim,
        has_sums: with_sums && fitted.squares.is_some(),
        attachment: Some(attachment.len()).filter(|&len| len > 0),
    };
    let mut end = 0;
    let tensors = contents.tensors().map(|(name, dtype, shape)| {
        let start = end;
        end += shape.iter().product::<usize>() * dtype.bitsize() / 8;
        (name.to_owned(), TensorInfo { dtype, shape, data_offsets: (start, end) })
    });
    let metadata = Metadata::new(Some(texts.collect()), tensors.collect());
    // A `Value` sorts its keys, so the same model gives the same bytes.
    let json = serde_json::to_value(metadata.map_err(io::Error::other)?)?.to_string();
    let len = json.len().next_multiple_of(8);
    let mut bytes = (len as u64).to_le_bytes().to_vec();
    write!(bytes, "{json:len$}").map(|()| (bytes, end))
}

/// The number of bytes that [`write()`] writes.
pub fn len(
    options: &FfmOptions,
    fitted: &Fitted,
    with_sums: bool,
    attachment: &[u8],
) -> io::Result<usize> {
    header(options, fitted, with_sums, attachment).map(|(header, tensors)| header.len() + tensors)
}

/// Writes a model with an attachment, and `with_sums` AdaGrad's sums if it has them.
pub fn write(
    file: &mut impl Write,
    options: &FfmOptions,
    fitted: &Fitted,
    with_sums: bool,
    attachment: &[u8],
) -> io::Result<()> {
    let (features, squares) =
        (fitted.features.by_row(), fitted.squares.as_ref().filter(|_| with_sums));
    file.write_all(&header(options, fitted, with_sums, attachment)?.0)?;
    file.write_all(bytes_of(&fitted.weights.intercept))?;
    file.write_all(cast_slice(features))?;
    write_rows(file, &fitted.weights, features.len(), options.latent_dim)?;
    if let Some(squares) = squares {
        file.write_all(bytes_of(&squares.intercept))?;
        write_rows(file, squares, features.len(), 1)?;
    }
    file.write_all(attachment)
}

/// The linear and then the latent part of the first `rows`, with `len` floats of each block.
fn write_rows(file: &mut impl Write, store: &Store, rows: usize, len: u32) -> io::Result<()> {
    file.write_all(cast_slice(&store.linear[..rows]))?;
    let mut runs = store.tiling.in_row_order(rows, len);
    runs.try_for_each(|run| file.write_all(cast_slice(&store.latent[run])))
}

pub fn load(path: &Path) -> Result<(FfmOptions, Fitted)> {
    require_headroom()?;
    let unreadable = |error| Error::reading(path, error);
    let mut file = File::open(path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    read(path, &mut file, metadata.is_file().then_some(metadata.len()))
}

/// Reads a model from a stream of `len` bytes, if that is known. `path` is for messages.
pub fn read(path: &Path, file: &mut dyn Read, len: Option<u64>) -> Result<(FfmOptions, Fitted)> {
    let mut reader = Reader::new(path, file, len);
    let header = reader.header()?;
    let malformed = |problem: Error| Error::malformed(path, problem);
    let version = header.get("format_version")?;
    let options = read_settings(&header, version)?;
    options.validate().map_err(malformed)?;
    let (mut targets, mut examples) =
        (Targets { objective: options.objective, ..Targets::SIGNS }, 0);
    if version >= 3 {
        (targets.offset, targets.scale) = (header.get("label_offset")?, header.get("label_scale")?);
        examples = header.get("examples_fitted")?;
    }
    let epochs = header.get("epochs_fitted")?;
    check_facts(epochs, targets).map_err(malformed)?;
    let unseen_in_norm = header.text("unseen_in_norm").is_some() && header.get("unseen_in_norm")?;
    let contents = Contents::of(&header, version, options.latent_dim)?;
    let shape = Shape::padded(contents.fields, options.latent_dim);
    shape.validate().map_err(malformed)?;

    let tiling = Tiling::new(shape, contents.features);
    let mut by_row = try_zeroed::<u32>(contents.features)?;
    let mut attachment = try_zeroed::<u8>(contents.attachment.unwrap_or(0))?;
    let mut weights = Store::zeroed(tiling)?;
    let mut squares = contents.has_sums.then(|| Store::zeroed(tiling.of_squares())).transpose()?;
    for name in header.metadata.offset_keys() {
        let (store, len) = match &mut squares {
            Some(squares) if name.contains("_sum") => (squares, 1),
            _ => (&mut weights, options.latent_dim),
        };
        match name.as_str() {
            "features" => reader.fill(cast_slice_mut(&mut by_row))?,
            "attachment" => reader.fill(&mut attachment)?,
            "intercept" | "intercept_sum" => reader.fill(bytes_of_mut(&mut store.intercept))?,
            "linear" | "linear_sums" => reader.fill(cast_slice_mut(&mut store.linear))?,
            _ => (store.tiling.in_row_order(contents.features, len))
                .try_for_each(|run| reader.fill(cast_slice_mut(&mut store.latent[run])))?,
        }
    }
    reader.finish()?;
    if !weights.is_finite() {
        return Err(Error::malformed(path, "a weight is not finite"));
    }
    if squares.as_mut().is_some_and(|squares| !has_valid_sums(squares)) {
        return Err(Error::malformed(path, "one of AdaGrad's sums is below 1, or not finite"));
    }
    let mut features = FeatureIndex::default();
    features.reserve(by_row.len())?;
    for feature in by_row {
        if features.row(feature).is_some() {
            return Err(Error::malformed(path, format_args!("feature {feature} has two rows")));
        }
        features.add(feature)?;
    }
    let fitted = Fitted {
        features,
        weights,
        squares,
        targets,
        epochs,
        examples,
        unseen_in_norm,
        attachment,
    };
    Ok((options, fitted))
}

fn check_facts(epochs: u32, Targets { objective, offset, scale }: Targets) -> Result<()> {
    require!(epochs >= 1, "epochs_fitted", epochs, "be at least 1");
    require!(offset.is_finite(), "label_offset", offset, "be finite");
    require!(scale > 0.0 && scale.is_finite(), "label_scale", scale, "be finite and above 0");
    if objective == FfmObjective::Classification {
        require!(offset == 0.0, "label_offset", offset, "be 0 for a classifier");
        require!(scale == 1.0, "label_scale", scale, "be 1 for a classifier");
    }
    Ok(())
}

/// The sums start at 1, and only grow.
fn has_valid_sums(squares: &mut Store) -> bool {
    let are_valid = |sums: &[f32]| sums.iter().all(|sum| (1.0..=f32::MAX).contains(sum));
    are_valid(&[squares.intercept])
        && are_valid(&squares.linear)
        && squares.arrays_mut().all(|array| are_valid(array))
}
