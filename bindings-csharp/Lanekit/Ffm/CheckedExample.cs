using System.Buffers;

namespace Lanekit;

/// <summary>
/// The example of a kernel call. The kernels trust a feature to lie within the weights, so the
/// entries are checked in a copy, which neither another thread nor the call itself can change.
/// </summary>
internal readonly ref struct CheckedExample : IDisposable
{
    /// <summary>Room for the three arrays of 128 entries. A longer example rents its own.</summary>
    public const int StackLength = 3 * 128;

    private readonly int[]? _rented;
    private readonly int _fieldCount;
    private readonly long _rowLength;
    private readonly int _greatestFeature = -1;

    public CheckedExample(
        int fieldCount,
        int latentDim,
        int count,
        ReadOnlySpan<int> fieldIndices,
        ReadOnlySpan<int> featureIndices,
        ReadOnlySpan<float> featureValues,
        Span<int> room)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(fieldCount);
        ArgumentOutOfRangeException.ThrowIfNegative(latentDim);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        Require.MinLength(fieldIndices, count);
        Require.MinLength(featureIndices, count);
        Require.MinLength(featureValues, count);
        _fieldCount = fieldCount;
        _rowLength = (long)fieldCount * latentDim;

        if (3L * count > room.Length)
        {
            room = _rented = ArrayPool<int>.Shared.Rent(checked(3 * count));
        }
        Fields = Copy(fieldIndices[..count], room);
        Features = Copy(featureIndices[..count], room[count..]);
        Values = Copy(featureValues[..count], MemoryMarshal.Cast<int, float>(room[(2 * count)..]));

        Require.Indices(Fields, fieldCount - 1, nameof(fieldIndices));
        Require.Indices(Features, name: nameof(featureIndices));
        foreach (int feature in Features)
        {
            _greatestFeature = Math.Max(_greatestFeature, feature);
        }
    }

    public ReadOnlySpan<int> Fields { get; }

    public ReadOnlySpan<int> Features { get; }

    public ReadOnlySpan<float> Values { get; }

    public void RequireSums(ReadOnlySpan<float> latentSum)
    {
        Require.MinLength(latentSum, Math.BigMul(_fieldCount, _rowLength));
        Require.Aligned(latentSum);
    }

    /// <summary>Both arrays cover every feature of the example, apart from the sums.</summary>
    public void RequireParameters(
        ReadOnlySpan<float> linear,
        ReadOnlySpan<float> latent,
        ReadOnlySpan<float> latentSum,
        [CallerArgumentExpression(nameof(linear))] string linearName = "",
        [CallerArgumentExpression(nameof(latent))] string latentName = "")
    {
        RequireRows(linear, 1, linearName);
        RequireRows(latent, _rowLength, latentName);
        Require.Apart(latentSum, linear, otherName: linearName);
        Require.Apart(latentSum, latent, otherName: latentName);
    }

    public void Dispose()
    {
        if (_rented is not null)
        {
            ArrayPool<int>.Shared.Return(_rented);
        }
    }

    private static Span<T> Copy<T>(ReadOnlySpan<T> source, Span<T> room)
    {
        source.CopyTo(room);
        return room[..source.Length];
    }

    private void RequireRows(ReadOnlySpan<float> rows, long rowLength, string name)
    {
        Require.Aligned(rows, name);
        Int128 needed = Math.BigMul(_greatestFeature + 1L, rowLength);
        if (rows.Length < needed)
        {
            throw TooShort(name, rows.Length, needed);
        }
    }

    private ArgumentException TooShort(string name, int length, Int128 needed) => new(
        $"{name} has {length} elements; it must have at least {needed}, as " +
        $"featureIndices[{Features.IndexOf(_greatestFeature)}] is {_greatestFeature}.",
        name);
}
