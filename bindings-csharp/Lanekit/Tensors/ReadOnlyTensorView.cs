namespace Lanekit;

/// <summary>A <see cref="TensorView{T}"/> that can only be an input.</summary>
/// <typeparam name="T">The element type. Each function says which ones it takes.</typeparam>
public readonly ref struct ReadOnlyTensorView<T> where T : unmanaged
{
    internal readonly ReadOnlySpan<T> Data;
    internal readonly Layout Layout;

    /// <inheritdoc cref="TensorView{T}(Span{T}, ReadOnlySpan{int})"/>
    public ReadOnlyTensorView(ReadOnlySpan<T> data, scoped ReadOnlySpan<int> shape)
    {
        Data = data;
        Layout = Layout.Of(data, shape);
    }

    /// <inheritdoc cref="TensorView{T}(Span{T}, ReadOnlySpan{int}, ReadOnlySpan{int}, int)"/>
    public ReadOnlyTensorView(
        ReadOnlySpan<T> data,
        scoped ReadOnlySpan<int> shape,
        scoped ReadOnlySpan<int> strides,
        int offset = 0)
    {
        Data = data;
        Layout = Layout.Strided(data, shape, strides, offset);
    }

    /// <summary>No constructor makes a view without axes that lacks its one element.</summary>
    internal bool IsDefault => Layout.Rank == 0 && Data.IsEmpty;
}
