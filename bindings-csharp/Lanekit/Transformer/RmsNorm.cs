namespace Lanekit;

/// <summary>RMS normalisation: x / √(mean of x² + epsilon) × weight, along the last axis.</summary>
/// <remarks>
/// Elements are float, <see cref="Half"/> or <see cref="BFloat16"/>, and the arithmetic is in
/// float. The destination may overlap an input in any way.
/// </remarks>
public static unsafe class RmsNorm
{
    /// <summary>Computes it for rows that are as long as the weight.</summary>
    /// <param name="x">Any number of rows.</param>
    /// <param name="weight">A factor for each column, and at least one.</param>
    /// <param name="epsilon">Finite, and at least 0.</param>
    /// <param name="destination">Receives as many elements as x has.</param>
    /// <exception cref="ArgumentException">A length is wrong.</exception>
    /// <exception cref="LanekitException">The epsilon is out of range.</exception>
    public static void Compute(
        ReadOnlySpan<float> x, ReadOnlySpan<float> weight, float epsilon, Span<float> destination)
    {
        Require.MinLength(weight, 1);
        ReadOnlySpan<int> shape = [Require.WholeRows(x, weight.Length), weight.Length];
        Require.Length(destination, x.Length);
        Compute<float, float>(
            new(x, shape), new(weight, [weight.Length]), epsilon, new(destination, shape));
    }

    /// <summary>Computes it for a view.</summary>
    /// <param name="x">The input.</param>
    /// <param name="weight">It broadcasts to x.</param>
    /// <param name="epsilon">Finite, and at least 0.</param>
    /// <param name="destination">A view of the shape of x.</param>
    /// <exception cref="LanekitException">A shape, a type or the epsilon does not fit.</exception>
    public static void Compute<T, TWeight>(
        in ReadOnlyTensorView<T> x,
        in ReadOnlyTensorView<TWeight> weight,
        float epsilon,
        in TensorView<T> destination) where T : unmanaged where TWeight : unmanaged
    {
        fixed (TWeight* pWeight = weight.Data)
        {
            LkTensor described = weight.Layout.Describe(pWeight);
            Run(x, &described, epsilon, destination);
        }
    }

    /// <summary>Computes it for a view, without a weight.</summary>
    /// <inheritdoc cref="Compute{T, TWeight}"/>
    public static void Compute<T>(
        in ReadOnlyTensorView<T> x, float epsilon, in TensorView<T> destination)
        where T : unmanaged => Run(x, null, epsilon, destination);

    private static void Run<T>(
        in ReadOnlyTensorView<T> x, LkTensor* weight, float epsilon, in TensorView<T> destination)
        where T : unmanaged
    {
        fixed (T* pX = x.Data, output = destination.Elements.Data)
        {
            lk_rms_norm(
                x.Layout.Describe(pX), weight, epsilon,
                destination.Elements.Layout.Describe(output)).ThrowIfRefused();
        }
    }
}
