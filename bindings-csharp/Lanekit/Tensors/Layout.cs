namespace Lanekit;

/// <summary>
/// Where the elements of a tensor lie in a span, which was checked to hold them all. The extents
/// and strides are a copy, so the caller cannot change them after the check.
/// </summary>
internal unsafe ref struct Layout
{
    /// <summary>The most axes of an <see cref="LkTensor"/>.</summary>
    public const int MaxRank = 32;

    private Axes _extents, _strides;
    private int _rank, _offset;

    private Layout(scoped ReadOnlySpan<int> shape, string name)
    {
        if (shape.Length > MaxRank)
        {
            throw new ArgumentOutOfRangeException(
                name, $"{name} has {shape.Length} axes; it may have at most {MaxRank}.");
        }
        _rank = shape.Length;
        for (int axis = 0; axis < shape.Length; axis++)
        {
            _extents[axis] = Require.Unsigned(shape[axis], name);
        }
    }

    public readonly int Rank => _rank;

    /// <summary>The row-major layout of a shape, which must have the span's elements.</summary>
    public static Layout Of<T>(
        scoped ReadOnlySpan<T> span,
        scoped ReadOnlySpan<int> shape,
        [CallerArgumentExpression(nameof(span))] string name = "",
        [CallerArgumentExpression(nameof(shape))] string shapeName = "") where T : unmanaged
    {
        var layout = new Layout(shape, shapeName);
        layout.Pack(span, name);
        return layout;
    }

    /// <summary>Any layout whose elements all lie within <paramref name="data"/>.</summary>
    public static Layout Strided<T>(
        scoped ReadOnlySpan<T> data,
        scoped ReadOnlySpan<int> shape,
        scoped ReadOnlySpan<int> strides,
        int offset) where T : unmanaged
    {
        var layout = new Layout(shape, nameof(shape)) { _offset = (int)Require.Unsigned(offset) };
        Require.Length(strides, shape.Length);
        Require.Aligned(data);
        Int128 lowest = offset, highest = offset;
        bool empty = false;
        for (int axis = 0; axis < shape.Length; axis++)
        {
            layout._strides[axis] = strides[axis];
            long reach = (layout._extents[axis] - 1) * layout._strides[axis];
            lowest += Math.Min(reach, 0);
            highest += Math.Max(reach, 0);
            empty |= layout._extents[axis] == 0;
        }
        if (!empty && (lowest < 0 || highest >= data.Length))
        {
            throw new ArgumentException(
                $"The view reaches from index {lowest} to {highest}, " +
                $"but data has {data.Length} elements.", nameof(data));
        }
        return layout;
    }

    /// <summary>
    /// The row-major layout of an element-wise result by NumPy's rules, which must have the
    /// elements of <paramref name="destination"/>.
    /// </summary>
    public static Layout Broadcast(
        scoped in Layout x, scoped in Layout y, scoped ReadOnlySpan<float> destination)
    {
        var result = new Layout { _rank = Math.Max(x._rank, y._rank) };
        for (int back = 1; back <= result._rank; back++)
        {
            long a = x.ExtentFromEnd(back), b = y.ExtentFromEnd(back);
            if (a != b && a != 1 && b != 1)
            {
                throw new ArgumentException(
                    $"The shapes have the extents {a} and {b} on axis {-back}; " +
                    "these must be equal, or one of them 1.");
            }
            result._extents[result._rank - back] = a == 1 ? b : a;
        }
        result.Pack(destination, nameof(destination));
        return result;
    }

    /// <summary>
    /// The same elements in the shape of <paramref name="destination"/>, with a stride of 0 on each
    /// axis that is missing or has an extent of 1.
    /// </summary>
    public readonly Layout StretchedTo(scoped in Layout destination, string name)
    {
        var result = new Layout { _rank = destination._rank, _offset = _offset };
        bool fits = _rank <= result._rank;
        for (int back = 1; back <= result._rank; back++)
        {
            long from = ExtentFromEnd(back), to = destination.ExtentFromEnd(back);
            fits &= from == to || from == 1;
            result._extents[result._rank - back] = to;
            result._strides[result._rank - back] = from == 1 ? 0 : _strides[_rank - back];
        }
        return fits ? result : throw new ArgumentException(
            $"{name} has the shape {ShapeText()}; " +
            $"it must broadcast to the destination's, {destination.ShapeText()}.", name);
    }

    public readonly bool HasShapeOf(scoped in Layout other) =>
        _extents[.._rank].SequenceEqual(other._extents[..other._rank]);

    /// <summary>
    /// The axis of <paramref name="destination"/> along which this broadcasts as a vector, if any.
    /// </summary>
    public readonly int? VectorAxisIn(scoped in Layout destination)
    {
        ReadOnlySpan<long> extents = _extents[.._rank];
        int own = extents.IndexOfAnyExcept(1), axis = own + destination._rank - _rank;
        bool isVector = own >= 0 && own == extents.LastIndexOfAnyExcept(1)
            && _rank <= destination._rank && destination._extents[axis] == extents[own];
        return isVector ? axis : null;
    }

    /// <summary>A descriptor that points into this value, which is on the stack.</summary>
    /// <param name="data">The start of the span, pinned.</param>
    public readonly LkTensor Describe<T>(T* data) where T : unmanaged => new()
    {
        Data = data,
        Device = new LkDevice { DeviceType = LK_DEVICE_CPU },
        Ndim = _rank,
        Dtype = ElementType<T>.Description,
        Shape = (long*)Unsafe.AsPointer(in _extents),
        Strides = (long*)Unsafe.AsPointer(in _strides),
        ByteOffset = (ulong)_offset * (ulong)sizeof(T),
    };

    private readonly long ExtentFromEnd(int back) => back <= _rank ? _extents[_rank - back] : 1;

    private readonly string ShapeText() => $"[{string.Join(", ", _extents[.._rank].ToArray())}]";

    /// <summary>Sets row-major strides, and checks that the span has all the elements.</summary>
    private void Pack<T>(scoped ReadOnlySpan<T> span, string name) where T : unmanaged
    {
        // A count that no span can have stops growing, so that it cannot overflow.
        const long TooMany = int.MaxValue + 1L;
        long count = 1;
        for (int axis = _rank - 1; axis >= 0; axis--)
        {
            _strides[axis] = count;
            count = Math.Min(count * _extents[axis], TooMany);
        }
        if (count == TooMany)
        {
            throw new ArgumentException($"The shape of {name} is too large for a span.", name);
        }
        Require.Length(span, count, name);
        Require.Aligned(span, name);
    }

    [InlineArray(MaxRank)]
    private struct Axes
    {
        private long _first;
    }
}
