namespace Lanekit;

/// <summary>The type in which a layer keeps its weights: <c>LkWeightStorage</c>.</summary>
public enum WeightStorage
{
    /// <summary>As given.</summary>
    F32 = 0,

    /// <summary>
    /// Rounded to the nearest bfloat16, which speeds up a few rows on large weights. It halves
    /// their memory, except for up to 15 outputs. Everything else stays <see cref="float"/>.
    /// </summary>
    BF16 = 1,
}
