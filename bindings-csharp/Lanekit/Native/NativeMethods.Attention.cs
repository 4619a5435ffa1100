// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Fills <c>options</c> with the defaults. <c>size</c> is <c>sizeof
    /// *options</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>options</c> points to <c>size</c> writable bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_attention_options_init(
        LkAttentionOptions* options, nuint size);

    /// <summary>out = softmax(scale q k^T + mask) v, for each head.</summary>
    /// <remarks>
    /// <para><code>
    /// | Tensor | Shape                                     |
    /// |--------|-------------------------------------------|
    /// | `q`    | (..., heads, queries, size)               |
    /// | `k`    | (..., key heads, keys, size)              |
    /// | `v`    | (..., key heads, keys, value size)        |
    /// | `mask` | broadcasts to (..., heads, queries, keys) |
    /// | `out`  | (..., heads, queries, value size)         |
    /// </code></para>
    /// <para>The key heads divide the heads, and each serves that many consecutive ones. A leading
    /// axis of <c>k</c> or <c>v</c> may have an extent of 1. <c>out</c> may be <c>q</c>.
    /// <c>options</c> may be NULL for the defaults.</para>
    /// <para><c>mask</c> is NULL for none. A bool says whether the query sees the key. A float is
    /// added to the score, and negative infinity hides the key. A hidden key and its value may hold
    /// anything, NaN included. A query that sees no key gives zeros.</para>
    /// <para>A query has the same bits whatever other queries are in the call, and whatever hidden
    /// keys follow those that it sees. The scratch memory does not grow with the keys or the
    /// queries.</para>
    /// <para>Safety: The descriptors are true to <c>LkTensor</c>, and no other thread writes their
    /// elements meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_attention(
        in LkTensor q, in LkTensor k, in LkTensor v, LkTensor* mask, LkAttentionOptions* options,
        in LkTensor @out);

    /// <summary>out = x / sqrt(mean of x^2 + epsilon) weight, with the mean along the last
    /// axis.</summary>
    /// <remarks>
    /// <para><c>weight</c> broadcasts to <c>x</c>, or is NULL for none. <c>epsilon</c> is finite
    /// and at least 0. <c>out</c> has the shape of <c>x</c>, and may be <c>x</c>.</para>
    /// <para>Safety: As for <c>lk_attention</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_rms_norm(
        in LkTensor x, LkTensor* weight, float epsilon, in LkTensor @out);

    /// <summary>Turns each pair (a, b) along the last axis of <c>x</c> into (a cos - b sin, b cos +
    /// a sin).</summary>
    /// <remarks>
    /// <para><c>cos</c> and <c>sin</c> have one shape, with an element for each pair last. Their
    /// other axes broadcast to those of <c>x</c>. Elements after the last pair are copied.
    /// <c>out</c> has the shape of <c>x</c>. It may be <c>x</c>, or the place of the new keys in a
    /// cache.</para>
    /// <para>Safety: As for <c>lk_attention</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_rotary(
        in LkTensor x, in LkTensor cos, in LkTensor sin, RotaryLayout layout, in LkTensor @out);

    /// <summary>Fills the usual tables for <c>lk_rotary</c>, of shape (positions, pairs). The angle
    /// at (p, i) is (<c>first_position</c> + p) <c>base</c>^(-i / pairs). <c>base</c> is finite and
    /// at least 1; 10,000 is common.</summary>
    /// <remarks>
    /// <para>The angles are computed in f64, so far positions lose no accuracy. A row depends only
    /// on its position.</para>
    /// <para>Safety: As for <c>lk_attention</c>, and the tables share no element.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_rotary_tables(
        double @base, long first_position, in LkTensor cos, in LkTensor sin);

    /// <summary>out = activation(gate) up, element by element. <c>LK_SWISH</c> makes that SwiGLU,
    /// and <c>LK_GELU</c> GEGLU. <c>LK_PRELU</c> is refused. <c>params</c> are the activation's, or
    /// NULL for their defaults.</summary>
    /// <remarks>
    /// <para>The tensors have one shape, and <c>out</c> may be either input.</para>
    /// <para>Safety: As for <c>lk_attention</c>, and <c>params</c> is NULL or has the activation's
    /// parameters.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_gated_activation(
        in LkTensor gate, in LkTensor up, Activation activation, float* @params, in LkTensor @out);
}
