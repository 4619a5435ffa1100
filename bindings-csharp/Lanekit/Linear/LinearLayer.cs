namespace Lanekit;

/// <summary>A dense layer: y = activation(x W + bias) + residual.</summary>
/// <remarks>
/// A layer packs its weights once, and then serves any number of rows, from many threads at once. A
/// row of y has the same bits in any batch. The spans of a call may overlap in any way: the result
/// is as if the inputs were read before y is written.
/// </remarks>
public sealed unsafe class LinearLayer : IDisposable
{
    private readonly NativeHandle<LkLinear> _handle;

    /// <summary>Makes a layer, which has its own copy of everything.</summary>
    /// <param name="inputs">The length of a row of x, at least 1.</param>
    /// <param name="outputs">The length of a row of y, at least 1.</param>
    /// <param name="weights">
    /// <paramref name="inputs"/> × <paramref name="outputs"/> floats, in the order of
    /// <see cref="LinearOptions.Layout"/>.
    /// </param>
    /// <param name="bias">A float for each output, or none.</param>
    /// <param name="options">The settings, or null for the defaults.</param>
    /// <exception cref="ArgumentException">A size or a length is wrong.</exception>
    /// <exception cref="LanekitException">
    /// A setting is invalid, the storage cannot hold a weight, or memory is short.
    /// </exception>
    public LinearLayer(
        int inputs,
        int outputs,
        ReadOnlySpan<float> weights,
        ReadOnlySpan<float> bias = default,
        LinearOptions? options = null)
        : this(inputs, outputs, weights, [], fromBlocks: false, bias, options ?? new())
    {
    }

    private LinearLayer(
        int inputs,
        int outputs,
        ReadOnlySpan<float> weights,
        ReadOnlySpan<byte> blocks,
        bool fromBlocks,
        ReadOnlySpan<float> bias,
        LinearOptions options)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(inputs);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(outputs);
        Require.Length(weights, fromBlocks ? 0 : (long)inputs * outputs);
        Require.LengthOrNone(bias, outputs);
        ReadOnlySpan<float> parameters = options.ActivationParameters.Span;
        if (!parameters.IsEmpty || options.Activation == Activation.Prelu)
        {
            int count = options.Activation.ParameterCount(outputs, nameof(options.Activation));
            Require.Length(parameters, count, nameof(options.ActivationParameters));
        }

