//! The dense layer: activation(x W + bias) + residual.

use super::activation::Activation;
use super::parameters::Parameters;
use crate::gemm::{self, Format, Input, Operand, Output, Packed};
use crate::runtime::{Result, cold, require, try_zeroed};
use crate::view::{self, Matrix, MatrixMut};

/// How the weights that a layer is made from lie in memory: row-major, without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeightLayout {
    /// A row for each output, as in PyTorch's `Linear`.
    OutputsByInputs,
    /// A row for each input, as in Keras and ONNX's `MatMul`.
    InputsByOutputs,
}

impl WeightLayout {
    /// The weights as a matrix with a row for each input.
    pub(crate) fn matrix(self, weights: &[f32], [inputs, outputs]: [usize; 2]) -> Matrix<'_> {
        match self {
            Self::OutputsByInputs => Matrix::dense(weights, outputs, inputs).transposed(),
            Self::InputsByOutputs => Matrix::dense(weights, inputs, outputs),
        }
    }
}

/// The settings of a [`Linear`].
#[derive(Clone, Copy, Debug)]
pub struct LinearOptions<'a> {
    /// By default a row for each output.
    pub layout: WeightLayout,
    /// The format in which the layer keeps its weights, by default `f32`.
    pub storage: Format,
    /// By default none.
    pub activation: Activation<'a>,
}

impl Default for LinearOptions<'_> {
    fn default() -> Self {
        Self {
            layout: WeightLayout::OutputsByInputs,
            storage: Format::F32,
            activation: Activation::Identity,
        }
    }
}

/// A dense layer: activation(x W + bias) + residual, in `f32`.
///
/// It packs its own copy of the weights once, and then serves any number of rows, from many threads
/// at once. A row has the same bits in any batch.
///
/// ```
/// use lanekit::{Function, Linear, LinearOptions, TensorView, TensorViewMut};
///
/// let options = LinearOptions { activation: Function::Relu.into(), ..Default::default() };
/// let layer = Linear::new(3, 2, &[1.0, 0.0, -1.0, 2.0, 2.0, 2.0], Some(&[0.5, -10.0]), &options)?;
///
/// let (x, mut y) = ([3.0f32, 2.0, 1.0, 1.0, 1.0, 4.0], [0.0f32; 4]);
/// layer.forward(TensorView::new(&x, &[2, 3])?, TensorViewMut::new(&mut y, &[2, 2])?)?;
/// assert_eq!(y, [2.5, 2.0, 0.0, 2.0]);
/// # Ok::<(), lanekit::Error>(())
/// ```
pub struct Linear {
    pub(super) weights: Packed,
    pub(super) parameters: Parameters,
}

impl Linear {
    /// A layer with at least one input and one output. `bias` has a value for each output.
    pub fn new(
        inputs: usize,
        outputs: usize,
        weights: &[f32],
        bias: Option<&[f32]>,
        options: &LinearOptions,
    ) -> Result<Self> {
        check(inputs, outputs, bias, options)?;
        require_len("weights", weights, inputs as u128 * outputs as u128)?;
        require_in_range(weights, options.storage)?;
        let mut layer = Self::zeroed(inputs, outputs, options.storage)?;
        let weights = options.layout.matrix(weights, [inputs, outputs]);
        layer.assign(weights, Parameters::new(bias, options.activation)?);
        Ok(layer)
    }

    /// [`Self::new`] from a tensor of a GGUF file, which is already in the format
    /// `options.storage`. It has a row of [`WeightStorage::row_bytes`](Format::row_bytes) for each
    /// output.
    pub fn from_blocks(
        inputs: usize,
        outputs: usize,
        blocks: &[u8],
        bias: Option<&[f32]>,
        options: &LinearOptions,
    ) -> Result<Self> {
        check(inputs, outputs, bias, options)?;
        let by_outputs = options.layout == WeightLayout::OutputsByInputs;
        require!(by_outputs, "options.layout", "inputs by outputs", "have a row for each output");
        require_blocks(blocks.len(), [inputs, outputs], options.storage)?;
        let mut layer = Self::zeroed(inputs, outputs, options.storage)?;
        layer.weights.assign_blocks(blocks);
        layer.parameters = Parameters::new(bias, options.activation)?;
        Ok(layer)
    }

    /// The length of what [`Self::write_blocks`] writes.
    pub fn blocks_size(&self) -> usize {
        self.outputs() * self.storage().row_bytes(self.inputs())
    }

    /// Writes the weights as a GGUF file holds them, which [`Self::from_blocks`] takes back.
    pub fn write_blocks(&self, blocks: &mut [u8]) -> Result<()> {
        require_blocks(blocks.len(), self.weights.shape(), self.storage())?;
        self.weights.write_blocks(blocks);
        Ok(())
    }

    /// The format of the weights.
    pub fn storage(&self) -> Format {
        self.weights.format()
    }

    /// A layer that gives zeros until [`Self::assign`] fills it.
    pub(crate) fn zeroed(inputs: usize, outputs: usize, storage: Format) -> Result<Self> {
        let weights = Packed::zeroed(inputs, outputs, storage)?;
        Ok(Self { weights, parameters: Parameters::default() })
    }

    /// Replaces everything. `weights` has a row per input and a column per output.
    pub(crate) fn assign(&mut self, weights: Matrix, parameters: Parameters) {
        self.weights.assign(weights);
        self.parameters = parameters;
    }

