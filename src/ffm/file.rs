//! A model as a safetensors file.
//!
//! Row i of the tensors `linear` (F32, k) and `latent` (F32, k x fields x `latent_dim`) belongs to
//! `features[i]` (U32, k), and `intercept` (F32) is one number. The metadata holds the format, its
//! version and the settings. Version 1 has no intercept, which is to say 0, and no
//! `unseen_in_norm`, which is to say false.
//!
//! Tensors pass straight between the file and the model, so neither way needs memory for a second
//! copy.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::str::FromStr;

use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

use super::feature_index::FeatureIndex;
use super::layout::Shape;
use super::options::FfmOptions;
use super::store::{Fitted, Store};
use super::tiles::Tiling;
use crate::runtime::{Error, Result, replace_file, require_headroom, require_room, try_zeroed};

const FORMAT: &str = "lanekit-ffm";
const VERSION: u32 = 2;
/// Far above any real header, so that another kind of file is refused at once.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// A real header is nested three deep.
const MAX_DEPTH: i64 = 8;
/// More memory than the JSON parser takes for each byte of text. It aborts if an allocation fails.
const PARSED_BYTES: usize = 128;

const _: () = assert!(cfg!(target_endian = "little"), "safetensors are little-endian");

/// The name, type and shape of each tensor.
fn tensors(features: usize, fields: usize, dim: u32) -> [(&'static str, Dtype, Vec<usize>); 4] {
    [
        ("intercept", Dtype::F32, vec![]),
        ("features", Dtype::U32, vec![features]),
        ("linear", Dtype::F32, vec![features]),
        ("latent", Dtype::F32, vec![features, fields, dim as usize]),
    ]
}

/// Makes `write_settings` and `read_settings` from one list, so that the two cannot disagree.
macro_rules! saved_settings {
    ($($name:ident),*) => {
        fn write_settings(options: &FfmOptions) -> impl Iterator<Item = (&'static str, String)> {
            [$((stringify!($name), options.$name.to_string())),*].into_iter()
        }

        fn read_settings(header: &Header) -> Result<FfmOptions> {
            Ok(FfmOptions { $($name: header.get(stringify!($name))?,)* ..Default::default() })
        }
    };
}

// `workers` and `memory_limit` are not saved, as they describe the machine and not the model.
saved_settings! {
    latent_dim, epochs, learning_rate, lambda_linear, lambda_latent, normalize, shuffle, seed,
    patience
}

pub fn save(path: &Path, options: &FfmOptions, fitted: &Fitted) -> Result<()> {
    require_headroom()?;
    let Fitted { features, weights, epochs, unseen_in_norm } = fitted;
    let facts = [
        ("format", FORMAT.to_owned()),
        ("format_version", VERSION.to_string()),
        ("epochs_fitted", epochs.to_string()),
        ("unseen_in_norm", unseen_in_norm.to_string()),
    ];
    let texts = write_settings(options).chain(facts).map(|(key, text)| (key.to_owned(), text));
    let mut end = 0;
    let tensors =
        tensors(features.by_row().len(), weights.tiling.shape().fields, options.latent_dim);
    let tensors = tensors.map(|(name, dtype, shape)| {
        let start = end;
        end += shape.iter().product::<usize>() * dtype.bitsize() / 8;
        (name.to_owned(), TensorInfo { dtype, shape, data_offsets: (start, end) })
    });
    let metadata = Metadata::new(Some(texts.collect()), tensors.into());
    replace_file(path, |file| {
        // A `Value` sorts its keys, so the same model gives the same bytes.
        let header = serde_json::to_value(metadata.map_err(std::io::Error::other)?)?.to_string();
        let len = header.len().next_multiple_of(8);
        file.write_all(&(len as u64).to_le_bytes())?;
        write!(file, "{header:len$}")?;
        file.write_all(bytes_of(&weights.intercept))?;
        file.write_all(cast_slice(features.by_row()))?;
        file.write_all(cast_slice(&weights.linear))?;
        (weights.tiling.in_row_order(options.latent_dim))
            .try_for_each(|run| file.write_all(cast_slice(&weights.latent[run])))
    })
}

pub fn load(path: &Path) -> Result<(FfmOptions, Fitted)> {
    require_headroom()?;
    let mut reader = Reader::open(path)?;
    let header = reader.header()?;
    let malformed = |problem: Error| Error::malformed(path, problem);
    let options = read_settings(&header)?;
    options.validate().map_err(malformed)?;
    let epochs = header.get("epochs_fitted")?;
    if !(1..=options.epochs).contains(&epochs) {
        return Err(malformed(Error::invalid("epochs_fitted", epochs, "be from 1 to `epochs`")));
    }
    let unseen_in_norm = header.text("unseen_in_norm").is_some() && header.get("unseen_in_norm")?;
    let [count, fields] = header.sizes(options.latent_dim)?;
    let shape = Shape::padded(fields, options.latent_dim);
    shape.validate().map_err(malformed)?;

    let (mut by_row, mut weights) =
        (try_zeroed::<u32>(count)?, Store::zeroed(Tiling::new(shape, count))?);
    for name in header.metadata.offset_keys() {
        match name.as_str() {
            "intercept" => reader.fill(bytes_of_mut(&mut weights.intercept))?,
            "features" => reader.fill(cast_slice_mut(&mut by_row))?,
            "linear" => reader.fill(cast_slice_mut(&mut weights.linear))?,
            _ => (weights.tiling.in_row_order(options.latent_dim))
                .try_for_each(|run| reader.fill(cast_slice_mut(&mut weights.latent[run])))?,
        }
    }
    reader.finish()?;
    if !weights.is_finite() {
        return Err(Error::malformed(path, "a weight is not finite"));
    }
    let mut features = FeatureIndex::default();
    for feature in by_row {
        if features.row(feature).is_some() {
            return Err(Error::malformed(path, format_args!("feature {feature} has two rows")));
        }
        features.add(feature)?;
    }
    Ok((options, Fitted { features, weights, epochs, unseen_in_norm }))
}

const TRUNCATED: &str = "the file is truncated";

/// A file that is read from start to end, so it may be a pipe.
struct Reader<'a> {
    path: &'a Path,
    file: BufReader<File>,
    /// The length, if it is a regular file.
    len: Option<u64>,
}

