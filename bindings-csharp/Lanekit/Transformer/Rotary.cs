namespace Lanekit;

/// <summary>The rotary position embedding.</summary>
/// <remarks>
/// Elements are float, <see cref="Half"/> or <see cref="BFloat16"/>, and the arithmetic is in
/// float. The destination may overlap an input in any way.
/// </remarks>
public static unsafe class Rotary
{
    /// <summary>
    /// Turns each pair (a, b) along the last axis into (a cos - b sin, b cos + a sin).
    /// </summary>
    /// <param name="x">The input. Its elements after the last pair are copied.</param>
    /// <param name="cos">
    /// An element for each pair on the last axis. The other axes broadcast to those of x.
    /// </param>
    /// <param name="sin">A view of the same shape.</param>
    /// <param name="destination">
    /// A view of the shape of x, such as the place of the new keys in a cache.
    /// </param>
    /// <param name="layout">Which elements form a pair.</param>
    /// <exception cref="LanekitException">A shape or a type does not fit.</exception>
    public static void Compute<TIn, TOut>(
        in ReadOnlyTensorView<TIn> x,
        in ReadOnlyTensorView<float> cos,
        in ReadOnlyTensorView<float> sin,
        in TensorView<TOut> destination,
        RotaryLayout layout = RotaryLayout.Halves) where TIn : unmanaged where TOut : unmanaged
    {
        fixed (TIn* pX = x.Data)
        fixed (float* pCos = cos.Data, pSin = sin.Data)
        fixed (TOut* output = destination.Elements.Data)
        {
            lk_rotary(
                x.Layout.Describe(pX), cos.Layout.Describe(pCos), sin.Layout.Describe(pSin), layout,
                destination.Elements.Layout.Describe(output)).ThrowIfRefused();
        }
    }

    /// <inheritdoc cref="Compute{T, U}(in ReadOnlyTensorView{T}, in ReadOnlyTensorView{float},
    ///     in ReadOnlyTensorView{float}, in TensorView{U}, RotaryLayout)"/>
    public static void Compute<TIn, TOut>(
        in TensorView<TIn> x,
        in ReadOnlyTensorView<float> cos,
        in ReadOnlyTensorView<float> sin,
        in TensorView<TOut> destination,
        RotaryLayout layout = RotaryLayout.Halves) where TIn : unmanaged where TOut : unmanaged =>
        Compute(x.Elements, cos, sin, destination, layout);

    /// <summary>
    /// Fills the usual tables. The angle at (p, i) is (firstPosition + p) × base^(-i / pairs). It
    /// is computed in double, so far positions lose no accuracy.
    /// </summary>
    /// <param name="base">Finite, and at least 1. 10,000 is common.</param>
    /// <param name="firstPosition">The position of the first row.</param>
    /// <param name="cos">A view of shape (positions, pairs).</param>
    /// <param name="sin">A view of the same shape, which shares no element with the other.</param>
    /// <exception cref="LanekitException">A shape or the base does not fit.</exception>
    public static void FillTables(
        double @base, long firstPosition, in TensorView<float> cos, in TensorView<float> sin)
    {
        fixed (float* pCos = cos.Elements.Data, pSin = sin.Elements.Data)
        {
            lk_rotary_tables(
                @base, firstPosition, cos.Elements.Layout.Describe(pCos),
                sin.Elements.Layout.Describe(pSin)).ThrowIfRefused();
        }
    }
}
