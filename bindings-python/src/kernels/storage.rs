//! The formats of a layer's weights under Python's names, and the arrays that hold their blocks.

use lanekit::{Dtype, WeightStorage};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::options::choose;
use crate::spelling::{Tuple, dtype_name};
use crate::tensor::Tensor;

#[derive(Clone, Copy)]
pub struct Storage {
    pub name: &'static str,
    pub format: WeightStorage,
    /// The weights in one block.
    block_len: usize,
    /// The type of a block that is a single float.
    float: Option<Dtype>,
}

const STORAGES: [Storage; 5] = [
    Storage { name: "float32", format: WeightStorage::F32, block_len: 1, float: Some(Dtype::F32) },
    Storage {
        name: "bfloat16",
        format: WeightStorage::BF16,
        block_len: 1,
        float: Some(Dtype::Bf16),
    },
    Storage { name: "float16", format: WeightStorage::F16, block_len: 1, float: Some(Dtype::F16) },
    Storage { name: "q8_0", format: WeightStorage::Q8_0, block_len: 32, float: None },
    Storage { name: "q4_0", format: WeightStorage::Q4_0, block_len: 32, float: None },
];

impl Storage {
    pub fn named(name: &str) -> PyResult<Self> {
        choose("storage", name, STORAGES.map(|storage| (storage.name, storage)))
    }

    /// The inputs and outputs of the layer that `blocks` holds. `inputs` is the caller's, which may
    /// leave the last block of each row part-filled.
    pub fn extents_of(self, blocks: &Tensor, inputs: Option<i64>) -> PyResult<[usize; 2]> {
        let (name, dtype) = (self.name, blocks.dtype());
        if dtype != Dtype::U8 && Some(dtype) != self.float {
            let (found, or) = (dtype_name(dtype), self.float.map(|_| format!(" or {name}")));
            let or = or.unwrap_or_default();
            return Err(PyTypeError::new_err(format!(
                "`blocks.dtype` is {found}; it must be uint8{or}, as `storage` is '{name}'"
            )));
        }
        let wrong_shape = |rule: &str| {
            let shape = Tuple(blocks.shape());
            PyValueError::new_err(format!("`blocks.shape` is {shape}; it must {rule}"))
        };
        let &[outputs @ 1..=i64::MAX, width @ 1..=i64::MAX] = blocks.shape() else {
            return Err(wrong_shape("have two axes, and at least one element"));
        };
        let row_bytes = (width as usize).saturating_mul(dtype.size());
        let block_bytes = self.format.row_bytes(self.block_len);
        if !row_bytes.is_multiple_of(block_bytes) {
            let rule = format!("end in a multiple of {block_bytes}, as `storage` is '{name}'");
            return Err(wrong_shape(&rule));
        }

        let most = (row_bytes / block_bytes).saturating_mul(self.block_len);
        let least = most - self.block_len + 1;
        let Some(inputs) = inputs else { return Ok([most, outputs as usize]) };
        if usize::try_from(inputs).is_ok_and(|inputs| (least..=most).contains(&inputs)) {
            return Ok([inputs as usize, outputs as usize]);
        }
        let rule =
            if least == most { format!("be {most}") } else { format!("lie in {least} to {most}") };
        Err(PyValueError::new_err(format!(
            "`inputs` is {inputs}; it must {rule}, as a row of `blocks` has {row_bytes} bytes of \
             '{name}'"
        )))
    }
}
