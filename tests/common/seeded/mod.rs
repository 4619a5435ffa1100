//! Calls on seeded arguments, for each export whose documentation states its extents. They need no
//! recording from an original: the harnesses must get the results that Rust gets, and the digests
//! pin those.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;

use lanekit::ffi::lanekit::*;
use safetensors::Dtype::{self, *};

use self::Access::*;
use crate::common::vectors::Recorded;

/// The extents of each variant, in the order of the parameters.
const EXTENTS: [[usize; 4]; 4] = [[5, 3, 7, 2], [37, 19, 2, 3], [3, 2, 70, 5], [1001, 21, 6, 2]];

/// The last variant has far more data than the others.
pub const VARIANTS: usize = EXTENTS.len();

#[allow(clippy::undocumented_unsafe_blocks, reason = "`Call` makes arrays of the stated extents")]
#[allow(clippy::unnecessary_cast, reason = "every scalar is cast, whatever its type")]
pub const EXPORTS: &[Export] = {
    use lanekit::ffi;
    include!("generated.rs")
};

pub struct Export {
    /// The name of its header, without `.h`.
    pub header: &'static str,
    pub name: &'static str,
    call: fn(&mut Call),
}

const fn export(header: &'static str, name: &'static str, call: fn(&mut Call)) -> Export {
    Export { header, name, call }
}

impl Export {
    /// Makes one call, with each array `offset` elements into its buffer. Returns the arguments by
    /// name, and what the call left in an output `KEY` as `KEY_out`.
    pub fn run(&self, variant: usize, offset: usize) -> BTreeMap<String, Recorded> {
        let mut call = Call { variant, offset, ..Call::default() };
        (self.call)(&mut call);
        assert_eq!(lk_take_status(), LK_OK, "{} refuses variant {variant}", self.name);
        for (name, buffer) in call.outputs {
            let Recorded { dtype, ref shape, ref bytes } = call.fields[name];
            let after = &bytemuck::cast_slice(&buffer)[offset * dtype.bitsize() / 8..];
            let after =
                Recorded { dtype, shape: shape.clone(), bytes: after[..bytes.len()].into() };
            call.fields.insert(format!("{name}_out"), after);
        }
        call.fields
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Reads,
    Writes,
    Updates,
}

/// Makes the arguments of one call, and keeps them alive.
#[derive(Default)]
struct Call {
    variant: usize,
    offset: usize,
    fields: BTreeMap<String, Recorded>,
    sizes: BTreeMap<&'static str, usize>,
    reals: u32,
    random: u64,
    outputs: Vec<(&'static str, Vec<u64>)>,
    inputs: Vec<Vec<u64>>,
    descriptors: Vec<(Vec<LkTensor>, Vec<i64>)>,
}

impl Call {
    fn record(&mut self, name: &str, dtype: Dtype, bytes: &[u8]) {
        let shape = vec![bytes.len() * 8 / dtype.bitsize()];
        self.fields.insert(name.to_owned(), Recorded { dtype, shape, bytes: bytes.to_vec() });
    }

    fn add_extent(&mut self, name: &'static str) {
        let extents = EXTENTS[self.variant];
        self.sizes.insert(name, extents[self.sizes.len() % extents.len()]);
    }

    /// Rows have gaps between them, except in the first variant.
    fn add_stride(&mut self, name: &'static str, cols: &str) {
        self.sizes.insert(name, self.sizes[cols] + self.variant);
    }

    fn size(&mut self, name: &str) -> usize {
        self.record(name, I64, &(self.sizes[name] as i64).to_ne_bytes());
        self.sizes[name]
    }

    fn choose(&mut self, name: &str, values: &[i32]) -> i32 {
        let value = values[self.variant % values.len()];
        self.record(name, I64, &i64::from(value).to_ne_bytes());
        value
    }

    /// Positive, and greater than the call's earlier ones, as an upper bound follows a lower one.
    fn real(&mut self, name: &str) -> f64 {
        self.reals += 1;
        let value = 0.1875 * f64::from(self.reals);
        self.record(name, F64, &value.to_ne_bytes());
        value
    }

    fn returned_real(&mut self, value: f64) {
        self.record("return", F64, &f64::NAN.to_ne_bytes());
        self.record("return_out", F64, &value.to_ne_bytes());
    }

    fn returned_integer(&mut self, value: i64) {
        self.record("return", I64, &(!value).to_ne_bytes());
        self.record("return_out", I64, &value.to_ne_bytes());
    }

    /// A float lies between 1/8 and 1/2 in magnitude. An f32 is odd, so that it is no tie between
    /// two 16-bit floats, which an emulator rounds wrongly.
    fn element(&mut self, dtype: Dtype) -> Vec<u8> {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let random = (self.random >> 32) as u32;
        let single = f32::from_bits(random & 0x80FF_FFFF | 0x3E00_0001);
        match dtype {
            F32 => single.to_ne_bytes().into(),
            F64 => f64::from(single).to_ne_bytes().into(),
            F16 => half::f16::from_f32(single).to_ne_bytes().into(),
            BF16 => half::bf16::from_f32(single).to_ne_bytes().into(),
            _ => vec![(random >> 24) as u8],
        }
    }

    fn array<T>(
        &mut self,
        name: &'static str,
        access: Access,
        dtype: Dtype,
        of: &[&str],
    ) -> *mut T {
        let len = of.iter().map(|&factor| self.sizes[factor]).product();
        self.buffer(name, access, dtype, len).cast()
    }

    fn buffer(&mut self, name: &'static str, access: Access, dtype: Dtype, len: usize) -> *mut u8 {
        let bytes = Vec::from_iter((0..len).flat_map(|_| self.element(dtype)));
        self.record(name, dtype, &bytes);
        let (mut buffer, start) =
            (vec![0u64; self.offset + len], self.offset * dtype.bitsize() / 8);
        bytemuck::cast_slice_mut(&mut buffer)[start..][..bytes.len()].copy_from_slice(&bytes);
        let pointer = buffer.as_mut_ptr().cast::<u8>().wrapping_add(start);
        match access {
            Reads => self.inputs.push(buffer),
            Writes | Updates => self.outputs.push((name, buffer)),
        }
        pointer
    }

    /// A dense matrix. Without a type it takes several in turn.
    fn tensor(
        &mut self,
        name: &'static str,
        access: Access,
        dtype: Option<Dtype>,
    ) -> *const LkTensor {
        let dtype = dtype.unwrap_or([F64, F32, BF16, F32][self.variant]);
        let [rows, cols, ..] = EXTENTS[self.variant];
        let mut shape = vec![rows as i64, cols as i64];
        self.record(&format!("{name}.shape"), I64, bytemuck::cast_slice(&shape));
        let code = match dtype {
            BF16 => LK_DTYPE_BFLOAT,
            U8 => LK_DTYPE_UINT,
            _ => LK_DTYPE_FLOAT,
        };
        let descriptor = vec![LkTensor {
            data: self.buffer(name, access, dtype, rows * cols).cast(),
            device: LkDevice { device_type: LK_DEVICE_CPU, device_id: 0 },
            ndim: 2,
            dtype: LkDataType { code, bits: dtype.bitsize() as u8, lanes: 1 },
            shape: shape.as_mut_ptr(),
            strides: std::ptr::null_mut(),
            byte_offset: 0,
        }];
        let pointer = descriptor.as_ptr();
        self.descriptors.push((descriptor, shape));
        pointer
    }
}
