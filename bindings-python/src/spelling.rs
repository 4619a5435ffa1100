//! Shapes and element types as Python's users write them.

use std::fmt;

use lanekit::Dtype;

/// Prints as a Python tuple does.
pub struct Tuple<'a>(pub &'a [i64]);

impl fmt::Display for Tuple<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(i64::to_string).collect();
        write!(formatter, "({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
    }
}

/// The name in numpy and in PyTorch.
pub fn dtype_name(dtype: Dtype) -> &'static str {
    match dtype {
        Dtype::Bool => "bool",
        Dtype::I8 => "int8",
        Dtype::U8 => "uint8",
        Dtype::I16 => "int16",
        Dtype::U16 => "uint16",
        Dtype::I32 => "int32",
        Dtype::U32 => "uint32",
        Dtype::I64 => "int64",
        Dtype::U64 => "uint64",
        Dtype::F16 => "float16",
        Dtype::Bf16 => "bfloat16",
        Dtype::F32 => "float32",
        Dtype::F64 => "float64",
    }
}
