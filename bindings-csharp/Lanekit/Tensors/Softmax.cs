namespace Lanekit;

/// <summary>Softmax: exp(x - max x) over its sum.</summary>
/// <remarks>
/// Negative infinity gives exactly 0. A lane with a NaN, with positive infinity, or with nothing
/// but negative infinity becomes all NaN. The destination may overlap the input in any way.
/// </remarks>
public static unsafe class Softmax
{
    /// <summary>Computes the softmax of a vector.</summary>
    /// <param name="x">The input.</param>
    /// <param name="destination">Receives as many floats.</param>
    /// <exception cref="ArgumentException">The lengths differ.</exception>
    public static void Compute(ReadOnlySpan<float> x, Span<float> destination) =>
        Compute(x, [x.Length], 0, destination);

    /// <summary>Computes the softmax along one axis of a row-major tensor.</summary>
    /// <param name="x">The input.</param>
    /// <param name="shape">Up to 32 extents, the outermost first.</param>
    /// <param name="axis">The axis whose elements sum to 1. The last is also -1, and so on.</param>
    /// <param name="destination">Receives a tensor of the same shape.</param>
    /// <exception cref="ArgumentException">A length does not fit the shape.</exception>
    /// <exception cref="LanekitException">There is no such axis.</exception>
    public static void Compute(
        ReadOnlySpan<float> x, ReadOnlySpan<int> shape, int axis, Span<float> destination)
    {
        var layout = Layout.Of(x, shape);
        Require.Length(destination, x.Length);
        Require.Aligned(destination);
        fixed (float* input = x, output = destination)
        {
            hpt_softmax(layout.Describe(input), layout.Describe(output), axis).ThrowIfRefused();
        }
    }
}
