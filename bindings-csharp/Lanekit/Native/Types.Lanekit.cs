// The types of lanekit.h.

namespace Lanekit.Native;

/// <summary>Where a tensor's elements are, as in DLPack.</summary>
public struct LkDevice
{
    /// <summary><c>LK_DEVICE_CPU</c>.</summary>
    public int DeviceType;

    /// <summary>Ignored.</summary>
    public int DeviceId;
}

/// <summary>An element type, as in DLPack. f32 is <c>{LK_DTYPE_FLOAT, 32, 1}</c>.</summary>
public struct LkDataType
{
    /// <summary>One of the <c>LK_DTYPE_</c> constants.</summary>
    public byte Code;

    /// <summary>The bits in an element.</summary>
    public byte Bits;

    /// <summary>Always 1.</summary>
    public ushort Lanes;
}

/// <summary>A strided view, with the layout of DLPack's <c>DLTensor</c>.</summary>
public unsafe struct LkTensor
{
    /// <summary>May be NULL if an extent is 0.</summary>
    public void* Data;

    /// <summary>The CPU.</summary>
    public LkDevice Device;

    /// <summary>0 to 32.</summary>
    public int Ndim;

    /// <summary>The element type.</summary>
    public LkDataType Dtype;

    /// <summary><c>ndim</c> extents, the outermost first, each at least 0.</summary>
    public long* Shape;

    /// <summary><c>ndim</c> strides in elements, or NULL for row-major order.</summary>
    public long* Strides;

    /// <summary>Added to <c>data</c>.</summary>
    public ulong ByteOffset;
}
