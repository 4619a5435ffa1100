using Floats = System.ReadOnlySpan<float>;
using Shape = System.ReadOnlySpan<int>;

namespace Lanekit;

// Row-major spans of floats, each with its shape.
public static partial class ElementWise
{
    /// <summary>Adds row-major tensors, with broadcasting.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="xShape">Up to 32 extents of <paramref name="x"/>, the outermost first.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="yShape">The extents of <paramref name="y"/>.</param>
    /// <param name="destination">Receives the results, in the shape that both stretch to.</param>
    /// <exception cref="ArgumentException">
    /// The shapes do not broadcast, or a length does not fit its shape.
    /// </exception>
    public static void Add(
        Floats x, Shape xShape, Floats y, Shape yShape, Span<float> destination) =>
        Arithmetic.OfShapes(Operation.Add, x, xShape, y, yShape, destination, 1);

    /// <summary>Subtracts row-major tensors, with broadcasting.</summary>
    /// <inheritdoc cref="Add(Floats, Shape, Floats, Shape, Span{float})"/>
    public static void Subtract(
        Floats x, Shape xShape, Floats y, Shape yShape, Span<float> destination) =>
        Arithmetic.OfShapes(Operation.Subtract, x, xShape, y, yShape, destination, 1);

    /// <summary>Multiplies row-major tensors, with broadcasting.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="xShape">Up to 32 extents of <paramref name="x"/>, the outermost first.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="yShape">The extents of <paramref name="y"/>.</param>
    /// <param name="destination">Receives the results, in the shape that both stretch to.</param>
    /// <param name="destinationScale">
    /// The old destination is added with this factor. With 0 it has no effect, even a NaN.
    /// </param>
    /// <inheritdoc cref="Add(Floats, Shape, Floats, Shape, Span{float})"/>
    public static void Multiply(
        Floats x, Shape xShape, Floats y, Shape yShape, Span<float> destination,
        float destinationScale = 0) => Arithmetic.OfShapes(
            Operation.Multiply, x, xShape, y, yShape, destination, destinationScale);

    /// <summary>Divides row-major tensors, with broadcasting.</summary>
    /// <inheritdoc cref="Multiply(Floats, Shape, Floats, Shape, Span{float}, float)"/>
    public static void Divide(
        Floats x, Shape xShape, Floats y, Shape yShape, Span<float> destination,
        float destinationScale = 0) => Arithmetic.OfShapes(
            Operation.Divide, x, xShape, y, yShape, destination, destinationScale);
}
