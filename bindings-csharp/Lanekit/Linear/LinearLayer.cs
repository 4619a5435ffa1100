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
    /// <exception cref="LanekitException">A setting is invalid, or memory is short.</exception>
    public LinearLayer(
        int inputs,
        int outputs,
        ReadOnlySpan<float> weights,
        ReadOnlySpan<float> bias = default,
        LinearOptions? options = null)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(inputs);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(outputs);
        Require.Length(weights, (long)inputs * outputs);
        Require.LengthOrNone(bias, outputs);
        options ??= new LinearOptions();
        ReadOnlySpan<float> parameters = options.ActivationParameters.Span;
        if (!parameters.IsEmpty || options.Activation == Activation.Prelu)
        {
            Require.Length(
                parameters, options.ParameterCount(outputs), nameof(options.ActivationParameters));
        }

        LkLinearOptions native;
        lk_linear_options_init(&native, (nuint)sizeof(LkLinearOptions)).ThrowIfRefused();
        fixed (float* pWeights = weights, pBias = bias, pParameters = parameters)
        {
            native.Layout = options.Layout;
            native.Storage = options.Storage;
            native.Activation = options.Activation;
            native.Params = pParameters;
            lk_linear_new((nuint)inputs, (nuint)outputs, pWeights, pBias, &native, out var layer)
                .ThrowIfRefused();
            _handle = new NativeHandle<LkLinear>(layer, &lk_linear_free, nameof(LinearLayer));
            ByteCount = (long)lk_linear_bytes(layer);
        }
        (Inputs, Outputs) = (inputs, outputs);
    }

    /// <summary>The length of a row of x.</summary>
    public int Inputs { get; }

    /// <summary>The length of a row of y.</summary>
    public int Outputs { get; }

    /// <summary>The native memory that the weights, the bias and the parameters take.</summary>
    public long ByteCount { get; }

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
        (int rows, int rest) = Math.DivRem(x.Length, Inputs);
        if (rest != 0)
        {
            throw new ArgumentException(
                $"x has {x.Length} elements; it must have a multiple of {Inputs}.", nameof(x));
        }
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
