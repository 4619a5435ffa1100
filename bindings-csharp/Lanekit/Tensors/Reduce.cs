namespace Lanekit;

/// <summary>Reductions of vectors to a number, which is 0 for no elements.</summary>
/// <remarks>The same values give the same bits at any address. A NaN gives NaN.</remarks>
public static unsafe class Reduce
{
    /// <summary>Computes the sum of <c>x[i]</c>.</summary>
    /// <param name="x">The vector.</param>
    /// <returns>The sum.</returns>
    public static float Sum(ReadOnlySpan<float> x)
    {
        Require.Aligned(x);
        fixed (float* pX = x)
        {
            return NativeMethods.Sum(pX, x.Length);
        }
    }

    /// <summary>Computes the sum of <c>(x[i] - center)²</c>.</summary>
    /// <param name="x">The vector.</param>
    /// <param name="center">What is taken from each element first.</param>
    /// <returns>The sum.</returns>
    public static float SumOfSquares(ReadOnlySpan<float> x, float center = 0)
    {
        Require.Aligned(x);
        fixed (float* pX = x)
        {
            return center == 0 ? SumSqU(pX, x.Length) : SumSqDiffU(center, pX, x.Length);
        }
    }

    /// <summary>Computes the sum of <c>|x[i] - center|</c>.</summary>
    /// <inheritdoc cref="SumOfSquares"/>
    public static float SumOfMagnitudes(ReadOnlySpan<float> x, float center = 0)
    {
        Require.Aligned(x);
        fixed (float* pX = x)
        {
            return center == 0 ? SumAbsU(pX, x.Length) : SumAbsDiffU(center, pX, x.Length);
        }
    }

    /// <summary>Finds the greatest <c>|x[i] - center|</c>.</summary>
    /// <returns>That magnitude, which is never negative.</returns>
    /// <inheritdoc cref="SumOfSquares"/>
    public static float MaxMagnitude(ReadOnlySpan<float> x, float center = 0)
    {
        Require.Aligned(x);
        fixed (float* pX = x)
        {
            return center == 0 ? MaxAbsU(pX, x.Length) : MaxAbsDiffU(center, pX, x.Length);
        }
    }

    /// <summary>Computes the sum of <c>x[i] * y[i]</c>.</summary>
    /// <param name="x">One vector.</param>
    /// <param name="y">Another of the same length.</param>
    /// <returns>The sum.</returns>
    /// <exception cref="ArgumentException">The lengths differ.</exception>
    public static float Dot(ReadOnlySpan<float> x, ReadOnlySpan<float> y)
    {
        RequirePair(x, y);
        fixed (float* pX = x, pY = y)
        {
            return DotU(pX, pY, x.Length);
        }
    }

    /// <summary>Computes the sum of <c>(x[i] - y[i])²</c>.</summary>
    /// <inheritdoc cref="Dot"/>
    public static float DistanceSquared(ReadOnlySpan<float> x, ReadOnlySpan<float> y)
    {
        RequirePair(x, y);
        fixed (float* pX = x, pY = y)
        {
            return Dist2(pX, pY, x.Length);
        }
    }

    private static void RequirePair(ReadOnlySpan<float> x, ReadOnlySpan<float> y)
    {
        Require.Length(y, x.Length);
        Require.Aligned(x);
        Require.Aligned(y);
    }
}
