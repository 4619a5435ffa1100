// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>A layer.</summary>
public readonly struct LkLinear;

/// <summary>The settings of a layer. Fill them with <c>lk_linear_options_init</c>, and then change
/// what you need.</summary>
public unsafe struct LkLinearOptions
{
    /// <summary>The size of this struct, so that later releases can add fields.</summary>
    public nuint StructSize;

    /// <summary>Default <c>LK_OUTPUTS_BY_INPUTS</c>.</summary>
    public WeightLayout Layout;

    /// <summary>Default <c>LK_STORE_F32</c>.</summary>
    public WeightStorage Storage;

    /// <summary>Default <c>LK_IDENTITY</c>.</summary>
    public Activation Activation;

    /// <summary>0.</summary>
    public uint Reserved;

    /// <summary>The activation's parameters, or by default NULL for their defaults.</summary>
    public float* Params;
}
