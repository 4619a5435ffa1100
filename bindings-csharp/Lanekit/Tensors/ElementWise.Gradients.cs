namespace Lanekit;

// The gradients of division.
public static unsafe partial class ElementWise
{
    /// <summary>Adds the gradients of <c>x / y</c> to two sums.</summary>
    /// <remarks>
    /// Zero the sums first for plain gradients. They may overlap the inputs in any way. They are
    /// apart from each other, or else the same, which then receives both gradients.
    /// </remarks>
    /// <param name="x">The dividends.</param>
    /// <param name="y">The divisors.</param>
    /// <param name="gradient">The gradient with respect to the quotients.</param>
    /// <param name="xGradient">Gains <c>gradient / y</c>, unless it is left out.</param>
    /// <param name="yGradient">Gains <c>-gradient * x / y²</c>, unless it is left out.</param>
    /// <exception cref="ArgumentException">The lengths differ, or sums partly overlap.</exception>
    public static void DivideBackward<T>(
        ReadOnlySpan<T> x, ReadOnlySpan<T> y, ReadOnlySpan<T> gradient,
        Span<T> xGradient = default, Span<T> yGradient = default) where T : unmanaged
    {
        var layout = Layout.Of(x, [x.Length]);
        Require.Elements(y, x.Length);
        Require.Elements(gradient, x.Length);
        Require.Elements(xGradient, xGradient.IsEmpty ? 0 : x.Length);
        Require.Elements(yGradient, yGradient.IsEmpty ? 0 : x.Length);
        Require.SameOrApart(yGradient, xGradient);
        fixed (T* a = x, b = y, dc = gradient, pDa = xGradient, pDb = yGradient)
        {
            LkTensor da = layout.Describe(pDa), db = layout.Describe(pDb);
            nts_DivBackward(
                layout.Describe(a), layout.Describe(b), layout.Describe(dc),
                xGradient.IsEmpty ? null : &da, yGradient.IsEmpty ? null : &db).ThrowIfRefused();
        }
    }

    /// <summary>Adds the gradients of <c>x / y</c> to two sums. All five have one shape.</summary>
    /// <exception cref="LanekitException">The shapes differ.</exception>
    /// <inheritdoc path="/remarks|/param" cref="DivideBackward{T}(
    ///     ReadOnlySpan{T}, ReadOnlySpan{T}, ReadOnlySpan{T}, Span{T}, Span{T})"/>
    public static void DivideBackward<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, in ReadOnlyTensorView<T> gradient,
        in TensorView<T> xGradient = default, in TensorView<T> yGradient = default)
        where T : unmanaged =>
        AddGradients(x, y, null, gradient, xGradient.Elements, yGradient.Elements);

    /// <summary>
    /// Adds the gradients of <c>x / y</c> to two sums, where y is a vector along one axis of x.
    /// </summary>
    /// <param name="x">The dividends.</param>
    /// <param name="y">A divisor for each index on the axis, in any shape.</param>
    /// <param name="axis">The axis of x. The last is also -1, and so on.</param>
    /// <param name="gradient">The gradient with respect to the quotients, in x's shape.</param>
    /// <param name="xGradient">Gains <c>gradient / y</c>, unless it is left out.</param>
    /// <param name="yGradient">
    /// Has y's shape, and gains the sum of <c>-gradient * x / y²</c> over the other axes, unless
    /// it is left out.
    /// </param>
    /// <exception cref="ArgumentOutOfRangeException">There is no such axis.</exception>
    /// <exception cref="LanekitException">A shape does not fit.</exception>
    public static void DivideBackward<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, int axis,
        in ReadOnlyTensorView<T> gradient,
        in TensorView<T> xGradient = default, in TensorView<T> yGradient = default)
        where T : unmanaged
    {
        // The library would reduce any axis modulo the rank.
        ArgumentOutOfRangeException.ThrowIfLessThan(axis, -x.Layout.Rank);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(axis, x.Layout.Rank);
        AddGradients(x, y, axis, gradient, xGradient.Elements, yGradient.Elements);
    }

    private static void AddGradients<T>(
        in ReadOnlyTensorView<T> x, in ReadOnlyTensorView<T> y, int? axis,
        in ReadOnlyTensorView<T> gradient,
        in ReadOnlyTensorView<T> xGradient, in ReadOnlyTensorView<T> yGradient) where T : unmanaged
    {
        fixed (T* pA = x.Data, pB = y.Data, pDc = gradient.Data)
        fixed (T* pDa = xGradient.Data, pDb = yGradient.Data)
        {
            LkTensor a = x.Layout.Describe(pA), b = y.Layout.Describe(pB);
            LkTensor dc = gradient.Layout.Describe(pDc);
            LkTensor ofX = xGradient.Layout.Describe(pDa), ofY = yGradient.Layout.Describe(pDb);
            LkTensor* da = xGradient.IsDefault ? null : &ofX;
            LkTensor* db = yGradient.IsDefault ? null : &ofY;
            LanekitStatus status = axis is int n
                ? nts_DivDimBackward(a, b, dc, da, db, n)
                : nts_DivBackward(a, b, dc, da, db);
            status.ThrowIfRefused();
        }
    }
}