    /// The length of a row of x.
    pub fn inputs(&self) -> usize {
        self.weights.shape()[0]
    }

    /// The length of a row of the result.
    pub fn outputs(&self) -> usize {
        self.weights.shape()[1]
    }

    /// The bytes of the packed weights, the bias and the activation's parameters.
    pub fn bytes(&self) -> usize {
        self.weights.bytes() + self.parameters.bytes()
    }

    /// The layer on matrices of any type. `output` overlaps no input, unless it is `residual`.
    #[inline(always)]
    pub(crate) fn multiply(
        &self,
        input: Input,
        residual: Option<Matrix>,
        output: Output,
    ) -> Result<()> {
        self.parameters.forward(input, Operand::Packed(&self.weights), residual, output)
    }

    /// The layer on contiguous, rising rows, as if `input` and `residual` were read before `output`
    /// is written.
    #[inline(always)]
    pub(crate) fn forward_rows(
        &self,
        input: Matrix,
        residual: Option<Matrix>,
        output: MatrixMut,
    ) -> Result<()> {
        if output.rows() == 1 && self.outputs() == 1 {
            let epilogue = self.parameters.epilogue(residual, Output::F32(output));
            if gemm::try_single(Input::F32(input), Operand::Packed(&self.weights), &epilogue) {
                return Ok(());
            }
        }
        let meets = |it: Matrix| it.may_overlap(output) && !it.coincides(output);
        if input.may_overlap(output) || residual.is_some_and(meets) {
            return cold(move || self.forward_copies(input, residual, output));
        }
        self.multiply(Input::F32(input), residual, Output::F32(output))
    }

    /// [`Self::forward_rows`] with a copy of the input, if `output` might change it.
    #[inline(never)]
    fn forward_copies(
        &self,
        input: Matrix,
        residual: Option<Matrix>,
        output: MatrixMut,
    ) -> Result<()> {
        self.forward_apart(apart_from(output, input, &mut Vec::new())?, residual, output)
    }

    /// [`Self::forward_rows`] for an `input` with any strides, which `output` does not overlap.
    #[inline(never)]
    pub(super) fn forward_apart(
        &self,
        input: Matrix,
        residual: Option<Matrix>,
        output: MatrixMut,
    ) -> Result<()> {
        let mut residual_copy = Vec::new();
        let residual = match residual {
            Some(residual) if !residual.coincides(output) => {
                Some(apart_from(output, residual, &mut residual_copy)?)
            }
            harmless => harmless,
        };
        self.multiply(Input::F32(input), residual, Output::F32(output))
    }
}

/// What the Python package needs to save a layer. It is unstable.
#[cfg(feature = "bindings")]
#[doc(hidden)]
impl Linear {
    /// A value for each output, if the layer was made with a bias.
    pub fn bias(&self) -> Option<&[f32]> {
        self.parameters.bias()
    }
}

/// Checks all of a new layer but its weights.
fn check(
    inputs: usize,
    outputs: usize,
    bias: Option<&[f32]>,
    options: &LinearOptions,
) -> Result<()> {
    require!(inputs >= 1, "inputs", inputs, "be at least 1");
    require!(outputs >= 1, "outputs", outputs, "be at least 1");
    if let Activation::Prelu(slopes) = options.activation {
        require_len("options.activation", slopes, outputs as u128)?;
    }
    bias.map_or(Ok(()), |bias| require_len("bias", bias, outputs as u128))
}

fn require_len(name: &str, floats: &[f32], len: u128) -> Result<()> {
    let found = floats.len();
    require!(found as u128 == len, name, format_args!("{found} floats long"), "have {len}");
    Ok(())
}

fn require_blocks(bytes: usize, [inputs, outputs]: [usize; 2], storage: Format) -> Result<()> {
    let row = storage.row_bytes(inputs);
    let due = row as u128 * outputs as u128;
    require!(
        bytes as u128 == due,
        "blocks",
        format_args!("{bytes} bytes long"),
        "have {due}: {row} for each of {outputs} outputs with {inputs} inputs in {storage:?}"
    );
    Ok(())
}

/// Refuses a weight that the format cannot hold. It would spoil its output, or its whole block.
fn require_in_range(weights: &[f32], storage: Format) -> Result<()> {
    /// The search stops only after this many weights, which lets the compiler vectorise it.
    const RUN: usize = 1024;
    let Some(most) = storage.max_weight() else { return Ok(()) };
    let fits = |weight: &f32| weight.abs() <= most;
    let all_fit = |run: &&[f32]| run.iter().fold(true, |all, weight| all & fits(weight));
    let checked = weights.chunks(RUN).take_while(all_fit).map(<[f32]>::len).sum();
    for (index, weight) in weights.iter().enumerate().skip(checked) {
        let rule = format_args!("lie in -{most} to {most} to be stored in {storage:?}");
        require!(fits(weight), "weights", format_args!("{weight:e} at element {index}"), "{rule}");
    }
    Ok(())
}

/// `input`, or a copy of it in `spare` if writing `output` might change it.
fn apart_from<'a>(
    output: MatrixMut,
    input: Matrix<'a>,
    spare: &'a mut Vec<f32>,
) -> Result<Matrix<'a>> {
    if !input.may_overlap(output) {
        return Ok(input);
    }
    *spare = try_zeroed(input.rows() * input.cols())?;
    let copy = Matrix::dense(&mut spare[..], input.rows(), input.cols());
    view::copy(input, copy);
    Ok(copy.read_only())
}
