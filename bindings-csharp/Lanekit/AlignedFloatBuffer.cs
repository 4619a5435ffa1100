using System.Diagnostics;

namespace Lanekit;

/// <summary>
/// Floats that start on a cache line and never move. Any span will do for the kernels, but with
/// this one no vector is split between two lines.
/// </summary>
/// <remarks>
/// The memory is on the pinned object heap. So there is nothing to dispose, and a span of the
/// buffer can never dangle.
/// </remarks>
[DebuggerDisplay("Length = {Length}")]
public sealed class AlignedFloatBuffer
{
    /// <summary>The address of the first element is a multiple of this many bytes.</summary>
    public const int Alignment = 64;

    private const int Slack = Alignment / sizeof(float) - 1;

    private readonly float[] _array;
    private readonly int _start;

    /// <summary>Makes a buffer of zeros.</summary>
    /// <param name="length">The number of floats.</param>
    /// <exception cref="ArgumentOutOfRangeException">
    /// <paramref name="length"/> is negative, or more than an array can hold.
    /// </exception>
    public AlignedFloatBuffer(int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, Array.MaxLength - Slack);
        _array = GC.AllocateArray<float>(length + Slack, pinned: true);
        nint address = Marshal.UnsafeAddrOfPinnedArrayElement(_array, 0);
        _start = (int)(-address & (Alignment - 1)) / sizeof(float);
    }

    /// <summary>Makes a buffer with a copy of some values.</summary>
    /// <param name="values">The content.</param>
    public AlignedFloatBuffer(ReadOnlySpan<float> values)
        : this(values.Length) => values.CopyTo(Span);

    /// <summary>The number of floats.</summary>
    public int Length => _array.Length - Slack;

    /// <summary>The floats.</summary>
    public Span<float> Span => _array.AsSpan(_start, Length);

    /// <summary>The floats, in a form that can be stored.</summary>
    public Memory<float> Memory => MemoryMarshal.CreateFromPinnedArray(_array, _start, Length);

    /// <summary>One float.</summary>
    /// <param name="index">Its place, from 0.</param>
    /// <exception cref="IndexOutOfRangeException">There is no such element.</exception>
    public ref float this[int index] => ref Span[index];

    /// <summary>The floats of a buffer, or none for null.</summary>
    /// <param name="buffer">The buffer.</param>
    public static implicit operator Span<float>(AlignedFloatBuffer? buffer) =>
        buffer is null ? default : buffer.Span;

    /// <inheritdoc cref="implicit operator Span{float}"/>
    public static implicit operator ReadOnlySpan<float>(AlignedFloatBuffer? buffer) =>
        (Span<float>)buffer;
}
