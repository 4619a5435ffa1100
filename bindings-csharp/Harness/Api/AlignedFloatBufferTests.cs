using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Api;

static unsafe class AlignedFloatBufferTests
{
    public static void Test()
    {
        AlignedFloatBuffer[] buffers = [.. Enumerable.Range(1, 40).Select(NewBuffer)];
        nint[] addresses = Array.ConvertAll(buffers, Address);
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
        Check(addresses.All(address => address % 64 == 0));
        Check(buffers.Select(Address).SequenceEqual(addresses));

        AlignedFloatBuffer buffer = new([1, 2, 3]);
        buffer[1] = 5;
        ElementWise.Multiply(buffer, 2, buffer);
        Check(buffer.Span is [2, 10, 6] && buffer.Memory.Span == buffer.Span);
        Check(new AlignedFloatBuffer(0).Span.IsEmpty);
        CheckThrows<IndexOutOfRangeException>(() => buffer[3] = 0);
        CheckThrows<IndexOutOfRangeException>(() => buffer[-1] = 0);
        CheckOutOfRange("length", () => _ = new AlignedFloatBuffer(-1));
        CheckOutOfRange("length", () => _ = new AlignedFloatBuffer(int.MaxValue));
    }

    static AlignedFloatBuffer NewBuffer(int length)
    {
        AlignedFloatBuffer buffer = new(length);
        Check(buffer.Length == length && buffer.Span.Count(0) == length);
        return buffer;
    }

    static nint Address(AlignedFloatBuffer buffer) => (nint)Unsafe.AsPointer(ref buffer[0]);
}
