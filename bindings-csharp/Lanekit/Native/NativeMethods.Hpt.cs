// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>y = exp(d) / S, within (64 + 2 |d|) u y. A result below twice the least normal
    /// number may be 0.</summary>
    /// <remarks>
    /// <para>Negative infinity gives exactly 0. A row with a NaN, with positive infinity, or with
    /// nothing but negative infinity becomes all NaN.</para>
    /// <para>Safety: The descriptors are true to <c>LkTensor</c>, and no other thread writes their
    /// elements meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_softmax(in LkTensor @in, in LkTensor @out, long axis);

    /// <summary>y = d - ln S, within (64 + 4 |y|) u. Negative infinity stays, and the same rows
    /// become NaN.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>hpt_softmax</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_log_softmax(
        in LkTensor @in, in LkTensor @out, long axis);

    /// <summary>dx = y (dy - sum of y dy), within 64 u y (|dy| + sum of |y dy|), for the output y
    /// of <c>hpt_softmax</c>. It overwrites <c>dx</c>, and takes y as it is.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>hpt_softmax</c>.</para>
    /// <para>- Reads <c>y</c>, <c>dy</c>: tensors.</para>
    /// <para>- Writes <c>dx</c>: a tensor.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_softmax_backward(
        in LkTensor y, in LkTensor dy, in LkTensor dx, long axis);

    /// <summary>dx = dy - exp(y) (sum of dy), within 64 u (|dy| + exp(y) sum of |dy|), for the
    /// output y of <c>hpt_log_softmax</c>. That bound needs a finite sum, and an exp(y) that is 0
    /// or normal. It overwrites <c>dx</c>, and takes y as it is.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>hpt_softmax</c>.</para>
    /// <para>- Reads <c>y</c>, <c>dy</c>: tensors.</para>
    /// <para>- Writes <c>dx</c>: a tensor.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_log_softmax_backward(
        in LkTensor y, in LkTensor dy, in LkTensor dx, long axis);
}
