namespace Lanekit.Harness;

/// <summary>
/// Native buffers that start on a 64-byte boundary, or one element past it. Each has a margin on
/// either side that must stay blank.
/// </summary>
static unsafe class Buffers
{
    const int Alignment = 64;
    const int Margin = Alignment;
    const byte BlankByte = 0xA5;

    static readonly Stack<(nint Block, int Start, int Bytes)> Live = [];

    public static bool Misaligned { get; set; }

    public static string Placement => Misaligned ? "misaligned" : "aligned";

    /// <summary>A buffer that <see cref="IsBlank"/> until it is written.</summary>
    public static T* Blank<T>(int count) where T : unmanaged => (T*)Allocate(count, sizeof(T));

    public static bool IsBlank<T>(T* data, int count) where T : unmanaged =>
        !new Span<byte>(data, count * sizeof(T)).ContainsAnyExcept(BlankByte);

    /// <summary>A buffer with a copy of the values.</summary>
    public static T* Place<T>(params ReadOnlySpan<T> values) where T : unmanaged =>
        (T*)PlaceBytes(MemoryMarshal.AsBytes(values), sizeof(T));

    /// <summary>A buffer with a copy of elements that have <paramref name="size"/> bytes.</summary>
    public static byte* PlaceBytes(ReadOnlySpan<byte> bytes, int size)
    {
        byte* data = Allocate(bytes.Length / size, size);
        bytes.CopyTo(new Span<byte>(data, bytes.Length));
        return data;
    }

    /// <summary>Whether <paramref name="data"/> starts with the bits of the values.</summary>
    public static bool Holds<T>(T* data, params ReadOnlySpan<T> values) where T : unmanaged =>
        new Span<byte>(data, values.Length * sizeof(T))
            .SequenceEqual(MemoryMarshal.AsBytes(values));

    /// <summary>Frees all buffers, and checks that nothing was written around them.</summary>
    public static void ReleaseBuffers(string subject)
    {
        while (Live.TryPop(out var buffer))
        {
            byte* block = (byte*)buffer.Block, end = block + buffer.Start + buffer.Bytes;
            if (!IsBlank(block, buffer.Start) || !IsBlank(end, Margin))
            {
                throw new CheckException($"{subject}: a write went outside its buffer");
            }
            NativeMemory.AlignedFree(block);
        }
    }

    static byte* Allocate(int count, int size)
    {
        int start = Margin + (Misaligned ? size : 0), bytes = count * size;
        var capacity = (nuint)(start + bytes + Margin);
        var block = (byte*)NativeMemory.AlignedAlloc(capacity, Alignment);
        NativeMemory.Fill(block, capacity, BlankByte);
        Live.Push(((nint)block, start, bytes));
        return block + start;
    }
}
