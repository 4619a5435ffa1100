namespace Lanekit;

/// <summary>The four operations of <see cref="ElementWise"/>.</summary>
internal enum Operation
{
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// <summary>
/// Takes each form of <see cref="ElementWise"/> to the library's tensor functions. The scale is the
/// factor of y in a sum or difference, and of the old destination in a product or quotient.
/// </summary>
internal static unsafe class Arithmetic
{
    public static void OfSpans<T>(
        Operation operation, ReadOnlySpan<T> x, ReadOnlySpan<T> y, Span<T> destination, float scale)
        where T : unmanaged
    {
        Require.Operands(x, y, destination);
        var layout = Layout.Of(x, [x.Length]);
        Run(operation, x, layout, y, layout, destination, layout, scale);
    }

    public static void WithScalar<T>(
        Operation operation, ReadOnlySpan<T> x, T y, Span<T> destination, float scale)
        where T : unmanaged
    {
        Require.Operand(x, destination);
        ReadOnlySpan<T> one = new(in y);
        var column = Layout.Of(x, [x.Length, 1]);
        var vector = Layout.Of(one, [1]);
        Run(operation, x, column, one, vector, destination, column, scale, 1, yIsVector: true);
    }

    public static void OfShapes(
        Operation operation,
        ReadOnlySpan<float> x,
        ReadOnlySpan<int> xShape,
        ReadOnlySpan<float> y,
        ReadOnlySpan<int> yShape,
        Span<float> destination,
        float scale)
    {
        Layout a = Layout.Of(x, xShape), b = Layout.Of(y, yShape);
        var c = Layout.Broadcast(a, b, destination);
        Require.SameOrApart(destination, x);
        Require.SameOrApart(destination, y);
        Broadcast(operation, x, a, y, b, destination, c, scale);
    }

    public static void OfViews<T>(
        Operation operation,
        in ReadOnlyTensorView<T> x,
        in ReadOnlyTensorView<T> y,
        in ReadOnlyTensorView<T> destination,
        float scale) where T : unmanaged => Broadcast(
            operation, x.Data, x.Layout, y.Data, y.Layout, destination.Data, destination.Layout,
            scale);

    public static void Cyclic<T>(
        Operation operation,
        in ReadOnlyTensorView<T> x,
        in ReadOnlyTensorView<T> y,
        int axis,
        in ReadOnlyTensorView<T> destination,
        float scale) where T : unmanaged => Run(
            operation, x.Data, x.Layout, y.Data, y.Layout, destination.Data, destination.Layout,
            scale, axis);

    private static void Broadcast<T>(
        Operation operation,
        ReadOnlySpan<T> x, in Layout a,
        ReadOnlySpan<T> y, in Layout b,
        ReadOnlySpan<T> destination, in Layout c,
        float scale) where T : unmanaged
    {
        // The functions for a vector start sooner than those for any strides.
        if (a.HasShapeOf(c) && !b.HasShapeOf(c) && b.VectorAxisIn(c) is int axis)
        {
            Run(operation, x, a, y, b, destination, c, scale, axis, yIsVector: true);
            return;
        }
        Run(
            operation, x, a.StretchedTo(c, nameof(x)), y, b.StretchedTo(c, nameof(y)),
            destination, c, scale);
    }

    private static void Run<T>(
        Operation operation,
        ReadOnlySpan<T> x, in Layout xLayout,
        ReadOnlySpan<T> y, in Layout yLayout,
        ReadOnlySpan<T> destination, in Layout layout,
        float scale,
        int axis = 0,
        bool yIsVector = false) where T : unmanaged
    {
        fixed (T* pX = x, pY = y, output = destination)
        {
            LkTensor a = xLayout.Describe(pX), b = yLayout.Describe(pY);
            LkTensor c = layout.Describe(output);
            LanekitStatus status = operation switch
            {
                Operation.Add when yIsVector => nts_SumDim(a, b, c, axis, scale),
                Operation.Subtract when yIsVector => nts_SubDim(a, b, c, axis, scale),
                Operation.Multiply when yIsVector => nts_MultiplyDim(a, b, c, axis, scale),
                Operation.Divide when yIsVector => nts_DivDim(a, b, c, axis, scale),
                Operation.Add => nts_Sum(a, b, c, scale),
                Operation.Subtract => nts_Sub(a, b, c, scale),
                Operation.Multiply => nts_Multiply(a, b, c, scale, axis),
                _ => nts_Div(a, b, c, scale, axis),
            };
            status.ThrowIfRefused();
        }
    }
}
