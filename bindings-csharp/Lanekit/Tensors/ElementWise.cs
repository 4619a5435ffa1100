namespace Lanekit;

/// <summary>Arithmetic on each element, with the inputs first and the destination last.</summary>
/// <remarks>
/// Spans without a shape all have the same length. The destination is one of the inputs, or
/// overlaps none. Anything else is an <see cref="ArgumentException"/>, and nothing is written. The
/// result of a single operation is exact to the bit.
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
        RequireOperand(x, destination);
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
        RequireOperands(x, y, destination);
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
        RequireOperands(x, y, destination);
        fixed (float* pX = x, pY = y, output = destination)
        {
            MulElementWiseU(pX, pY, output, destination.Length);
        }
    }

    /// <summary>Computes <c>x[i] * y</c>.</summary>
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Multiply(ReadOnlySpan<float> x, float y, Span<float> destination)
    {
        RequireOperand(x, destination);
        fixed (float* pX = x, output = destination)
        {
            ScaleSrcU(y, pX, output, destination.Length);
        }
    }

    private static void RequireOperand(ReadOnlySpan<float> x, ReadOnlySpan<float> destination)
    {
        Require.Length(destination, x.Length);
        Require.Aligned(x);
        Require.Aligned(destination);
        Require.SameOrApart(destination, x);
    }

    private static void RequireOperands(
        ReadOnlySpan<float> x, ReadOnlySpan<float> y, ReadOnlySpan<float> destination)
    {
        Require.Length(y, x.Length);
        Require.Aligned(y);
        RequireOperand(x, destination);
        Require.SameOrApart(destination, y);
    }
}