impl<'a> Reader<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let unreadable = |error| Error::reading(path, error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        let len = metadata.is_file().then_some(metadata.len());
        Ok(Self { path, file: BufReader::with_capacity(1 << 16, file), len })
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Error::malformed(self.path, TRUNCATED),
            _ => Error::reading(self.path, error),
        })
    }

    fn finish(self) -> Result<()> {
        match self.file.bytes().next() {
            None => Ok(()),
            Some(Ok(_)) => Err(Error::malformed(self.path, "the file goes on after its tensors")),
            Some(Err(error)) => Err(Error::reading(self.path, error)),
        }
    }

    /// The header, if it is that of a model which this release reads.
    fn header(&mut self) -> Result<Header<'a>> {
        let path = self.path;
        let not_a_model = |why: &dyn std::fmt::Display| {
            let why = why.to_string();
            Error::malformed(
                path,
                format_args!("this is no FFM model in safetensors form: {why:.200}"),
            )
        };
        let mut len = [0; 8];
        self.fill(&mut len)?;
        let len = u64::from_le_bytes(len);
        if len > MAX_HEADER_BYTES {
            return Err(not_a_model(&format_args!("its header would have {len} bytes")));
        }
        let mut json = try_zeroed(len as usize)?;
        self.fill(&mut json)?;
        if depth(&json) > MAX_DEPTH {
            return Err(not_a_model(&format_args!("its header nests more than {MAX_DEPTH} deep")));
        }
        require_room(PARSED_BYTES * json.len())?;
        let metadata = serde_json::from_slice(&json).map_err(|error| not_a_model(&error))?;
        let header = Header { path, metadata };
        if header.text("format") != Some(FORMAT) {
            return Err(not_a_model(&format_args!(
                "the `format` in its metadata is not `{FORMAT}`"
            )));
        }
        let version = header.get::<std::num::NonZeroU32>("format_version")?;
        if version.get() > VERSION {
            let rule = format_args!("be at most {VERSION}, the latest that this release reads");
            return Err(Error::unsupported("format_version", version, rule).within(path.display()));
        }
        // Refuse a truncated file now, before its tensors are allocated.
        let promised = (8 + len).saturating_add(header.metadata.data_len() as u64);
        if let Some(len) = self.len.filter(|&len| len < promised) {
            let problem = format_args!("{TRUNCATED}: it has {len} of {promised} bytes");
            return Err(Error::malformed(path, problem));
        }
        Ok(header)
    }
}

/// How deep the brackets of a JSON text nest. The parser recurses for each level, and its own limit
/// of 128 levels cannot be lowered to what a small stack allows.
fn depth(json: &[u8]) -> i64 {
    let (mut bytes, mut quoted, mut depth, mut deepest) = (json.iter(), false, 0, 0);
    while let Some(byte) = bytes.next() {
        match (byte, quoted) {
            (b'"', _) => quoted = !quoted,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth -= 1,
            _ => {}
        }
        deepest = depth.max(deepest);
    }
    deepest
}

struct Header<'a> {
    path: &'a Path,
    metadata: Metadata,
}

impl Header<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        let texts: &HashMap<_, _> = self.metadata.metadata().as_ref()?;
        texts.get(key).map(String::as_str)
    }

    fn get<T: FromStr<Err: std::fmt::Display>>(&self, key: &str) -> Result<T> {
        let malformed =
            |problem| Error::malformed(self.path, format_args!("the metadata {problem}"));
        let text = self.text(key).ok_or_else(|| malformed(format!("lacks `{key}`")))?;
        text.parse().map_err(|error| malformed(format!("gives `{key}` as `{text:.60}`: {error}")))
    }

    /// The numbers of features and of fields, if the tensors are exactly those of a model.
    fn sizes(&self, latent_dim: u32) -> Result<[usize; 2]> {
        let extent = |name, axis| self.metadata.info(name)?.shape.get(axis).copied();
        let (features, fields) = (extent("features", 0), extent("latent", 1));
        let [features, fields] = [features.unwrap_or(0), fields.unwrap_or(0).max(1)];
        let mut others = self.metadata.tensors();
        let without_intercept = self.get::<u32>("format_version")? == 1;
        for (name, dtype, shape) in
            tensors(features, fields, latent_dim).into_iter().skip(without_intercept.into())
        {
            let problem = match others.remove(name) {
                Some(found) if (found.dtype, &found.shape) == (dtype, &shape) => continue,
                Some(found) => {
                    let extents = format!("{:?}", found.shape);
                    format!("is {} {extents:.80}, not {dtype} {shape:?}", found.dtype)
                }
                None => "is missing".to_owned(),
            };
            return Err(Error::malformed(self.path, format_args!("the tensor `{name}` {problem}")));
        }
        match others.keys().min() {
            Some(name) => {
                Err(Error::malformed(self.path, format_args!("the tensor `{name:.60}` is unknown")))
            }
            None => Ok([features, fields]),
        }
    }
}
