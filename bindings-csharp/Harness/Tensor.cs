namespace Lanekit.Harness;

/// <summary><c>LkTensor</c>. Those made here hold f32, and last as long as the buffers.</summary>
[StructLayout(LayoutKind.Sequential)]
unsafe struct Tensor(float* data, int ndim, long* shape)
{
    const int Cpu = 1;
    const byte FloatCode = 2;

    public float* Data = data;
    public int DeviceType = Cpu, DeviceId;
    public int Ndim = ndim;
    public byte Code = FloatCode, Bits = 32;
    public ushort Lanes = 1;
    public long* Shape = shape, Strides;
    public ulong ByteOffset;

    public static Tensor* Of(Case c, string key)
    {
        string shape = $"{key}.shape", offset = $"{key}.offset";
        return Place(new Tensor(c.Floats(key), c.Length(shape), c.Array<long>(shape))
        {
            Strides = c.Array<long>($"{key}.strides"),
            ByteOffset = c.Length(offset) > 0 ? c.Size(offset) * sizeof(float) : 0,
        });
    }

    public static Tensor* Vector(float* data, long count) =>
        Place(new Tensor(data, 1, Place(count)));
}
