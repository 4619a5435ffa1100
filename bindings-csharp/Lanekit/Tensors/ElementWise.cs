namespace Lanekit;

/// <summary>Arithmetic on each element, with the inputs first and the destination last.</summary>
/// <remarks>
/// <para>
/// Spans without a shape all have the same length. A span that is the destination is one of the
/// inputs, or overlaps none. Anything else is an <see cref="ArgumentException"/>, and nothing is
/// written. Views may overlap in any way. Broadcasting is NumPy's: the last axes are aligned, and a
/// missing axis or an extent of 1 is repeated.
/// </para>
/// <para>
/// The elements are float, double, <see cref="Half"/> or <see cref="BFloat16"/>. The result of a
/// single operation is exact to the bit; the 16-bit types compute in float and then round once.
/// </para>
/// </remarks>
public static unsafe partial class ElementWise
{
    /// <summary>Computes <c>x[i] + y[i]</c>.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="destination">Receives the results.</param>
    /// <exception cref="ArgumentException">The lengths differ, or spans partly overlap.</exception>
    public static void Add(ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination) =>
        AddScaled(x, y, 1, destination);

    /// <summary>Computes <c>x[i] + y</c>.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Add(ReadOnlySpan<float> x, float y, Span<float> destination)
    {
        Require.Operand(x, destination);
        x.CopyTo(destination);
        fixed (float* output = destination)
        {
            AddScalarU(y, output, destination.Length);
        }
    }

    /// <summary>Computes <c>x[i] - y[i]</c>.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Subtract(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination) =>
        AddScaled(x, y, -1, destination);

    /// <summary>Computes <c>x[i] - y</c>.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Subtract(ReadOnlySpan<float> x, float y, Span<float> destination) =>
        Add(x, -y, destination);

    /// <summary>Computes <c>x[i] + y[i] * scale</c>, which may be rounded only once.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="scale">The factor of <paramref name="y"/>.</param>
    /// <param name="destination">Receives the results.</param>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void AddScaled(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, float scale, Span<float> destination)
    {
        Require.Operands(x, y, destination);
        fixed (float* pX = x, pY = y, output = destination)
        {
            AddScaleCopyU(scale, pY, pX, output, destination.Length);
        }
    }

    /// <summary>Computes <c>x[i] * y[i]</c>.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Multiply(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination)
    {
        Require.Operands(x, y, destination);
        fixed (float* pX = x, pY = y, output = destination)
        {
            MulElementWiseU(pX, pY, output, destination.Length);
        }
    }

    /// <summary>Computes <c>x[i] * y</c>.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Multiply(ReadOnlySpan<float> x, float y, Span<float> destination)
    {
        Require.Operand(x, destination);
        fixed (float* pX = x, output = destination)
        {
            ScaleSrcU(y, pX, output, destination.Length);
        }
    }

    /// <summary>Computes <c>x[i] / y[i]</c>. Division by zero gives an infinity or NaN.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Divide(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination) =>
        Divide<float>(x, y, destination);

    /// <summary>Computes <c>x[i] / y</c>, by dividing rather than with a reciprocal.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Divide(ReadOnlySpan<float> x, float y, Span<float> destination) =>
        Divide<float>(x, y, destination);
}
