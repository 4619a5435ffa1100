// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>The settings of <c>lk_attention</c>. Fill them with <c>lk_attention_options_init</c>,
/// and then change what you need.</summary>
public unsafe struct LkAttentionOptions
{
    /// <summary>The size of this struct, so that later releases can add fields.</summary>
    public nuint StructSize;

    /// <summary>1 if a query sees only the keys up to its own position, and by default 0. The last
    /// query is at the position of the last key.</summary>
    public uint Causal;

    /// <summary>The factor of each score, or by default 0 for 1 / sqrt(size).</summary>
    public float Scale;
}
