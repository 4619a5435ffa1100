namespace Lanekit;

/// <summary>Attention: softmax(scale q kᵀ + mask) v, for each head.</summary>
/// <remarks>
/// <para>
/// Elements are float, <see cref="Half"/> or <see cref="BFloat16"/>, and the arithmetic is in
/// float. The key heads divide the heads, and each serves that many consecutive ones. A leading
/// axis of k or v may have an extent of 1. The destination may overlap an input in any way.
/// </para>
/// <para>
/// A query has the same bits whatever other queries are in the call, and whatever hidden keys
/// follow those that it sees. A hidden key and its value may hold anything, NaN included. A query
/// that sees no key gives zeros.
/// </para>
/// </remarks>
public static unsafe class Attention
{
    /// <summary>Computes it without a mask.</summary>
    /// <inheritdoc cref="Compute{T, TCache, TMask}"/>
    public static void Compute<T, TCache>(
        in ReadOnlyTensorView<T> q,
        in ReadOnlyTensorView<TCache> k,
        in ReadOnlyTensorView<TCache> v,
        in TensorView<T> destination,
        bool causal = false,
        float? scale = null) where T : unmanaged where TCache : unmanaged =>
        Run(q, k, v, null, destination, causal, scale);

    /// <summary>Computes it with a mask.</summary>
    /// <param name="q">The queries, of shape (..., heads, queries, size).</param>
    /// <param name="k">The keys, of shape (..., key heads, keys, size).</param>
    /// <param name="v">The values, of shape (..., key heads, keys, value size).</param>
    /// <param name="mask">
    /// It broadcasts to (..., heads, queries, keys). A bool says whether the query sees the key. A
    /// float is added to the score, and negative infinity hides the key.
    /// </param>
    /// <param name="destination">A view of shape (..., heads, queries, value size).</param>
    /// <param name="causal">
    /// Whether a query sees only the keys up to its own position. The last query is at the position
    /// of the last key.
    /// </param>
    /// <param name="scale">The factor of each score, or null for 1 / √size.</param>
    /// <exception cref="ArgumentOutOfRangeException">The scale is 0.</exception>
    /// <exception cref="LanekitException">
    /// A shape or a type does not fit, or the scale is not finite.
    /// </exception>
    public static void Compute<T, TCache, TMask>(
        in ReadOnlyTensorView<T> q,
        in ReadOnlyTensorView<TCache> k,
        in ReadOnlyTensorView<TCache> v,
        in ReadOnlyTensorView<TMask> mask,
        in TensorView<T> destination,
        bool causal = false,
        float? scale = null) where T : unmanaged where TCache : unmanaged where TMask : unmanaged
    {
        fixed (TMask* pMask = mask.Data)
        {
            LkTensor described = mask.Layout.Describe(pMask);
            Run(q, k, v, &described, destination, causal, scale);
        }
    }

    private static void Run<T, TCache>(
        in ReadOnlyTensorView<T> q,
        in ReadOnlyTensorView<TCache> k,
        in ReadOnlyTensorView<TCache> v,
        LkTensor* mask,
        in TensorView<T> destination,
        bool causal,
        float? scale) where T : unmanaged where TCache : unmanaged
    {
        // The library would take it for the default.
        if (scale == 0)
        {
            throw new ArgumentOutOfRangeException(nameof(scale), "scale must not be 0.");
        }
        LkAttentionOptions options;
        lk_attention_options_init(&options, (nuint)sizeof(LkAttentionOptions)).ThrowIfRefused();
        options.Causal = causal ? 1u : 0;
        options.Scale = scale ?? options.Scale;
        fixed (T* pQ = q.Data, output = destination.Elements.Data)
        fixed (TCache* pK = k.Data, pV = v.Data)
        {
            lk_attention(
                q.Layout.Describe(pQ), k.Layout.Describe(pK), v.Layout.Describe(pV), mask, &options,
                destination.Elements.Layout.Describe(output)).ThrowIfRefused();
        }
    }
}
