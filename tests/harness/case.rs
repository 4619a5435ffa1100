//! A call and its expected results, in the one form that both harnesses read.
//!
//! ```text
//! NAME FUNCTION FIELD_COUNT
//! KEY TYPE LENGTH HEX_BYTES        once for each field
//! ```
//!
//! A type is `F`, `I`, `U`, `B` (bfloat) or `L` (logical) and a number of bits. A scalar is one
//! `I64` or `F64`.
//!
//! A harness copies each field to a buffer and makes the call. The buffer of `KEY` must then hold
//! the field `KEY_out`, floats and bfloats within the fields `rtol` and `atol`; without such a
//! field it must be unchanged. A tensor `KEY` is described by `KEY.shape`, and perhaps
//! `KEY.strides` and `KEY.offset`, which count elements.

use std::collections::BTreeMap;
use std::fmt;

use bytemuck::Pod;
use safetensors::Dtype;

use crate::common::vectors::Recorded;

/// The byte in gaps and in results that are yet to be written. No result consists of it.
const FILLER: u8 = 0x5A;

/// The elements between the rows of a padded tensor.
const PADDING: usize = 3;

pub struct Case {
    pub name: String,
    pub function: String,
    pub fields: BTreeMap<String, Recorded>,
}

/// A field of one axis.
pub fn field<T: Pod>(dtype: Dtype, values: &[T]) -> Recorded {
    Recorded { dtype, shape: vec![values.len()], bytes: bytemuck::cast_slice(values).to_vec() }
}

impl Case {
    /// Renames a field, if the case has it.
    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(field) = self.fields.remove(old) {
            self.fields.insert(new.to_owned(), field);
        }
    }

    /// Makes the field `recorded` what the call must leave in `key`, which is filler beforehand
    /// unless the case says otherwise.
    pub fn expect(&mut self, recorded: &str, key: &str) {
        let Some(after) = self.fields.remove(recorded) else { return };
        self.fields.entry(key.to_owned()).or_insert_with(|| Recorded {
            dtype: after.dtype,
            shape: after.shape.clone(),
            bytes: vec![FILLER; after.bytes.len()],
        });
        self.fields.insert(format!("{key}_out"), after);
    }

    /// Describes the row-major field `key` as a tensor, if the case has it.
    pub fn describe(&mut self, key: &str, padded: bool) {
        let Some(shape) = self.fields.get(key).map(|field| field.shape.clone()) else { return };
        self.set_sizes(format!("{key}.shape"), &shape);
        if padded {
            self.pad(key, &shape);
        }
    }

    /// Puts a gap after each row of a tensor, or after each element if it has one axis.
    fn pad(&mut self, key: &str, shape: &[usize]) {
        let (outer, row) = shape.split_at((shape.len() - 1).max(1));
        let row_len: usize = row.iter().product();
        let strides: Vec<usize> = (1..=outer.len())
            .map(|axis| outer[axis..].iter().product::<usize>() * (row_len + PADDING))
            .chain(row.iter().map(|_| 1))
            .collect();
        self.set_sizes(format!("{key}.strides"), &strides);

        for key in [key, &format!("{key}_out")] {
            let Some(field) = self.fields.get_mut(key) else { continue };
            let size = field.dtype.bitsize() / 8;
            let gap = vec![FILLER; PADDING * size];
            let rows = field.bytes.chunks(row_len * size);
            field.bytes = rows.flat_map(|row| [row, &gap].concat()).collect();
        }
    }

    fn set_sizes(&mut self, key: String, sizes: &[usize]) {
        let sizes: Vec<i64> = sizes.iter().map(|&size| size as i64).collect();
        self.fields.insert(key, field(Dtype::I64, &sizes));
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} {} {}", self.name, self.function, self.fields.len())?;
        for (key, Recorded { dtype, bytes, .. }) in &self.fields {
            if let Some(before) = key.strip_suffix("_out").map(|key| &self.fields[key]) {
                let alike = before.dtype == *dtype && before.bytes.len() == bytes.len();
                assert!(alike, "{}/{key} does not fit its buffer", self.name);
            }
            let kind = if *dtype == Dtype::BOOL { "L" } else { &format!("{dtype:?}")[..1] };
            let bits = dtype.bitsize();
            write!(f, "{key} {kind}{bits} {} ", bytes.len() * 8 / bits)?;
            bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
