namespace Lanekit;

// Spans of any floating-point type.
public static partial class ElementWise
{
    /// <inheritdoc cref="Add(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Add<T>(ReadOnlySpan<T> x, ReadOnlySpan<T> y, Span<T> destination)
        where T : unmanaged => Arithmetic.OfSpans(Operation.Add, x, y, destination, 1);

    /// <inheritdoc cref="Add(ReadOnlySpan{float}, float, Span{float})"/>
    public static void Add<T>(ReadOnlySpan<T> x, T y, Span<T> destination)
        where T : unmanaged => Arithmetic.WithScalar(Operation.Add, x, y, destination, 1);

    /// <inheritdoc cref="Subtract(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Subtract<T>(ReadOnlySpan<T> x, ReadOnlySpan<T> y, Span<T> destination)
        where T : unmanaged => Arithmetic.OfSpans(Operation.Subtract, x, y, destination, 1);

    /// <inheritdoc cref="Subtract(ReadOnlySpan{float}, float, Span{float})"/>
    public static void Subtract<T>(ReadOnlySpan<T> x, T y, Span<T> destination)
        where T : unmanaged => Arithmetic.WithScalar(Operation.Subtract, x, y, destination, 1);

    /// <summary>
    /// Computes <c>x[i] + y[i] * scale</c>. With a scale of 0, y has no effect, even a NaN.
    /// </summary>
    /// <inheritdoc cref="AddScaled(ReadOnlySpan{float}, ReadOnlySpan{float}, float, Span{float})"/>
    public static void AddScaled<T>(
        ReadOnlySpan<T> x, ReadOnlySpan<T> y, float scale, Span<T> destination)
        where T : unmanaged => Arithmetic.OfSpans(Operation.Add, x, y, destination, scale);

    /// <inheritdoc cref="Multiply(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Multiply<T>(ReadOnlySpan<T> x, ReadOnlySpan<T> y, Span<T> destination)
        where T : unmanaged => Arithmetic.OfSpans(Operation.Multiply, x, y, destination, 0);

    /// <inheritdoc cref="Multiply(ReadOnlySpan{float}, float, Span{float})"/>
    public static void Multiply<T>(ReadOnlySpan<T> x, T y, Span<T> destination)
        where T : unmanaged => Arithmetic.WithScalar(Operation.Multiply, x, y, destination, 0);

    /// <inheritdoc cref="Divide(ReadOnlySpan{float}, ReadOnlySpan{float}, Span{float})"/>
    public static void Divide<T>(ReadOnlySpan<T> x, ReadOnlySpan<T> y, Span<T> destination)
        where T : unmanaged => Arithmetic.OfSpans(Operation.Divide, x, y, destination, 0);

    /// <inheritdoc cref="Divide(ReadOnlySpan{float}, float, Span{float})"/>
    public static void Divide<T>(ReadOnlySpan<T> x, T y, Span<T> destination)
        where T : unmanaged => Arithmetic.WithScalar(Operation.Divide, x, y, destination, 0);
}
