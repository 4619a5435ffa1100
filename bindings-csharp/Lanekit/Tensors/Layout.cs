namespace Lanekit;

/// <summary>
/// The checked extents and strides of a span that holds a row-major tensor. They are a copy, so
/// the caller cannot change them during a call.
/// </summary>
internal unsafe ref struct Layout
{
    /// <summary>The most axes of an <see cref="LkTensor"/>.</summary>
    public const int MaxRank = 32;

    private Axes _extents, _strides;
    private int _rank;

    /// <summary>The layout of this shape, which must have the elements of the span.</summary>
    public static Layout Of(
        scoped ReadOnlySpan<float> span,
        scoped ReadOnlySpan<int> shape,
        [CallerArgumentExpression(nameof(span))] string name = "",
        [CallerArgumentExpression(nameof(shape))] string shapeName = "")
    {
        if (shape.Length > MaxRank)
        {
            throw new ArgumentOutOfRangeException(
                shapeName, $"{shapeName} has {shape.Length} axes; it may have at most {MaxRank}.");
        }
        var layout = new Layout { _rank = shape.Length };
        for (int axis = 0; axis < shape.Length; axis++)
        {
            layout._extents[axis] = Require.Unsigned(shape[axis], shapeName);
        }
        layout.Pack(span, name);
        return layout;
    }

    /// <summary>
    /// The layout of an element-wise result by NumPy's rules, which must have the elements of
    /// <paramref name="destination"/>. Both inputs are stretched to its shape with strides of 0.
    /// </summary>
    public static Layout Broadcast(
        ref Layout x, ref Layout y, scoped ReadOnlySpan<float> destination)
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
        x.StretchTo(result);
        y.StretchTo(result);
        return result;
    }

    /// <summary>A descriptor that points into this value, which is on the stack.</summary>
    public LkTensor Describe(float* data) => new()
    {
        Data = data,
        Device = new LkDevice { DeviceType = LK_DEVICE_CPU },
        Ndim = _rank,
        Dtype = new LkDataType { Code = LK_DTYPE_FLOAT, Bits = 32, Lanes = 1 },
        Shape = (long*)Unsafe.AsPointer(ref _extents),
        Strides = (long*)Unsafe.AsPointer(ref _strides),
    };

    private readonly long ExtentFromEnd(int back) => back <= _rank ? _extents[_rank - back] : 1;

    /// <summary>Sets row-major strides, and checks that the span has all the elements.</summary>
    private void Pack(scoped ReadOnlySpan<float> span, string name)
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

    private void StretchTo(scoped in Layout result)
    {
        for (int back = 1; back <= result._rank; back++)
        {
            int axis = result._rank - back;
            _strides[axis] = ExtentFromEnd(back) == 1 ? 0 : _strides[_rank - back];
            _extents[axis] = result._extents[axis];
        }
        _rank = result._rank;
    }

    [InlineArray(MaxRank)]
    private struct Axes
    {
        private long _first;
    }
}
