using unsafe BackwardFunction = delegate*<
    in Lanekit.Native.LkTensor, in Lanekit.Native.LkTensor, in Lanekit.Native.LkTensor, long,
    Lanekit.LanekitStatus>;
using unsafe ForwardFunction = delegate*<
    in Lanekit.Native.LkTensor, in Lanekit.Native.LkTensor, long, Lanekit.LanekitStatus>;

namespace Lanekit;

/// <summary>The calls that <see cref="Softmax"/> and <see cref="LogSoftmax"/> share.</summary>
internal static unsafe class SoftmaxCall
{
    public static void Forward<TIn, TOut>(
        ForwardFunction function,
        ReadOnlySpan<TIn> x,
        ReadOnlySpan<int> shape,
        int axis,
        Span<TOut> destination) where TIn : unmanaged where TOut : unmanaged
    {
        var layout = Layout.Of(x, shape);
        Require.Elements(destination, x.Length);
        fixed (TIn* pX = x)
        fixed (TOut* output = destination)
        {
            function(layout.Describe(pX), layout.Describe(output), axis).ThrowIfRefused();
        }
    }

    public static void Forward<TIn, TOut>(
        ForwardFunction function,
        in ReadOnlyTensorView<TIn> x,
        int axis,
        in TensorView<TOut> destination) where TIn : unmanaged where TOut : unmanaged
    {
        fixed (TIn* pX = x.Data)
        fixed (TOut* output = destination.Elements.Data)
        {
            function(x.Layout.Describe(pX), destination.Elements.Layout.Describe(output), axis)
                .ThrowIfRefused();
        }
    }

    public static void Backward<T>(
        BackwardFunction function,
        ReadOnlySpan<T> y,
        ReadOnlySpan<T> gradient,
        ReadOnlySpan<int> shape,
        int axis,
        Span<T> destination) where T : unmanaged
    {
        var layout = Layout.Of(y, shape);
        Require.Elements(gradient, y.Length);
        Require.Elements(destination, y.Length);
        fixed (T* pY = y, dy = gradient, dx = destination)
        {
            function(layout.Describe(pY), layout.Describe(dy), layout.Describe(dx), axis)
                .ThrowIfRefused();
        }
    }

    public static void Backward<T>(
        BackwardFunction function,
        in ReadOnlyTensorView<T> y,
        in ReadOnlyTensorView<T> gradient,
        int axis,
        in TensorView<T> destination) where T : unmanaged
    {
        fixed (T* pY = y.Data, dy = gradient.Data, dx = destination.Elements.Data)
        {
            function(
                y.Layout.Describe(pY), gradient.Layout.Describe(dy),
                destination.Elements.Layout.Describe(dx), axis).ThrowIfRefused();
        }
    }
}
