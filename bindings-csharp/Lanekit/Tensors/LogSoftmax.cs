namespace Lanekit;

/// <summary>
/// The logarithm of <see cref="Softmax"/>, which stays finite where that rounds to 0.
/// </summary>
/// <remarks>
/// Negative infinity stays. The types, the overlaps and the rows that become NaN are as for
/// <see cref="Softmax"/>.
/// </remarks>
public static unsafe class LogSoftmax
{
    /// <inheritdoc cref="Softmax.Compute(ReadOnlySpan{float}, Span{float})"/>
    public static void Compute(ReadOnlySpan<float> x, Span<float> destination) =>
        Compute<float, float>(x, destination);

    /// <inheritdoc cref="Compute(ReadOnlySpan{float}, Span{float})"/>
    public static void Compute<TIn, TOut>(ReadOnlySpan<TIn> x, Span<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged => Compute(x, [x.Length], 0, destination);

    /// <inheritdoc
    ///     cref="Softmax.Compute(ReadOnlySpan{float}, ReadOnlySpan{int}, int, Span{float})"/>
    public static void Compute(
        ReadOnlySpan<float> x, ReadOnlySpan<int> shape, int axis, Span<float> destination) =>
        Compute<float, float>(x, shape, axis, destination);

    /// <inheritdoc cref="Compute(ReadOnlySpan{float}, ReadOnlySpan{int}, int, Span{float})"/>
    public static void Compute<TIn, TOut>(
        ReadOnlySpan<TIn> x, ReadOnlySpan<int> shape, int axis, Span<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged =>
        SoftmaxCall.Forward(&hpt_log_softmax, x, shape, axis, destination);

    /// <inheritdoc cref="Softmax.Compute{T, U}(in ReadOnlyTensorView{T}, int, in TensorView{U})"/>
    public static void Compute<TIn, TOut>(
        in ReadOnlyTensorView<TIn> x, int axis, in TensorView<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged =>
        SoftmaxCall.Forward(&hpt_log_softmax, x, axis, destination);

    /// <inheritdoc cref="Compute{T, U}(in ReadOnlyTensorView{T}, int, in TensorView{U})"/>
    public static void Compute<TIn, TOut>(
        in TensorView<TIn> x, int axis, in TensorView<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged => Compute(x.Elements, axis, destination);

    /// <summary>
    /// Computes the gradient for a vector: <c>gradient - exp(y) * sum of gradient</c>.
    /// </summary>
    /// <inheritdoc cref="Softmax.Backward{T}(ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T})"/>
    public static void Backward<T>(ReadOnlySpan<T> y, ReadOnlySpan<T> gradient, Span<T> destination)
        where T : unmanaged => Backward(y, gradient, [y.Length], 0, destination);

    /// <inheritdoc cref="Softmax.Backward{T}(
    ///     ReadOnlySpan{T}, ReadOnlySpan{T}, ReadOnlySpan{int}, int, Span{T})"/>
    public static void Backward<T>(
        ReadOnlySpan<T> y,
        ReadOnlySpan<T> gradient,
        ReadOnlySpan<int> shape,
        int axis,
        Span<T> destination) where T : unmanaged =>
        SoftmaxCall.Backward(&hpt_log_softmax_backward, y, gradient, shape, axis, destination);

    /// <inheritdoc cref="Softmax.Backward{T}(
    ///     in ReadOnlyTensorView{T}, in ReadOnlyTensorView{T}, int, in TensorView{T})"/>
    public static void Backward<T>(
        in ReadOnlyTensorView<T> y,
        in ReadOnlyTensorView<T> gradient,
        int axis,
        in TensorView<T> destination) where T : unmanaged =>
        SoftmaxCall.Backward(&hpt_log_softmax_backward, y, gradient, axis, destination);
}
