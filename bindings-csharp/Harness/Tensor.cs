namespace Lanekit.Harness;

/// <summary>Descriptors of f32 tensors, which last as long as the buffers.</summary>
static unsafe class Tensor
{
    public static LkTensor Of(Case c, string key)
    {
        string shape = $"{key}.shape", offset = $"{key}.offset";
        return Dense(c.Floats(key), c.Length(shape), c.Array<long>(shape)) with
        {
            Strides = c.Array<long>($"{key}.strides"),
            ByteOffset = c.Length(offset) > 0 ? c.Size(offset) * sizeof(float) : 0,
        };
    }

    public static LkTensor Vector(float* data, long count) => Dense(data, 1, Place(count));

    static LkTensor Dense(float* data, int ndim, long* shape) => new()
    {
        Data = data,
        Device = new() { DeviceType = LK_DEVICE_CPU },
        Ndim = ndim,
        Dtype = new() { Code = LK_DTYPE_FLOAT, Bits = 32, Lanes = 1 },
        Shape = shape,
    };
}
