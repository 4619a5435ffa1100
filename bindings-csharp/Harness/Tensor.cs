namespace Lanekit.Harness;

/// <summary>Descriptors of tensors, which last as long as the buffers.</summary>
static unsafe class Tensor
{
    public static LkTensor Of(Case c, string key)
    {
        string shape = $"{key}.shape", offset = $"{key}.offset";
        LkDataType type = c.DataType(key);
        return Dense(c.Array<byte>(key), type, c.Length(shape), c.Array<long>(shape)) with
        {
            Strides = c.Array<long>($"{key}.strides"),
            ByteOffset = c.Length(offset) > 0 ? c.Size(offset) * type.Bits / 8 : 0,
        };
    }

    public static LkTensor Vector(float* data, long count) => Floats(data, count);

    public static LkTensor Floats(float* data, params ReadOnlySpan<long> shape) => Dense(
        data, new() { Code = LK_DTYPE_FLOAT, Bits = 32, Lanes = 1 }, shape.Length, Place(shape));

    static LkTensor Dense(void* data, LkDataType type, int ndim, long* shape) => new()
    {
        Data = data,
        Device = new() { DeviceType = LK_DEVICE_CPU },
        Ndim = ndim,
        Dtype = type,
        Shape = shape,
    };
}
