// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>Where a tensor's elements are, as in DLPack.</summary>
public unsafe struct LkDevice
{
    /// <summary><c>LK_DEVICE_CPU</c>.</summary>
    public int DeviceType;

    /// <summary>Ignored.</summary>
    public int DeviceId;
}

/// <summary>An element type, as in DLPack. f32 is <c>{LK_DTYPE_FLOAT, 32, 1}</c>.</summary>
public unsafe struct LkDataType
{
    /// <summary>One of the <c>LK_DTYPE_</c> constants.</summary>
    public byte Code;

    /// <summary>The bits in an element.</summary>
    public byte Bits;

    /// <summary>Always 1.</summary>
    public ushort Lanes;
}

/// <summary>A strided view, with the layout of DLPack's <c>DLTensor</c>. The library only reads
/// descriptors.</summary>
/// <remarks>
/// <para>Element (i0, i1, ...) is <c>i0 * strides[0] + i1 * strides[1] + ...</c> elements from the
/// address <c>data + byte_offset</c>. An input takes any strides, negative and zero included. An
/// output's elements must be distinct: stride 0 on an extent above 1 is refused, and so are more
/// elements than its addresses can hold. Other self-overlap leaves its values unspecified. Gaps
/// between elements are never touched.</para>
/// <para>A result is as if all inputs were read before any output is written. An output that is the
/// very view of an input costs nothing, and nor do views that interleave at a regular period, such
/// as the even and the odd columns of an array. An input that may otherwise share an element with
/// an output is copied.</para>
/// </remarks>
public unsafe struct LkTensor
{
    /// <summary>May be NULL if an extent is 0.</summary>
    public void* Data;

    /// <summary>The CPU.</summary>
    public LkDevice Device;

    /// <summary>0 to 32. With 0 there is one element.</summary>
    public int Ndim;

    /// <summary>The element type.</summary>
    public LkDataType Dtype;

    /// <summary><c>ndim</c> extents, the outermost first, each at least 0.</summary>
    public long* Shape;

    /// <summary><c>ndim</c> strides in elements, or NULL for row-major order.</summary>
    public long* Strides;

    /// <summary>Added to <c>data</c>; at most 2^48.</summary>
    public ulong ByteOffset;
}
