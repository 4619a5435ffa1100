namespace Lanekit.Harness;

/// <summary>An array or a scalar of a case, as recorded and in its buffer.</summary>
sealed unsafe class Field(string key, string type, int count, byte[] recorded)
{
    public string Key => key;

    public int Count => count;

    public bool IsFloat => type[0] is 'F' or 'B';

    public int ElementSize { get; } = int.Parse(type[1..]) / 8;

    public LkDataType DataType => new()
    {
        Code = type[0] switch
        {
            'I' => LK_DTYPE_INT,
            'U' => LK_DTYPE_UINT,
            'B' => LK_DTYPE_BFLOAT,
            'L' => LK_DTYPE_BOOL,
            _ => LK_DTYPE_FLOAT,
        },
        Bits = (byte)(8 * ElementSize),
        Lanes = 1,
    };

    public ReadOnlySpan<byte> Recorded => recorded;

    public byte* Buffer { get; private set; }

    public Span<byte> Content => new(Buffer, recorded.Length);

    public static Field Parse(string line) =>
        line.Split(' ') is [string key, string type, string count, string hex]
            ? new Field(key, type, int.Parse(count), Convert.FromHexString(hex))
            : throw new FormatException($"malformed field: {line}");

    public void Place() => Buffer = PlaceBytes(recorded, ElementSize);

    /// <summary>An element of <paramref name="bytes"/>, which holds this type of float.</summary>
    public double FloatAt(ReadOnlySpan<byte> bytes, int index) => type switch
    {
        "B16" =>
            BitConverter.Int32BitsToSingle(MemoryMarshal.Cast<byte, short>(bytes)[index] << 16),
        "F16" => (double)MemoryMarshal.Cast<byte, Half>(bytes)[index],
        "F32" => MemoryMarshal.Cast<byte, float>(bytes)[index],
        _ => MemoryMarshal.Cast<byte, double>(bytes)[index],
    };
}
