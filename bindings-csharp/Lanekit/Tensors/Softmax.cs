namespace Lanekit;

/// <summary>Softmax: exp(x - max x) over its sum.</summary>
/// <remarks>
/// <para>
/// A row is the elements that differ only on the axis. Negative infinity gives exactly 0. A row
/// with a NaN, with positive infinity, or with nothing but negative infinity becomes all NaN. The
/// destination may overlap an input in any way.
/// </para>
/// <para>
/// A float, double, <see cref="Half"/> or <see cref="BFloat16"/> gives its own type. A bool or an
/// integer of up to 16 bits gives Half, one of 32 bits float, and one of 64 bits double. Whatever
/// gives a 16-bit type can also give float. The gradient takes one floating-point type throughout.
/// Any other choice is a <see cref="LanekitException"/>.
/// </para>
/// </remarks>
public static unsafe class Softmax
{
    /// <summary>Computes it for a vector.</summary>
    /// <param name="x">The input.</param>
    /// <param name="destination">Receives as many elements.</param>
    /// <exception cref="ArgumentException">The lengths differ.</exception>
    public static void Compute(ReadOnlySpan<float> x, Span<float> destination) =>
        Compute<float, float>(x, destination);

    /// <inheritdoc cref="Compute(ReadOnlySpan{float}, Span{float})"/>
    public static void Compute<TIn, TOut>(ReadOnlySpan<TIn> x, Span<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged => Compute(x, [x.Length], 0, destination);

    /// <summary>Computes it along one axis of a row-major tensor.</summary>
    /// <param name="x">The input.</param>
    /// <param name="shape">Up to 32 extents, the outermost first.</param>
    /// <param name="axis">The axis of the rows. The last is also -1, and so on.</param>
    /// <param name="destination">Receives a tensor of the same shape.</param>
    /// <exception cref="ArgumentException">A length does not fit the shape.</exception>
    /// <exception cref="LanekitException">There is no such axis.</exception>
    public static void Compute(
        ReadOnlySpan<float> x, ReadOnlySpan<int> shape, int axis, Span<float> destination) =>
        Compute<float, float>(x, shape, axis, destination);

    /// <inheritdoc cref="Compute(ReadOnlySpan{float}, ReadOnlySpan{int}, int, Span{float})"/>
    public static void Compute<TIn, TOut>(
        ReadOnlySpan<TIn> x, ReadOnlySpan<int> shape, int axis, Span<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged =>
        SoftmaxCall.Forward(&hpt_softmax, x, shape, axis, destination);

    /// <summary>Computes it along one axis of a view.</summary>
    /// <param name="x">The input.</param>
    /// <param name="axis">The axis of the rows. The last is also -1, and so on.</param>
    /// <param name="destination">A view of the same shape, with strides of its own.</param>
    /// <exception cref="LanekitException">The shapes differ, or there is no such axis.</exception>
    public static void Compute<TIn, TOut>(
        in ReadOnlyTensorView<TIn> x, int axis, in TensorView<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged =>
        SoftmaxCall.Forward(&hpt_softmax, x, axis, destination);

    /// <inheritdoc cref="Compute{T, U}(in ReadOnlyTensorView{T}, int, in TensorView{U})"/>
    public static void Compute<TIn, TOut>(
        in TensorView<TIn> x, int axis, in TensorView<TOut> destination)
        where TIn : unmanaged where TOut : unmanaged => Compute(x.Elements, axis, destination);

    /// <summary>
    /// Computes the gradient for a vector: <c>y * (gradient - sum of y * gradient)</c>.
    /// </summary>
    /// <param name="y">The output of the forward step.</param>
    /// <param name="gradient">The gradient with respect to <paramref name="y"/>.</param>
    /// <param name="destination">Is overwritten with the gradient with respect to x.</param>
    /// <exception cref="ArgumentException">The lengths differ.</exception>
    public static void Backward<T>(ReadOnlySpan<T> y, ReadOnlySpan<T> gradient, Span<T> destination)
        where T : unmanaged => Backward(y, gradient, [y.Length], 0, destination);

    /// <summary>Computes the gradient along one axis of row-major tensors.</summary>
    /// <param name="y">The output of the forward step.</param>
    /// <param name="gradient">The gradient with respect to <paramref name="y"/>.</param>
    /// <param name="shape">Up to 32 extents, the outermost first.</param>
    /// <param name="axis">The axis of the forward step.</param>
    /// <param name="destination">Is overwritten with the gradient with respect to x.</param>
    /// <exception cref="ArgumentException">A length does not fit the shape.</exception>
    /// <exception cref="LanekitException">There is no such axis.</exception>
    public static void Backward<T>(
        ReadOnlySpan<T> y,
        ReadOnlySpan<T> gradient,
        ReadOnlySpan<int> shape,
        int axis,
        Span<T> destination) where T : unmanaged =>
        SoftmaxCall.Backward(&hpt_softmax_backward, y, gradient, shape, axis, destination);

    /// <summary>Computes the gradient along one axis of views.</summary>
    /// <param name="y">The output of the forward step.</param>
    /// <param name="gradient">The gradient with respect to <paramref name="y"/>.</param>
    /// <param name="axis">The axis of the forward step.</param>
    /// <param name="destination">Is overwritten with the gradient with respect to x.</param>
    /// <exception cref="LanekitException">The shapes differ, or there is no such axis.</exception>
    public static void Backward<T>(
        in ReadOnlyTensorView<T> y,
        in ReadOnlyTensorView<T> gradient,
        int axis,
        in TensorView<T> destination) where T : unmanaged =>
        SoftmaxCall.Backward(&hpt_softmax_backward, y, gradient, axis, destination);
}
