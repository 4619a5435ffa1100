namespace Lanekit;

/// <summary>What the library calls the element type <typeparamref name="T"/>.</summary>
internal static unsafe class ElementType<T> where T : unmanaged
{
    private static readonly byte? Code = default(T) switch
    {
        float or double or Half => LK_DTYPE_FLOAT,
        BFloat16 => LK_DTYPE_BFLOAT,
        sbyte or short or int or long or nint => LK_DTYPE_INT,
        byte or ushort or uint or ulong or nuint => LK_DTYPE_UINT,
        bool => LK_DTYPE_BOOL,
        _ => null,
    };

    public static LkDataType Description =>
        new() { Code = Code ?? throw Unknown(), Bits = (byte)(8 * sizeof(T)), Lanes = 1 };

    private static NotSupportedException Unknown() => new(
        $"A tensor cannot hold {typeof(T)}. " +
        "Its elements must be float, double, Half, BFloat16, bool, or integers of up to 64 bits.");
}