        LkLinearOptions native;
        lk_linear_options_init(&native, (nuint)sizeof(LkLinearOptions)).ThrowIfRefused();
        fixed (float* pWeights = weights, pBias = bias, pParameters = parameters)
        fixed (byte* pBlocks = blocks)
        {
            native.Layout = options.Layout;
            native.Storage = options.Storage;
            native.Activation = options.Activation;
            native.Params = pParameters;
            nuint k = (nuint)inputs, n = (nuint)outputs, size = (nuint)blocks.Length;
            LanekitStatus status = fromBlocks
                ? lk_linear_from_blocks(k, n, pBlocks, size, pBias, &native, out var layer)
                : lk_linear_new(k, n, pWeights, pBias, &native, out layer);
            status.ThrowIfRefused();
            _handle = new NativeHandle<LkLinear>(layer, &lk_linear_free, nameof(LinearLayer));
            ByteCount = (long)lk_linear_bytes(layer);
            BlocksLength = (long)lk_linear_blocks_size(layer);
        }
        (Inputs, Outputs, Storage) = (inputs, outputs, options.Storage);
    }

    /// <summary>Makes a layer from a tensor of a GGUF file, as it is.</summary>
    /// <param name="inputs">The length of a row of x, at least 1.</param>
    /// <param name="outputs">The length of a row of y, at least 1.</param>
    /// <param name="blocks">
    /// A row of blocks for each output. A quantised row ends in a whole block, even if some of its
    /// weights are unused. A block of f32, f16 or bfloat16 is one float.
    /// </param>
    /// <param name="bias">A float for each output, or none.</param>
    /// <param name="options">
    /// The settings, whose <see cref="LinearOptions.Storage"/> is the format of the blocks.
    /// </param>
    /// <exception cref="ArgumentException">A size or another length is wrong.</exception>
    /// <exception cref="LanekitException">
    /// The length of the blocks is wrong, a setting is invalid, or memory is short.
    /// </exception>
    public static LinearLayer FromBlocks(
        int inputs,
        int outputs,
        ReadOnlySpan<byte> blocks,
        ReadOnlySpan<float> bias = default,
        LinearOptions? options = null) =>
        new(inputs, outputs, [], blocks, fromBlocks: true, bias, options ?? new());

    /// <summary>The length of a row of x.</summary>
    public int Inputs { get; }

    /// <summary>The length of a row of y.</summary>
    public int Outputs { get; }

    /// <summary>The native memory that the weights, the bias and the parameters take.</summary>
    public long ByteCount { get; }

    /// <summary>How the weights are kept.</summary>
    public WeightStorage Storage { get; }

    /// <summary>The bytes that <see cref="CopyBlocksTo"/> writes.</summary>
    public long BlocksLength { get; }

    /// <summary>Writes the weights as <see cref="FromBlocks"/> takes them.</summary>
    /// <param name="destination">Receives <see cref="BlocksLength"/> bytes.</param>
    /// <exception cref="ArgumentException">The length is another.</exception>
    public void CopyBlocksTo(Span<byte> destination)
    {
        Require.Length(destination, BlocksLength);
        using var layer = _handle.Read();
        fixed (byte* blocks = destination)
        {
            lk_linear_to_blocks(layer.Pointer, blocks, (nuint)destination.Length).ThrowIfRefused();
        }
    }

    /// <summary>Computes a row of y for each row of x.</summary>
    /// <param name="x">Any number of rows of <see cref="Inputs"/> floats.</param>
    /// <param name="y">Receives as many rows of <see cref="Outputs"/> floats.</param>
    /// <exception cref="ArgumentException">A length is wrong.</exception>
    public void Forward(ReadOnlySpan<float> x, Span<float> y) => Forward(x, [], y);

    /// <summary>Computes a row of y for each row of x, and adds a residual.</summary>
    /// <param name="x">Any number of rows of <see cref="Inputs"/> floats.</param>
    /// <param name="residual">As many floats as y has, or none. It may be y itself.</param>
    /// <param name="y">Receives as many rows of <see cref="Outputs"/> floats.</param>
    /// <exception cref="ArgumentException">A length is wrong.</exception>
    public void Forward(ReadOnlySpan<float> x, ReadOnlySpan<float> residual, Span<float> y)
    {
        int rows = Require.WholeRows(x, Inputs);
        Require.Length(y, (long)rows * Outputs);
        Require.LengthOrNone(residual, y.Length);
        Forward(rows, x, Inputs, residual, Outputs, y, Outputs);
    }

    /// <summary>
    /// Computes rows that are parts of wider ones. A stride is the distance in floats from one row
    /// to the next, and at least a row's length. The gaps between rows are not touched.
    /// </summary>
    /// <param name="rows">The number of rows.</param>
    /// <param name="x">The input, from its first row to at least the end of its last.</param>
    /// <param name="xStride">The stride of x.</param>
    /// <param name="residual">What is added to y, or none.</param>
    /// <param name="residualStride">The stride of the residual, if there is one.</param>
    /// <param name="y">Receives the output.</param>
    /// <param name="yStride">The stride of y.</param>
    /// <exception cref="ArgumentException">A stride or a span is too short.</exception>
    public void Forward(
        int rows,
        ReadOnlySpan<float> x,
        int xStride,
        ReadOnlySpan<float> residual,
        int residualStride,
        Span<float> y,
        int yStride)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(rows);
        RequireRows(x, rows, Inputs, xStride);
        RequireRows(y, rows, Outputs, yStride);
        if (residual.IsEmpty)
        {
            residualStride = 0;
        }
        else
        {
            RequireRows(residual, rows, Outputs, residualStride);
        }

        using var layer = _handle.Read();
        fixed (float* pX = x, pResidual = residual, pY = y)
        {
            lk_linear_forward(
                layer.Pointer, (nuint)rows, pX, (nuint)xStride, pResidual, (nuint)residualStride,
                pY, (nuint)yStride).ThrowIfRefused();
        }
    }

    /// <summary>Frees the layer, once the calls that are under way have returned.</summary>
    public void Dispose() => _handle.Dispose();

    private static void RequireRows(
        ReadOnlySpan<float> matrix,
        int rows,
        int columns,
        int stride,
        [CallerArgumentExpression(nameof(matrix))] string name = "",
        [CallerArgumentExpression(nameof(stride))] string strideName = "")
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(stride, columns, strideName);
        Require.MinLength(matrix, (rows - 1L) * stride + columns, name);
    }
}
