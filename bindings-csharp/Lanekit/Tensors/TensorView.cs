namespace Lanekit;

/// <summary>A span seen as a tensor with any strides. No element is copied.</summary>
/// <remarks>
/// The elements of a destination must be distinct: a stride of 0 on an extent above 1 is refused,
/// and any other overlap with itself leaves its values unspecified. The gaps between its elements
/// are never touched. It may overlap the inputs of its call in any way.
/// </remarks>
/// <typeparam name="T">The element type. Each function says which ones it takes.</typeparam>
public readonly ref struct TensorView<T> where T : unmanaged
{
    /// <summary>The same elements, to describe and pin.</summary>
    internal readonly ReadOnlyTensorView<T> Elements;

    /// <summary>Views a row-major tensor.</summary>
    /// <param name="data">Exactly the elements of the shape.</param>
    /// <param name="shape">Up to 32 extents, the outermost first.</param>
    /// <exception cref="ArgumentException">The length does not fit the shape.</exception>
    public TensorView(Span<T> data, scoped ReadOnlySpan<int> shape) => Elements = new(data, shape);

    /// <summary>
    /// Views a tensor whose element (i, j, ...) is
    /// <c>data[offset + i * strides[0] + j * strides[1] + ...]</c>.
    /// </summary>
    /// <param name="data">Holds the elements, and perhaps more.</param>
    /// <param name="shape">Up to 32 extents, the outermost first.</param>
    /// <param name="strides">A step in elements for each axis. It may be negative or 0.</param>
    /// <param name="offset">The index of the element (0, 0, ...).</param>
    /// <exception cref="ArgumentException">An element lies outside the span.</exception>
    public TensorView(
        Span<T> data,
        scoped ReadOnlySpan<int> shape,
        scoped ReadOnlySpan<int> strides,
        int offset = 0) => Elements = new(data, shape, strides, offset);

    /// <summary>The view as an input, for a method that infers its element type from it.</summary>
    public ReadOnlyTensorView<T> AsReadOnly() => Elements;

    /// <summary>Lets a view serve as an input.</summary>
    /// <param name="view">The view.</param>
    public static implicit operator ReadOnlyTensorView<T>(TensorView<T> view) => view.Elements;
}
