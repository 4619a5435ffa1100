namespace Lanekit;

public static unsafe partial class ElementWise
{
    /// <summary>Computes <c>x[i] / y[i]</c>. Division by zero gives an infinity or NaN.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Divide(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination) =>
        Divide(x, [x.Length], y, [x.Length], destination);

    /// <summary>Computes <c>x[i] / y</c>, by dividing rather than with a reciprocal.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Divide(ReadOnlySpan<float> x, float y, Span<float> destination) =>
        Divide(x, [x.Length], [y], [], destination);

    /// <summary>
    /// Divides row-major tensors, with NumPy's broadcasting: the last axes are aligned, and a
    /// missing axis or an extent of 1 is repeated.
    /// </summary>
    /// <param name="x">The dividends.</param>
    /// <param name="xShape">Up to 32 extents of <paramref name="x"/>, the outermost first.</param>
    /// <param name="y">The divisors.</param>
    /// <param name="yShape">The extents of <paramref name="y"/>.</param>
    /// <param name="destination">Receives the quotients, in the shape that both stretch to.</param>
    /// <param name="destinationScale">
    /// The old destination is added with this factor. With 0 it has no effect, even a NaN.
    /// </param>
    /// <exception cref="ArgumentException">
    /// The shapes do not broadcast, or a length does not fit its shape.
    /// </exception>
    public static void Divide(
        ReadOnlySpan<float> x,
        ReadOnlySpan<int> xShape,
        ReadOnlySpan<float> y,
        ReadOnlySpan<int> yShape,
        Span<float> destination,
        float destinationScale = 0)
    {
        Layout a = Layout.Of(x, xShape), b = Layout.Of(y, yShape);
        var c = Layout.Broadcast(ref a, ref b, destination);
        Require.SameOrApart(destination, x);
        Require.SameOrApart(destination, y);
        fixed (float* pX = x, pY = y, output = destination)
        {
            nts_Div(a.Describe(pX), b.Describe(pY), c.Describe(output), destinationScale, 0)
                .ThrowIfRefused();
        }
    }
}
