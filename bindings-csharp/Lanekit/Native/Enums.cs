// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit;

/// <summary>The outcome of a call: <c>LK_OK</c>, or why it was refused.</summary>
public enum LanekitStatus
{
    /// <summary>Done.</summary>
    Ok = 0,

    /// <summary>An argument breaks a rule, or the call came out of order.</summary>
    InvalidArgument = 1,

    /// <summary>The function does not take this element type or device.</summary>
    Unsupported = 2,

    /// <summary>An allocation failed.</summary>
    OutOfMemory = 3,

    /// <summary>A file could not be read or written.</summary>
    IOFailed = 4,

    /// <summary>A file's content is not what its format allows.</summary>
    MalformedFile = 5,

    /// <summary>The caller cancelled the work.</summary>
    Cancelled = 6,

    /// <summary>A check inside the library failed. Outputs may be partly written.</summary>
    InternalError = 7,
}

/// <summary>What a model predicts.</summary>
public enum FfmObjective
{
    /// <summary>The probability of label 1, fitted by the log-loss.</summary>
    Classification = 0,

    /// <summary>The label itself, fitted by the squared error. Labels may have any scale and
    /// offset.</summary>
    Regression = 1,
}

/// <summary>What early stopping watches on the validation set.</summary>
public enum FfmMetric
{
    /// <summary>The log-loss, or the mean squared error.</summary>
    Loss = 0,

    /// <summary>The area under the ROC curve. It needs a classifier, and both labels in the
    /// validation set.</summary>
    Auc = 1,

    /// <summary>The root of the mean squared error of the predictions.</summary>
    Rmse = 2,
}

/// <summary>How the caller's weights lie in memory: row-major, without gaps.</summary>
public enum WeightLayout
{
    /// <summary>A row for each output, as in PyTorch's <c>Linear</c>.</summary>
    OutputsByInputs = 0,

    /// <summary>A row for each input, as in Keras and ONNX's <c>MatMul</c>.</summary>
    InputsByOutputs = 1,
}

/// <summary>The type in which a layer keeps its weights.</summary>
public enum WeightStorage
{
    /// <summary>As given.</summary>
    F32 = 0,

    /// <summary>Rounded to the nearest bfloat16, which speeds up a few rows on large weights. It
    /// halves their memory, except for up to 15 outputs and in a small layer. Everything else stays
    /// f32, x included.</summary>
    /// <remarks>
    /// <para>A layer is small if it has under 16 outputs; or under 32 inputs or outputs, and at
    /// most 65,536 weights; or at most 384 inputs and 16,384 weights. It is faster with its rounded
    /// weights held as f32, and so holds them that way in any storage.</para>
    /// </remarks>
    BF16 = 1,

    /// <summary>The same with IEEE binary16. A weight must be finite, and at most 65,504 in
    /// magnitude.</summary>
    F16 = 2,

    /// <summary>GGUF's Q8_0: 34 bytes for each 32 weights of an output, as its reference quantiser
    /// makes them. A weight must be finite, and at most 127 x 65,504 in magnitude.</summary>
    /// <remarks>
    /// <para>Each 32 floats of a row of x are rounded to multiples of 1/127 of their greatest
    /// magnitude, or of 2^-112 if that is more. A row of x with an infinity or a NaN gives a row of
    /// NaN. But a small layer leaves x as it is, and computes as one in f32 does.</para>
    /// </remarks>
    Q8_0 = 3,

    /// <summary>GGUF's Q4_0: the same in 18 bytes. A weight must be at most 8 x 65,504 in
    /// magnitude.</summary>
    Q4_0 = 4,
}

/// <summary>A function of each output x, with the parameters p0 and p1. Each turns NaN into NaN.
/// <c>lanekit.h</c> has the bound of each approximation.</summary>
public enum Activation
{
    /// <summary>x.</summary>
    Identity = 0,

    /// <summary>max(x, 0).</summary>
    Relu = 1,

    /// <summary>x if x &gt; 0, else p0 x. Default 0.01.</summary>
    LeakyRelu = 2,

    /// <summary>min(max(x, p0), p1). Defaults 0 and 6.</summary>
    Clamp = 3,

    /// <summary>x if x &gt; 0, else pj x, with a parameter for each output j. No default.</summary>
    Prelu = 4,

    /// <summary>x if x &gt;= 0, else p0 (exp(x) - 1). Default 1. See
    /// <c>LK_ELU_MAX_ERROR</c>.</summary>
    Elu = 5,

    /// <summary>max(min(x, p0) + p0, 0) p1 x. Defaults 3 and 1/6.</summary>
    HardSwish = 6,

    /// <summary>x if x &gt; p0, else x tanh(ln(1 + exp(x))). Default 20. See
    /// <c>LK_MISH_MAX_ERROR</c>.</summary>
    Mish = 7,

    /// <summary>max(0, min(p0 x + p1, 1)). Defaults 1/6 and 1/2.</summary>
    HardSigmoid = 8,

    /// <summary>x / (1 + exp(-p0 x)). Default 1, which is SiLU. See
    /// <c>LK_SWISH_MAX_ERROR</c>.</summary>
    Swish = 9,

    /// <summary>x (1 + erf(x / sqrt(2))) / 2. See <c>LK_GELU_MAX_ERROR</c>.</summary>
    Gelu = 10,

    /// <summary>1 / (1 + exp(-p0 x)). Default 1. See <c>LK_SIGMOID_MAX_ERROR</c>.</summary>
    Sigmoid = 11,

    /// <summary>tanh(p0 x). Default 1. See <c>LK_TANH_MAX_ERROR</c>.</summary>
    Tanh = 12,

    /// <summary>x if x &gt; p1, else ln(1 + exp(p0 x)) / p0. Defaults 1 and 20. See
    /// <c>LK_SOFTPLUS_MAX_ERROR</c>.</summary>
    Softplus = 13,
}

/// <summary>Which elements of a row form pair i.</summary>
public enum RotaryLayout
{
    /// <summary>i and i + the number of pairs, as in GPT-NeoX and in Hugging Face's
    /// Llama.</summary>
    Halves = 0,

    /// <summary>2i and 2i + 1, as in GPT-J and in GGUF's Llama.</summary>
    Interleaved = 1,
}

/// <summary>The layout of a vector file.</summary>
public enum Word2VecFormat
{
    /// <summary>The line <c>words size</c>, then a line for each word with the word and its
    /// numbers.</summary>
    Text = 0,

    /// <summary>The line <c>words size</c>, then for each word the word, a space and little-endian
    /// floats.</summary>
    Binary = 1,

    /// <summary>Text without the first line, as GloVe writes it.</summary>
    Headerless = 2,

    /// <summary>The <c>.bin</c> of Facebook's fastText: a whole model, with its n-grams and output
    /// vectors.</summary>
    FastText = 3,
}
