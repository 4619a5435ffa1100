namespace Lanekit;

// Strided views of any floating-point type.
public static partial class ElementWise
{
    /// <summary>Computes <c>x + y</c>, broadcasting both to the destination's shape.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="destination">Receives the results.</param>
    /// <exception cref="ArgumentException">An operand does not broadcast.</exception>
    public static void Add<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, in TensorView<T> destination)
        where T : unmanaged => AddScaled(x, y, 1, destination);

    /// <summary>Computes <c>x - y</c>, broadcasting both to the destination's shape.</summary>
    /// <inheritdoc
    ///     cref="Add{T}(in ReadOnlyTensorView{T}, in ReadOnlyTensorView{T}, in TensorView{T})"/>
    public static void Subtract<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, in TensorView<T> destination)
        where T : unmanaged =>
        Arithmetic.OfViews(Operation.Subtract, x, y, destination.Elements, 1);

    /// <summary>
    /// Computes <c>x + y * scale</c>, broadcasting both to the destination's shape.
    /// </summary>
    /// <param name="x">The first operand.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="scale">The factor of y. With 0, y has no effect, even a NaN.</param>
    /// <param name="destination">Receives the results.</param>
    /// <exception cref="ArgumentException">An operand does not broadcast.</exception>
    public static void AddScaled<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, float scale,
        in TensorView<T> destination) where T : unmanaged =>
        Arithmetic.OfViews(Operation.Add, x, y, destination.Elements, scale);

    /// <summary>Computes <c>x * y</c>, broadcasting both to the destination's shape.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="destination">Receives the results.</param>
    /// <param name="destinationScale">
    /// The old destination is added with this factor. With 0 it has no effect, even a NaN.
    /// </param>
    /// <exception cref="ArgumentException">An operand does not broadcast.</exception>
    public static void Multiply<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, in TensorView<T> destination,
        float destinationScale = 0) where T : unmanaged =>
        Arithmetic.OfViews(Operation.Multiply, x, y, destination.Elements, destinationScale);

    /// <summary>Computes <c>x / y</c>, broadcasting both to the destination's shape.</summary>
    /// <inheritdoc cref="Multiply{T}(
    ///     in ReadOnlyTensorView{T}, in ReadOnlyTensorView{T}, in TensorView{T}, float)"/>
    public static void Divide<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, in TensorView<T> destination,
        float destinationScale = 0) where T : unmanaged =>
        Arithmetic.OfViews(Operation.Divide, x, y, destination.Elements, destinationScale);

    /// <summary>Computes <c>x * y</c>, where each starts again at its end of one axis.</summary>
    /// <param name="x">The first operand.</param>
    /// <param name="y">The second operand.</param>
    /// <param name="axis">
    /// The one axis on which the operands may be shorter than the destination, down to 1. Their
    /// extents need not divide the destination's. The last axis is also -1, and so on.
    /// </param>
    /// <param name="destination">Receives the results.</param>
    /// <param name="destinationScale">
    /// The old destination is added with this factor. With 0 it has no effect, even a NaN.
    /// </param>
    /// <exception cref="LanekitException">A shape does not fit, or the axis is missing.</exception>
    public static void MultiplyCyclic<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, int axis,
        in TensorView<T> destination, float destinationScale = 0) where T : unmanaged =>
        Arithmetic.Cyclic(Operation.Multiply, x, y, axis, destination.Elements, destinationScale);

    /// <summary>Computes <c>x / y</c>, where each starts again at its end of one axis.</summary>
    /// <inheritdoc cref="MultiplyCyclic"/>
    public static void DivideCyclic<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, int axis,
        in TensorView<T> destination, float destinationScale = 0) where T : unmanaged =>
        Arithmetic.Cyclic(Operation.Divide, x, y, axis, destination.Elements, destinationScale);
}
