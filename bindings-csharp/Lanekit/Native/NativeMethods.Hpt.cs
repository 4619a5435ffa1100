// The functions of hpt.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Writes the softmax of <c>in</c> along <c>axis</c> to <c>out</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_softmax(in LkTensor @in, in LkTensor @out, long axis);

    /// <summary>Writes the log-softmax of <c>in</c> along <c>axis</c> to <c>out</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_log_softmax(
        in LkTensor @in, in LkTensor @out, long axis);

    /// <summary>The gradient of softmax: <c>dx = y * (dy - sum of y * dy)</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_softmax_backward(
        in LkTensor y, in LkTensor dy, in LkTensor dx, long axis);

    /// <summary>The gradient of log-softmax: <c>dx = dy - exp(y) * sum of dy</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus hpt_log_softmax_backward(
        in LkTensor y, in LkTensor dy, in LkTensor dx, long axis);
}
