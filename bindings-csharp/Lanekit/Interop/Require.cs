using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;

namespace Lanekit.Interop;

/// <summary>
/// The checks of arguments that C leaves to its caller. Messages are built out of line, so that a
/// check that passes is inlined as one comparison.
/// </summary>
[StackTraceHidden]
internal static unsafe class Require
{
    public static void Length<T>(
        ReadOnlySpan<T> span,
        long length,
        [CallerArgumentExpression(nameof(span))] string name = "")
    {
        if (span.Length != length)
        {
            ThrowLength(name, span.Length, "", length);
        }
    }

    public static void LengthOrNone<T>(
        ReadOnlySpan<T> span,
        long length,
        [CallerArgumentExpression(nameof(span))] string name = "")
    {
        if (!span.IsEmpty)
        {
            Length(span, length, name);
        }
    }

    public static void MinLength<T>(
        ReadOnlySpan<T> span,
        Int128 length,
        [CallerArgumentExpression(nameof(span))] string name = "")
    {
        if (span.Length < length)
        {
            ThrowLength(name, span.Length, "at least ", length);
        }
    }

    /// <summary>The number of rows of that length in a span, which ends with a whole one.</summary>
    public static int WholeRows<T>(
        ReadOnlySpan<T> span, int length, [CallerArgumentExpression(nameof(span))] string name = "")
    {
        (int rows, int rest) = Math.DivRem(span.Length, length);
        if (rest != 0)
        {
            ThrowLength(name, span.Length, "a multiple of ", length);
        }
        return rows;
    }

    /// <summary>
    /// A span that was cast from bytes may start anywhere. A function without a status would
    /// refuse it in silence.
    /// </summary>
    public static void Aligned<T>(
        ReadOnlySpan<T> span, [CallerArgumentExpression(nameof(span))] string name = "")
        where T : unmanaged
    {
        // The collector keeps an object's alignment when it moves it, so this needs no pin.
        var address = (nuint)Unsafe.AsPointer(ref MemoryMarshal.GetReference(span));
        if (address % (uint)sizeof(T) != 0 && !span.IsEmpty)
        {
            // A type that the library does not take is the likelier fault, and throws here.
            _ = ElementType<T>.Description;
            ThrowMisaligned(name, sizeof(T));
        }
    }

    /// <summary>The span has this length, and is aligned.</summary>
    public static void Elements<T>(
        ReadOnlySpan<T> span,
        int length,
        [CallerArgumentExpression(nameof(span))] string name = "") where T : unmanaged
    {
        Length(span, length, name);
        Aligned(span, name);
    }

    /// <summary>The spans of an element-wise operation on one span.</summary>
    public static void Operand<T>(ReadOnlySpan<T> x, ReadOnlySpan<T> destination)
        where T : unmanaged
    {
        Elements(destination, x.Length);
        Aligned(x);
        SameOrApart(destination, x);
    }

    /// <summary>The spans of an element-wise operation on two.</summary>
    public static void Operands<T>(
        ReadOnlySpan<T> x, ReadOnlySpan<T> y, ReadOnlySpan<T> destination) where T : unmanaged
    {
        Elements(y, x.Length);
        Operand(x, destination);
        SameOrApart(destination, y);
    }

    public static void Apart(
        ReadOnlySpan<float> output,
        ReadOnlySpan<float> other,
        [CallerArgumentExpression(nameof(output))] string name = "",
        [CallerArgumentExpression(nameof(other))] string otherName = "")
    {
        if (output.Overlaps(other))
        {
            Throw(name, "must not overlap ", otherName);
        }
    }

    public static void SameOrApart<T>(
        ReadOnlySpan<T> output,
        ReadOnlySpan<T> input,
        [CallerArgumentExpression(nameof(output))] string name = "",
        [CallerArgumentExpression(nameof(input))] string inputName = "")
    {
        if (output != input && output.Overlaps(input))
        {
            Throw(name, "must either be or not overlap ", inputName);
        }
    }

    /// <summary>Each index is at least 0 and at most <paramref name="last"/>.</summary>
    public static void Indices(
        ReadOnlySpan<int> indices,
        int last = int.MaxValue,
        [CallerArgumentExpression(nameof(indices))] string name = "")
    {
        for (int i = 0; i < indices.Length; i++)
        {
            if (indices[i] < 0 || indices[i] > last)
            {
                ThrowIndex(name, i, indices[i], last);
            }
        }
    }

    public static void Path(
        [NotNull] string? path, [CallerArgumentExpression(nameof(path))] string name = "")
    {
        ArgumentException.ThrowIfNullOrEmpty(path, name);
        if (!NativeText.CanHold(path))
        {
            Throw(name, NativeText.Rule);
        }
    }

    /// <summary>A count as C takes it, where a negative one would turn into a huge one.</summary>
    public static uint Unsigned(
        int value, [CallerArgumentExpression(nameof(value))] string name = "")
    {
        ArgumentOutOfRangeException.ThrowIfNegative(value, name);
        return (uint)value;
    }

    [DoesNotReturn]
    private static void Throw(string name, string rule, string subject = "") =>
        throw new ArgumentException($"{name} {rule}{subject}.", name);

    [DoesNotReturn]
    private static void ThrowMisaligned(string name, int size) =>
        Throw(name, $"must start at a multiple of {size} bytes");

    [DoesNotReturn]
    private static void ThrowLength(string name, int length, string bound, Int128 needed) =>
        throw new ArgumentException(
            $"{name} has {length} elements; it must have {bound}{needed}.", name);

    [DoesNotReturn]
    private static void ThrowIndex(string name, int position, int index, int last) =>
        throw new ArgumentOutOfRangeException(
            name, $"{name}[{position}] is {index}; it must lie in 0 to {last}.");
}
