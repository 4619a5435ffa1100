//! Writing a `.bin` file, in the newer form.

use std::path::Path;

use bytemuck::{bytes_of, cast_slice};

use super::dictionary::Dictionary;
use super::header::{Header, MAGIC, VERSIONS};
use crate::runtime::{Result, gzip};

const NOT_PRUNED: i64 = -1;
const NOT_QUANTISED: u8 = 0;

/// What goes into a file. Its sizes are those of the header.
pub struct Contents<'a> {
    pub header: Header,
    pub dictionary: &'a Dictionary,
    /// The rows of the words, and those of the buckets.
    pub inputs: [&'a [f32]; 2],
    /// The output rows, and the floats from the start of one to the next.
    pub outputs: (&'a [f32], usize),
}

impl Contents<'_> {
    pub fn save(&self, path: &Path) -> Result<()> {
        let &Self { header, dictionary, inputs: [words, buckets], outputs: (outputs, stride) } =
            self;
        let (input_shape, output_shape) = (header.input_shape(), header.output_shape());
        let start: [&[u8]; _] = [
            &MAGIC,
            &VERSIONS.end().to_le_bytes(),
            bytes_of(&header),
            &NOT_PRUNED.to_le_bytes(),
            dictionary.bytes(),
            &[NOT_QUANTISED],
            bytes_of(&input_shape),
            cast_slice(words),
            cast_slice(buckets),
            &[NOT_QUANTISED],
            bytes_of(&output_shape),
        ];
        let rows = outputs.chunks(stride).map(|row| cast_slice(&row[..header.size as usize]));
        gzip::save(path, |file| start.into_iter().chain(rows).try_for_each(|it| file.write_all(it)))
    }
}
