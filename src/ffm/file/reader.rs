//! Reads a safetensors file from start to end, so it may be a pipe.

use std::collections::HashMap;
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;
use std::str::FromStr;

use safetensors::tensor::Metadata;

use crate::runtime::{Error, Result, require_room, try_zeroed};

/// The `format` in the metadata, and the latest `format_version`.
pub const FORMAT: &str = "lanekit-ffm";
pub const VERSION: u32 = 3;
/// Far above any real header, so that another kind of file is refused at once.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// A real header is nested three deep.
const MAX_DEPTH: i64 = 8;
/// More memory than the JSON parser takes for each byte of text. It aborts if an allocation fails.
const PARSED_BYTES: usize = 128;

const TRUNCATED: &str = "the file is truncated";

pub struct Reader<'a> {
    path: &'a Path,
    file: BufReader<&'a mut dyn Read>,
    /// The length, if it is known.
    len: Option<u64>,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a Path, file: &'a mut dyn Read, len: Option<u64>) -> Self {
        Self { path, file: BufReader::with_capacity(1 << 16, file), len }
    }

    #[inline]
    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Error::malformed(self.path, TRUNCATED),
            _ => Error::reading(self.path, error),
        })
    }

    pub fn finish(self) -> Result<()> {
        match self.file.bytes().next() {
            None => Ok(()),
            Some(Ok(_)) => Err(Error::malformed(self.path, "the file goes on after its tensors")),
            Some(Err(error)) => Err(Error::reading(self.path, error)),
        }
    }

    /// The header, if it is that of a model which this release reads.
    pub fn header(&mut self) -> Result<Header<'a>> {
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

/// The tensors of a file, and the texts of its metadata.
pub struct Header<'a> {
    pub path: &'a Path,
    pub metadata: Metadata,
}

impl Header<'_> {
    pub fn text(&self, key: &str) -> Option<&str> {
        let texts: &HashMap<_, _> = self.metadata.metadata().as_ref()?;
        texts.get(key).map(String::as_str)
    }

    pub fn get<T: FromStr<Err: std::fmt::Display>>(&self, key: &str) -> Result<T> {
        let malformed =
            |problem| Error::malformed(self.path, format_args!("the metadata {problem}"));
        let text = self.text(key).ok_or_else(|| malformed(format!("lacks `{key}`")))?;
        text.parse().map_err(|error| malformed(format!("gives `{key}` as `{text:.60}`: {error}")))
    }
}
